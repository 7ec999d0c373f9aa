import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { withScratchFolder } from "../../support/scratch-folder.js";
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
  return withScratchFolder(async (folder) => {
    const paths = [work, asOnDisk(base), asOnDisk(committed)].map((content, at) => {
      writeFileSync(join(folder, String(at)), content);
      return join(folder, String(at));
    });
    const { status, stdout } = await repo.tryGit(["merge-file", "--stdout", "--quiet", ...paths]);
    return status === 0 ? stdout : null;
  });
}
