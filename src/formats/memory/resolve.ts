import { unmergedVersions } from "../../git/merge-file.js";
import { fromRoot } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { CONFLICT_MARKER, conflictsIn, hasConflict, unresolved } from "../conflicts.js";
import { TextFile } from "../text-file.js";
import { closedBlocks } from "./added.js";
import { memory } from "./format.js";
import { mergeMemory } from "./merge.js";

/**
 * The file with both sides' blocks, when a merge has left it in conflict over nothing else.
 * Undefined when there is nothing to resolve. It throws for any other conflict.
 */
export async function resolveConflict(
  repo: Repository,
  path: string,
  file: TextFile,
): Promise<TextFile | undefined> {
  const name = fromRoot(repo, path);
  const versions = await unmergedVersions(repo, path);
  if (!versions) {
    if (hasConflict(file.view)) throw unresolved(name);
    return undefined;
  }
  const refusal = (reason: string): Error =>
    unresolved(name, `${reason}, so resolve it by hand and 'git add' it before you render`);
  const { ours, theirs } = versions;
  if (!ours || !theirs) throw refusal("one side has no such file");
  const sides = { ours, theirs, base: versions.base ?? Buffer.alloc(0) };
  const texts = new Set([ours, theirs, versions.base ?? ours].map(wordsOfUser));
  const merged = texts.size === 1 ? await mergeMemory(repo, sides) : null;
  if (merged?.conflicted !== false) throw refusal("a side changed more than our blocks");

  const resolved = new TextFile(merged.content);
  const present = new Set(closedBlocks(file).map(({ fields }) => fields.sum));
  const hasEveryBlock = closedBlocks(resolved).every(({ fields }) => present.has(fields.sum));
  if (hasEveryBlock && conflictsIn(file.view).length === 0) return undefined;
  const known = new Set(Object.values(sides).flatMap((bytes) => linesOf(new TextFile(bytes))));
  const isFromGit = (line: string): boolean => known.has(line) || CONFLICT_MARKER.test(line);
  if (!linesOf(file).every(isFromGit)) throw refusal("it was edited after the merge");
  return resolved;
}

const wordsOfUser = (bytes: Buffer): string =>
  memory
    .userText(bytes)
    .replace(/[\r\n]+/g, "\n")
    .trim();

/** Git's first marker may have pushed the BOM down a line. */
const linesOf = (file: TextFile): string[] => file.decode().split(/[\r\n\ufeff]+/);
