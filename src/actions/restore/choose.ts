import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { findEntry } from "../../log/find.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { NegativeAnswer } from "../../support/errors.js";
import { timeAgo } from "../../support/time.js";
import { FileJudge, type FileDrift } from "../resume/drift/files.js";
import type { Present } from "../../worktree/present.js";
import { readManifest, type SavedFile } from "../../worktree/rescue/manifest.js";
import { describeSkipped } from "../../worktree/rescue/skipped.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { nameOf, pathOf } from "../../worktree/rescue/work-tree.js";

/** The `automatic` of the checkpoint that a restore makes of what it overwrites. */
export const BEFORE_RESTORE = "restore";

const MAX_LOOKED_AT = 200;
const MAX_JUDGED = 25;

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

/**
 * The latest checkpoint on this branch that holds work no longer on disk. A file counts only in
 * the last checkpoint that has it, or each restore would step further back in time.
 */
export async function latestWithMissingWork(
  log: Log,
  present: Present,
  wanted: (path: string) => boolean,
  staged: boolean,
): Promise<Rescued | undefined> {
  const judge = new FileJudge(present);
  const superseded = new Set<string>();
  let overtaken: Rescued | undefined;
  let judged = 0;
  for await (const rescued of rescuedOnBranch(log, present)) {
    const files = rescued.files.filter((file) => !staged || file.staged !== undefined);
    const paths = files.map(({ name }) => pathOf(name));
    const own = new Set(paths.filter((path) => wanted(path) && !superseded.has(path)));
    if (own.size === 0) continue;
    if (staged) return rescued;
    const drifts = (await judge.judge(rescued.entry)).filter(({ path }) => own.has(path));
    const isMissing = ({ state, path }: FileDrift): boolean =>
      state === "lost" || (state === "changed" && judge.dirty.has(nameOf(path)));
    if (drifts.some(isMissing)) return rescued;
    // Work that was edited further and committed is rarely what is wanted back.
    if (drifts.some(({ state }) => state === "changed")) overtaken ??= rescued;
    for (const path of own) superseded.add(path);
    if (++judged === MAX_JUDGED) break;
  }
  return overtaken;
}

/** The files of a named checkpoint, or the reason why there are none. */
export async function rescuedIn(log: Log, name: string): Promise<Rescued> {
  const entry = await findEntry(log, name);
  const files = readManifest(new RescueStore(log.repo), entry);
  if (files) return { entry, files };
  throw new NegativeAnswer(`checkpoint ${entry.id} holds no files: ${whyNoFiles(entry)}`, {
    hint: "name another, or none for the latest that holds missing work",
  });
}

export function whyNoFiles(entry: Entry): string {
  const { rescue, sharedBy, kind, imported } = entry;
  if (sharedBy) return "file content is never shared";
  if (imported) return "it was imported, and file content is never exported";
  if (kind !== "snapshot") return `a ${kind} entry keeps none`;
  if (rescue?.manifest) {
    const age = timeAgo(new Date(createdTime(entry)), new Date());
    return `its copies, saved ${age}, have expired or were removed`;
  }
  if (rescue?.skippedFiles) return `it skipped ${describeSkipped(rescue)}`;
  return rescue?.unavailable ?? "nothing was uncommitted";
}
