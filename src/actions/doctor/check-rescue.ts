import type { Repository } from "../../git/repository.js";
import { formatBytes } from "../../support/text.js";
import { rescueUsage } from "../../worktree/rescue/usage.js";
import type { Checked } from "./finding.js";

export function checkRescue(repo: Repository): Checked {
  const { bytes, limit } = rescueUsage(repo);
  const summary = `the copies of uncommitted files take ${formatBytes(bytes)} of ${formatBytes(limit)}`;
  if (bytes <= limit) return { summary, found: [] };
  // The newest copy is kept whatever its size, so this may be no fault.
  const remedy = "run 'git checkpoint gc', or raise checkpoint.rescueMaxTotal";
  return { summary, found: [{ message: summary, remedy, harmless: true }] };
}
