import { projectionMatcher } from "../../formats/list.js";
import { isFromElsewhere } from "../../worktree/rescue/carried.js";
import { isNested } from "../../worktree/rescue/dirty.js";
import { BEFORE_RESTORE } from "../../worktree/rescue/rescued.js";
import type { Selected } from "./select.js";

/** The files that are uncommitted now and were not at a checkpoint, which a restore leaves alone. */
export function otherChanges({ entry, present: { repo, status } }: Selected): string[] {
  const { git, automatic } = entry;
  if (!git || git.changesOmitted || automatic === BEFORE_RESTORE || isFromElsewhere(repo, entry)) {
    return [];
  }
  const then = new Set(git.changes.flatMap(({ path, from }) => [path, from]));
  const isRendered = projectionMatcher(repo);
  const paths = status.items.flatMap((item) => (isNested(item) ? [] : item.path));
  return [...new Set(paths)].filter((path) => !then.has(path) && !isRendered(path));
}
