import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import type { Branch } from "./branch.js";

/** Whether a rebase made the latest commit, as against the user while it had stopped. */
export function isReplaying({ layout }: Repository, { steps }: Branch): boolean {
  const marks = ["rebase-merge", "rebase-apply"];
  if (!marks.some((mark) => existsSync(join(layout.gitDir, mark)))) return false;
  return !steps[0]?.action.startsWith("commit");
}
