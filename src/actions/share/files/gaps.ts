import { orElse } from "../../../agents/folders.js";
import { describePath, shortHash } from "../../../entry/describe.js";
import type { Entry } from "../../../entry/schema.js";
import { projectionMatcher } from "../../../formats/list.js";
import { remoteNames } from "../../../git/branches.js";
import { countCommits } from "../../../git/revisions.js";
import { key } from "../../../log/keys.js";
import type { Log } from "../../../log/log.js";
import { readPresent, type Present } from "../../../worktree/present.js";
import { carriedFor } from "../../../worktree/rescue/carried.js";
import { isNested } from "../../../worktree/rescue/dirty.js";
import { readList, type SavedFile } from "../../../worktree/rescue/manifest.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import { isFileOrLink, pathOf, WorkTree } from "../../../worktree/rescue/work-tree.js";

export const SAVE_FIRST = `save them first with 'git checkpoint -m "<where you are>"'`;

const MAX_NAMED = 5;

/** Says what the other side will lack, though the checkpoint's files arrive. */
export async function warnOfGaps(
  present: Present,
  entry: Entry,
  saved: readonly SavedFile[],
): Promise<void> {
  const { repo } = present;
  const changed = changedSince(present, entry, saved);
  if (changed.length > 0) {
    const more = changed.length > MAX_NAMED ? ` and ${changed.length - MAX_NAMED} more` : "";
    const names = changed.slice(0, MAX_NAMED).map(describePath).join(", ") + more;
    repo.reporter.warn(
      `what changed after ${entry.id}, the latest shareable checkpoint, stays behind: ${names}`,
      `to send the files as they are now, ${SAVE_FIRST}`,
    );
  }
  const head = entry.git?.head;
  if (!head || remoteNames(repo).length === 0) return;
  if ((await countCommits(repo, { from: head, notOnRemotes: true, max: 1 }).catch(() => 0)) === 0)
    return;
  repo.reporter.warn(
    `the files build on commit ${shortHash(head)}, which is on no remote branch`,
    "send it with 'git push', or the other side cannot restore them",
  );
}

/** The paths of the uncommitted work, without what a render can make again. */
function uncommittedPaths({ repo, status }: Present): string[] {
  const isProjection = projectionMatcher(repo);
  return status.items.flatMap((item) =>
    isNested(item) || isProjection(item.path) ? [] : item.path,
  );
}

/** The files that are not on disk as a checkpoint saved them. */
function changedSince(present: Present, { git }: Entry, saved: readonly SavedFile[]): string[] {
  const tree = new WorkTree(present.repo);
  const differs = ({ name, work }: SavedFile): boolean => {
    const stat = tree.stat(name);
    if (!isFileOrLink(stat)) return work !== null;
    return stat.size !== work?.size || !tree.same(tree.read(name, stat)?.version ?? null, work);
  };
  const edited = saved.filter((file) => orElse(true, () => differs(file)));
  const known = new Set([
    ...saved.map(({ name }) => pathOf(name)),
    ...(git?.changes ?? []).map(({ path }) => path),
  ]);
  // When the checkpoint's own list was cut short, what is new cannot be told.
  const added = git?.changesOmitted ? [] : uncommittedPaths(present).filter((p) => !known.has(p));
  return [...edited.map(({ name }) => pathOf(name)), ...added];
}

/** How many uncommitted files a remote lacks, when it has the files of some checkpoints. */
export async function countUnsent(log: Log, ids: readonly string[]): Promise<number> {
  const present = await readPresent(log.repo).catch(() => null);
  const paths = present ? uncommittedPaths(present) : [];
  if (!present || paths.length === 0 || ids.length === 0) return paths.length;
  const keys = [key.branch(present.status.branch)];
  const entry = await log.first({ keys, anyOf: ids.map(key.id) });
  // The checkpoint's own list also has the files that were withheld or left out.
  const carried = entry && carriedFor(log.repo, entry);
  const sent = carried && readList(new RescueStore(log.repo), carried.manifest);
  if (!sent) return paths.length;
  const there = new Set(sent.map(({ name }) => pathOf(name)));
  for (const path of changedSince(present, entry, sent)) there.delete(path);
  return paths.filter((path) => !there.has(path)).length;
}
