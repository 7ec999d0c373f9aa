import { ownAuthorKey } from "../../../entry/author-key.js";
import type { Repository } from "../../../git/repository.js";
import { key } from "../../../log/keys.js";
import { openLog } from "../../../log/log.js";
import {
  cameInBundle,
  listCarried,
  MAX_BUNDLED,
  noteBundled,
} from "../../../worktree/rescue/carried.js";
import { readList, readManifest } from "../../../worktree/rescue/manifest.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import { pathOf } from "../../../worktree/rescue/work-tree.js";
import { exclusively } from "../lock.js";
import { keepParcel } from "./keep.js";
import { admit, describeArrival, mayKeep, orWarn, type ArrivedFiles } from "./receive.js";
import type { FilesRef } from "./refs.js";

/** Notes the records that a bundle added, but not those of a backup of this very clone. */
export async function noteImported(repo: Repository, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const latest = ids.slice(-MAX_BUNDLED);
  const store = new RescueStore(repo);
  const log = await openLog(repo, { pulled: false });
  const savedHere = await log.list({
    keys: [key.hasRescue, key.worktree(repo.root)],
    anyOf: latest.map(key.id),
    where: ({ rescue }) => !!rescue?.manifest && !!readList(store, rescue.manifest),
  });
  const own = new Set(savedHere.map(({ id }) => id));
  noteBundled(
    repo,
    latest.filter((id) => !own.has(id)),
  );
}

/** Takes the files in an unpacked bundle, once its records are in the log. */
export async function takeBundledFiles(
  repo: Repository,
  unpacked: Repository,
  refs: readonly FilesRef[],
  dryRun: boolean,
): Promise<ArrivedFiles[]> {
  if (refs.length === 0 || !mayKeep(repo)) return [];
  const log = await openLog(repo, { pulled: false });
  const arrived: ArrivedFiles[] = [];
  for (const found of refs) {
    // Whoever exported them, the bundle's checkpoints are now in the user's own log.
    const ref = { ...found, authorKey: ownAuthorKey(repo) };
    const entry = await log.get(ref.id);
    const isWanted = entry ? !!entry.rescue?.manifest : dryRun;
    const isHere =
      entry && readManifest(new RescueStore(repo), entry) && !cameInBundle(repo, entry);
    const isPurged = listCarried(repo).some((row) => row.purged && row.commit === ref.commit);
    if (!isWanted || isHere || isPurged) continue;
    const parcel = await orWarn(repo, ref, () => admit(repo, unpacked, ref));
    if (!parcel) continue;
    if (entry && !dryRun) {
      await exclusively(repo, () => keepParcel(repo, null, ref, parcel));
      arrived.push(await describeArrival(repo, entry, parcel));
    } else {
      const paths = parcel.files.map(({ name }) => pathOf(name));
      arrived.push({ checkpoint: ref.id, paths, first: [] });
    }
  }
  return arrived;
}
