import { isUnreadable } from "../entry/record.js";
import { writeChain, type CommitDraft } from "../git/commit-chain.js";
import { moveRefs, type RefMove } from "../git/refs.js";
import type { Repository } from "../git/repository.js";
import { chunksOf } from "../support/lists.js";
import { walkChain } from "./chain.js";
import { key } from "./keys.js";
import { mendLogRef, rememberTip } from "./last-tip.js";
import { openLog, type Log } from "./log.js";
import { rebuildNotes, refreshNotes, commitsNotedBy, warnOfNotes } from "./notes.js";
import { LOG_REF } from "./refs.js";
import { copyCommit, readRecord, toCommitDraft, type NewRecord } from "./stored.js";

/** A record that already has its id, on its way into the private log. */
export interface Incoming {
  id: string;
  /** The entry that it corrects, if any. */
  target?: string;
  /** Called only when the log lacks the record. Null when it turns out to be damaged. */
  draft(): CommitDraft | null | Promise<CommitDraft | null>;
}

export interface MergeResult {
  /** The ids that were added, or in a dry run would be. */
  added: string[];
  /** How many the log already had, or had forgotten. */
  present: number;
}

export function toIncoming(added: NewRecord): Incoming {
  return { id: added.record.id, draft: () => toCommitDraft(added) };
}

// A step must be short enough to win a race against saves, however long the whole import is.
const MAX_STEP = 20_000;
const MIN_STEP = 100;

/** Adds the records that the log lacks, in bulk. If it is cut short, running it again finishes it. */
export async function mergeRecords(
  repo: Repository,
  incoming: readonly Incoming[],
  { dryRun = false }: { dryRun?: boolean } = {},
): Promise<MergeResult> {
  if (!dryRun) mendLogRef(repo);
  let log = await openLog(repo, { writing: !dryRun });
  let missing = await missingFrom(log, incoming);
  const present = incoming.length - missing.length;
  if (dryRun || missing.length === 0) return { added: missing.map(({ id }) => id), present };
  await repo.ensureExists();
  const added: string[] = [];
  let { tip } = log;
  for (let size = MAX_STEP; missing.length > 0; size = Math.min(size * 2, MAX_STEP)) {
    let written: string[] = [];
    let move: RefMove = { ref: LOG_REF, from: tip, to: tip };
    await moveRefs(repo, "import", async (attempt) => {
      if (attempt > 0) {
        log = await openLog(repo, { writing: true });
        [tip, missing] = [log.tip, await missingFrom(log, missing)];
        size = Math.max(Math.floor(size / 4), MIN_STEP);
      }
      written = [];
      const report = (done: number): void =>
        repo.reporter.progress(
          "Importing checkpoints",
          added.length + done,
          added.length + missing.length,
        );
      const to = await writeChain(repo, tip, draftsOf(missing.slice(0, size), written, report));
      move = { ref: LOG_REF, from: tip, to };
      return to === tip ? [] : [move];
    });
    if (move.to && move.to !== tip) rememberTip(repo, move.to, tip);
    added.push(...written);
    [tip, missing] = [move.to, missing.slice(size)];
  }
  await noteMerged(repo, added);
  return { added, present };
}

async function* draftsOf(
  missing: Incoming[],
  added: string[],
  report: (done: number) => void,
): AsyncGenerator<CommitDraft> {
  let done = 0;
  for (const batch of chunksOf(missing, 64)) {
    const drafts = await Promise.all(batch.map(async (item) => item.draft()));
    for (const [at, draft] of drafts.entries()) {
      if (!draft) continue;
      added.push(batch[at]?.id ?? "");
      yield draft;
    }
    report((done += batch.length));
  }
}

/** A forgotten entry counts as present, or an old export would bring purged text back. */
async function missingFrom(log: Log, incoming: readonly Incoming[]): Promise<Incoming[]> {
  const forgotten = new Set<string>();
  for await (const { record, origin } of log.records.find({ keys: [key.kind("tombstone")] }, 256)) {
    const own = !origin || origin.authorKey === log.ownKey;
    if (own && record.kind === "tombstone") forgotten.add(record.target);
  }
  const known = new Set(
    log.index.unreadable.flatMap(({ id, problem }) => (problem === "newer" ? (id ?? []) : [])),
  );
  const missing: Incoming[] = [];
  for (const batch of chunksOf(incoming, 256)) {
    const filter = { keys: [key.local], anyOf: batch.map(({ id }) => key.id(id)) };
    for await (const { record } of log.records.find(filter, 256)) known.add(record.id);
    for (const item of batch) {
      if (!known.has(item.id) && !forgotten.has(item.target ?? item.id)) missing.push(item);
      known.add(item.id);
    }
  }
  return missing;
}

/** Also brings the index up to date, so that the next command does not have to. */
async function noteMerged(repo: Repository, ids: string[]): Promise<void> {
  try {
    if (ids.length > 1000) return await rebuildNotes(repo);
    const log = await openLog(repo, { writing: true });
    const stored = await log.records.load([...log.records.rows({ anyOf: ids.map(key.id) })]);
    const records = stored.map(({ record }) => record);
    await refreshNotes(repo, await commitsNotedBy(log, records));
  } catch (error) {
    warnOfNotes(repo, error);
  }
}

/** The records of another chain, which may be in another repository, ready to merge, less the forgotten. */
export async function readIncoming(
  from: Repository,
  ref: string,
  tip: string,
): Promise<Incoming[]> {
  const { commits } = await walkChain(from, { ref, tip }, null);
  const incoming: Incoming[] = [];
  const forgotten = new Set<string>();
  for (const batch of chunksOf(commits, 256)) {
    const read = await Promise.all(
      batch.map(async (at) => [at, await readRecord(from, at)] as const),
    );
    for (const [commit, record] of read) {
      if (isUnreadable(record) && (record.problem !== "newer" || !record.id)) {
        from.reporter.warn(`passed over the record in ${commit.slice(0, 12)}: ${record.detail}`);
        continue;
      }
      const target =
        !isUnreadable(record) && record.kind === "amendment" ? record.target : undefined;
      if (!isUnreadable(record) && record.kind === "tombstone") forgotten.add(record.target);
      incoming.push({ id: record.id ?? "", target, draft: () => copyCommit(from, commit) });
    }
  }
  return incoming.filter(({ id, target }) => !forgotten.has(target ?? id));
}
