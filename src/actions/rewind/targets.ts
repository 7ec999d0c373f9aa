import { blobId } from "../../git/object-format.js";
import { checkOutUnder, type CheckedOut } from "../../git/past-rules.js";
import type { Repository } from "../../git/repository.js";
import { isLfsPointer, type Filters } from "../../worktree/rescue/filters.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { versionOf, type DiskFile } from "../../worktree/rescue/work-tree.js";
import { GONE } from "../restore/step.js";
import type { Candidate, Ends } from "./survey.js";

const NO_CHECKOUT = "git cannot check it out: its content is missing, or its filter failed";

/** A file as it stood on disk. Null when it was absent, and a reason when it cannot be had. */
export type Target = DiskFile | null | string;

/** Makes the function that gives each candidate's target. The committed ones share one checkout. */
export async function loadTargets(
  { present: { repo }, saved }: Ends,
  candidates: readonly Candidate[],
  filters: Filters,
): Promise<(candidate: Candidate) => Promise<Target>> {
  const leaves = candidates.flatMap(({ name, past, protection }) =>
    past.was === "committed" && !protection ? { name, ...past.version } : [],
  );
  const names = leaves.map(({ name }) => name);
  const files = await checkOutUnder(repo, await saved.rulesAbove(names, ".gitattributes"), leaves);
  const store = new RescueStore(repo);
  return async (candidate) => {
    const { name, past } = candidate;
    if (past.was === "unlisted" || !past.version) return null;
    if (past.was === "kept") {
      const content = await store.readBlob(past.version.oid);
      return content ? { version: past.version, content } : GONE;
    }
    const file = files.get(name);
    if (!file || (isLfsPointer(file.content) && (await filters.isLfs(name)))) return NO_CHECKOUT;
    return withPermissions(repo, candidate, file);
  };
}

/** Git knows only the executable bit, so a file that is still there keeps the rest, such as 0600. */
function withPermissions(repo: Repository, { stat: now }: Candidate, file: CheckedOut): DiskFile {
  const { content, stat } = file;
  const version = versionOf(stat, blobId(repo, content));
  if (!now?.isFile() || !stat.isFile()) return { version, content };
  const own = now.mode & 0o777;
  const keepsBit = !repo.config.boolean("core.fileMode", true) || !((own ^ stat.mode) & 0o100);
  const changed = stat.mode & 0o100 ? own | ((own & 0o444) >> 2) : own & 0o666;
  return { version: { ...version, permissions: keepsBit ? own : changed }, content };
}
