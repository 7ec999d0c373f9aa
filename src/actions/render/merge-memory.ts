import { mergeMemory } from "../../formats/memory/merge.js";
import type { Sides } from "../../git/merge-file.js";
import type { Repository } from "../../git/repository.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { UserError } from "../../support/errors.js";
import { readIfExists } from "../../support/files.js";

export interface MemoryMerge {
  /** True when text outside our blocks conflicts. The file then has git's markers. */
  conflicted: boolean;
}

/** Merges three versions of MEMORY.md into the file of `ours`, as git asks of a merge driver. */
export async function mergeMemoryFiles(
  repo: Repository,
  paths: Sides<string>,
  { markerSize }: { markerSize?: number } = {},
): Promise<MemoryMerge> {
  const sides = { ours: read(paths.ours), base: read(paths.base), theirs: read(paths.theirs) };
  const merged = await mergeMemory(repo, sides, markerSize);
  if (!merged) {
    throw new UserError("git cannot merge the text outside the blocks, since it is not UTF-8", {
      hint: "merge it by hand",
    });
  }
  writeFileAtomic(paths.ours, merged.content, { expected: sides.ours });
  return { conflicted: merged.conflicted };
}

function read(path: string): Buffer {
  const bytes = readIfExists(path);
  if (bytes) return bytes;
  throw new UserError(`there is no file '${path}'`, { hint: "name all three versions" });
}
