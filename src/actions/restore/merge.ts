import { mergeFile } from "../../git/merge-file.js";
import type { Repository } from "../../git/repository.js";
import { hasCrlf, isBinary, withCrlf } from "../../worktree/rescue/line-ends.js";

/** The saved work with the changes that commits have made to its base. Null when they conflict. */
export async function mergeWork(
  repo: Repository,
  base: Buffer,
  committed: Buffer,
  work: Buffer,
): Promise<Buffer | null> {
  if ([base, committed, work].some(isBinary)) return null;
  const asOnDisk = hasCrlf(work) && !hasCrlf(base) ? withCrlf : (same: Buffer) => same;
  return mergeFile(repo, { ours: work, base: asOnDisk(base), theirs: asOnDisk(committed) });
}
