import { ownAuthorKey } from "../../../entry/author-key.js";
import type { Repository } from "../../../git/repository.js";
import { listCarried, writeCarried, type Carried } from "../../../worktree/rescue/carried.js";
import { keepList, readList } from "../../../worktree/rescue/manifest.js";
import { eraseLists } from "../../../worktree/rescue/purge.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import { sizeOf, type Parcel } from "./parcel.js";
import type { FilesRef } from "./refs.js";

// Everything here changes the table of carried files, so the caller must hold the lock on sharing.

/** Puts files in the rescue store, where `restore` and `diff` find them by their checkpoint. */
export async function keepParcel(
  repo: Repository,
  remote: string | null,
  { authorKey, id, commit }: FilesRef,
  parcel: Parcel,
): Promise<void> {
  const store = new RescueStore(repo);
  // The extra field keeps this list apart from any of a save, which must not go when this one does.
  const files = parcel.files.map((file) => ({ ...file, carried: true }));
  const manifest = await keepList(store, () => {
    for (const [oid, content] of parcel.contents) store.put(oid, content);
    return files;
  });
  const kept: Carried = { remote, authorKey, id, commit, manifest, bytes: sizeOf(parcel) };
  const rows = listCarried(repo);
  const earlier = rows.filter(
    (row) =>
      (row.remote === remote && row.authorKey === authorKey && row.id === id) ||
      // No pull clears away what came in a bundle.
      (row.remote === null && !row.purged && !isWhole(repo, row)),
  );
  await replaceRows(repo, [...rows.filter((row) => !earlier.includes(row)), kept], earlier);
}

/** Erases the carried files that pass a test, and returns them. */
export async function dropCarried(
  repo: Repository,
  isDropped: (row: Carried) => boolean,
): Promise<Carried[]> {
  const [kept, dropped]: [Carried[], Carried[]] = [[], []];
  for (const row of listCarried(repo)) (isDropped(row) ? dropped : kept).push(row);
  if (dropped.length > 0) await replaceRows(repo, kept, dropped);
  return dropped;
}

/** The carried files of the user's own checkpoints. */
export function ownCarried(repo: Repository): Carried[] {
  const ownKey = ownAuthorKey(repo);
  return listCarried(repo).filter(
    ({ remote, authorKey }) => remote === null || authorKey === ownKey,
  );
}

/** Erases the carried files of some of the user's checkpoints, and returns them. */
export function dropOwn(repo: Repository, ids: readonly string[]): Promise<Carried[]> {
  const commits = ownCarried(repo).flatMap(({ id, commit }) => (ids.includes(id) ? commit : []));
  return dropCarried(repo, ({ commit }) => commits.includes(commit));
}

/** Marks the carried files that a purge has erased any part of. */
export function markPurged(repo: Repository): void {
  const rows = listCarried(repo);
  const hit = rows.filter((row) => !row.purged && !isWhole(repo, row));
  for (const row of hit) row.purged = true;
  if (hit.length > 0) writeCarried(repo, rows);
}

export function isWhole(repo: Repository, { manifest }: Carried): boolean {
  const store = new RescueStore(repo);
  return !!readList(store, manifest)?.every(({ work }) => !work || store.has(work.oid));
}

/** The content goes first, so that after a kill the table still leads to whatever is left. */
async function replaceRows(repo: Repository, kept: Carried[], dropped: Carried[]): Promise<void> {
  const needed = new Set(kept.map(({ manifest }) => manifest));
  const unneeded = dropped.flatMap(({ manifest }) => (needed.has(manifest) ? [] : manifest));
  if (unneeded.length > 0) await eraseLists(repo, unneeded);
  writeCarried(repo, kept);
}
