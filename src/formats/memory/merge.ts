import { mergeWithMarkers, type MergedText, type Sides } from "../../git/merge-file.js";
import type { Repository } from "../../git/repository.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import { TextFile } from "../text-file.js";
import { addedBlocks, textOf, withoutBlocks, type AddedBlock } from "./added.js";
import { withBlocksInOrder } from "./order.js";

/**
 * Merges two edits of MEMORY.md. The blocks that either side added are taken out, git merges what
 * is left, and the blocks go back in newest first. Null when git cannot merge the rest.
 */
export async function mergeMemory(
  repo: Repository,
  sides: Sides,
  markerSize?: number,
): Promise<MergedText | null> {
  const base = new TextFile(sides.base);
  const [ours, theirs] = [new TextFile(sides.ours), new TextFile(sides.theirs)];
  const added = movable([...addedBlocks(ours, base), ...addedBlocks(theirs, base)]);
  const addedTo = (side: TextFile): AddedBlock[] => added.filter(({ file }) => file === side);
  // With only one side's blocks, git leaves each where that side put it.
  if (addedTo(ours).length === 0 || addedTo(theirs).length === 0) {
    const plain = await mergeText(repo, sides, markerSize);
    if (added.length === 0 || plain?.conflicted === false) return plain;
  }
  const rests = {
    base: sides.base,
    ours: withoutBlocks(ours, addedTo(ours)),
    theirs: withoutBlocks(theirs, addedTo(theirs)),
  };
  const rest = await mergeText(repo, rests, markerSize);
  if (!rest) return null;
  const content = await withBlocksInOrder(repo, rest, uniqueBy(added, textOf));
  return { content, conflicted: rest.conflicted };
}

/** A block that both sides gained, and that one has edited, is a matter for git. */
function movable(blocks: readonly AddedBlock[]): AddedBlock[] {
  const bySum = groupBy(blocks, ({ fields }) => fields.sum);
  return blocks.filter((block) =>
    bySum.get(block.fields.sum)?.every((copy) => copy === block || textOf(copy) === textOf(block)),
  );
}

/** Git takes UTF-16 for binary, so the merges that need no diff are settled here. */
async function mergeText(
  repo: Repository,
  sides: Sides,
  markerSize: number | undefined,
): Promise<MergedText | null> {
  const { base, ours, theirs } = sides;
  if (theirs.equals(base) || theirs.equals(ours)) return { content: ours, conflicted: false };
  if (ours.equals(base)) return { content: theirs, conflicted: false };
  return mergeWithMarkers(repo, sides, markerSize);
}
