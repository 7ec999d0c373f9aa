import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { timeAgo } from "../../support/time.js";
import type { Present } from "../present.js";
import { carriedFor, isFromElsewhere, listCarried } from "./carried.js";
import { readManifest, type SavedFile } from "./manifest.js";
import { describeSkipped } from "./skipped.js";
import { RescueStore } from "./store.js";

/** The `automatic` of the checkpoint that a restore makes of what it overwrites. */
export const BEFORE_RESTORE = "restore";

const MAX_LOOKED_AT = 200;

export interface Rescued {
  entry: Entry;
  files: SavedFile[];
}

/** The checkpoints of the current branch whose files are still in the store, newest first. */
export async function* rescuedOnBranch(
  log: Log,
  { repo, status }: Present,
  limit = MAX_LOOKED_AT,
): AsyncGenerator<Rescued> {
  const store = new RescueStore(repo);
  // Every worktree with a detached HEAD would count as being on the same branch.
  const place = status.branch === null ? [key.worktree(repo.root)] : [];
  const keys = [key.local, key.hasRescue, key.branch(status.branch), ...place];
  let looked = 0;
  for await (const entry of log.entries({ keys })) {
    const files = entry.automatic === BEFORE_RESTORE ? null : readManifest(store, entry);
    if (files) yield { entry, files };
    if (++looked === limit) return;
  }
}

/** The checkpoints from other clones whose files are here, newest first. By default, of any branch. */
export async function carriedEntries(log: Log, keys: string[] = []): Promise<Rescued[]> {
  const { repo } = log;
  const anyOf = listCarried(repo).map(({ id }) => key.id(id));
  const store = new RescueStore(repo);
  return (anyOf.length > 0 ? await log.list({ keys, anyOf }) : []).flatMap((entry) => {
    const files = isFromElsewhere(repo, entry) && readManifest(store, entry);
    return files ? { entry, files } : [];
  });
}

export const carriedOnBranch = (log: Log, { status }: Present): Promise<Rescued[]> =>
  carriedEntries(log, [key.branch(status.branch)]);

/** Why a checkpoint has no files in the store. */
export function whyNoFiles(repo: Repository, entry: Entry): string {
  const { rescue, sharedBy, kind, imported } = entry;
  if (imported) return "it was imported, without the content of any file";
  if (kind !== "snapshot") return `a ${kind} entry keeps none`;
  if (isFromElsewhere(repo, entry) && entry.git?.changes.length !== 0) {
    if (carriedFor(repo, entry)) return "those that came with it have expired or were purged";
    return sharedBy
      ? "its author did not push it --with-files, or has since replaced or removed them"
      : "it came in a bundle that was not exported --with-files";
  }
  if (rescue?.manifest) {
    const age = timeAgo(new Date(createdTime(entry)), new Date());
    return `its copies, saved ${age}, have expired or were removed`;
  }
  if (rescue?.skippedFiles) return `it skipped ${describeSkipped(rescue)}`;
  return rescue?.unavailable ?? "nothing was uncommitted";
}
