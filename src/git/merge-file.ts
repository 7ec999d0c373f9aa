import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../support/scratch-folder.js";
import type { Repository } from "./repository.js";

/** Merges two edits of a text. Null when they conflict. */
export function mergeFile(
  repo: Repository,
  { ours, base, theirs }: Record<"ours" | "base" | "theirs", Buffer>,
): Promise<Buffer | null> {
  return withScratchFolder(async (folder) => {
    const paths = [ours, base, theirs].map((content, at) => {
      const path = join(folder, String(at));
      writeFileSync(path, content);
      return path;
    });
    const { status, stdout } = await repo.tryGit(["merge-file", "--stdout", "--quiet", ...paths]);
    return status === 0 ? stdout : null;
  });
}
