import { newId } from "../entry/id.js";
import { FORMAT } from "../entry/limits.js";
import { createdTime, listedTime } from "../entry/record.js";
import { isEntry, type LogRecord, type Tombstone } from "../entry/schema.js";
import { writeChain } from "../git/commit-chain.js";
import { offerMaintenance } from "../git/maintenance.js";
import { objectWriter, type ObjectWriter } from "../git/object-writer.js";
import { moveRefs, RefDamaged, RefLocked, type RefMove } from "../git/refs.js";
import type { Repository } from "../git/repository.js";
import { GitError } from "../git/run.js";
import { localTimestamp } from "../support/time.js";
import { key } from "./keys.js";
import { mendLogRef, rememberTip } from "./last-tip.js";
import { openLog, type Log } from "./log.js";
import { MAX_EDITED_NOTES, noteAdditions, noteRecords, planNotes } from "./notes.js";
import { LOG_REF, NOTES_REF } from "./refs.js";
import { toCommitDraft, type NewRecord } from "./stored.js";

// Git packs at 6,700 loose objects by default, and a save writes six.
const RECORDS_PER_MAINTENANCE = 100;

type Header = Omit<Tombstone, "kind" | "target" | "purge">;

/** What every new record starts with: a new id, the time and the user. */
export function newHeader(repo: Repository): Header {
  return {
    format: FORMAT,
    id: newId(),
    createdAt: localTimestamp(new Date()),
    author: repo.author(),
  };
}

export interface AppendOptions {
  /** Whether `prepare` needs teammates' entries to be current. It may cost a git process. */
  pulled?: boolean;
}

/**
 * Appends records to the private log, all or none, and keeps the notes in step. `prepare` sees the
 * log that its records will follow, and runs again if another writer gets in first. So a check
 * made there still holds when the records land.
 */
export async function append<Kind extends LogRecord>(
  repo: Repository,
  prepare: (log: Log) => NewRecord<Kind>[] | Promise<NewRecord<Kind>[]>,
  { pulled = false }: AppendOptions = {},
): Promise<Kind[]> {
  await repo.ensureExists();
  let records: Kind[] = [];
  let move: RefMove | undefined;
  let notes: RefMove | "unchanged" | "pending" = "unchanged";
  let withNotes = true;
  const writer = objectWriter(repo);
  const flush = (): Promise<void> => writer.flush();
  let countBefore = 0;
  const plan = async (attempt: number, waitForTurn: () => Promise<void>): Promise<RefMove[]> => {
    if (attempt > 0) await waitForTurn();
    notes = "unchanged";
    mendLogRef(repo);
    const log = await openLog(repo, { pulled, writing: true });
    // Git moves the refs of a transaction in turn, so one that failed may have moved the log.
    if (hasLanded(log, records.at(-1), move?.to)) {
      notes = "pending";
      return [];
    }
    const added = keepOrder(log, await prepare(log));
    records = added.map(({ record }) => record);
    if (added.length === 0) return [];
    // The first `prepare` runs outside the queue, since it may copy files or find nothing to save.
    if (attempt === 0) {
      await waitForTurn();
      if ((await repo.objects.resolve(LOG_REF)) !== log.tip) return plan(1, waitForTurn);
    }
    countBefore = log.index.sequence;
    const drafts = added.map(toCommitDraft);
    notes = withNotes ? await planAddedNotes(log, writer, records) : "pending";
    move = { ref: LOG_REF, from: log.tip, to: await writeChain(repo, log.tip, drafts, writer) };
    return typeof notes === "string" ? [move] : [move, notes];
  };
  try {
    await moveRefs(repo, "append", plan, flush);
  } catch (error) {
    // Trouble with the notes must not cost an entry.
    if (typeof notes === "string" || !mayBeTheNotes(error)) throw error;
    withNotes = false;
    await moveRefs(repo, "append", plan, flush);
  }
  if (records.length === 0 || !move?.to) return records;
  rememberTip(repo, move.to, move.from);
  if ((notes as string) === "pending") await noteRecords(repo, records.length, () => [records]);
  // Git packs only after its own commands, which someone who seldom commits does not run. A purge
  // appends no entry, and must not meet a `gc` while it rewrites the reflogs.
  const isDue = (countBefore % RECORDS_PER_MAINTENANCE) + records.length >= RECORDS_PER_MAINTENANCE;
  if (isDue && records.some(isEntry)) await offerMaintenance(repo);
  return records;
}

function hasLanded(log: Log, last: LogRecord | undefined, tip: string | null | undefined): boolean {
  const rows = last ? [...log.records.rows({ keys: [key.id(last.id), key.local] })] : [];
  return rows.some(({ commit }) => commit === tip);
}

/** Git does not say in any fixed form which ref failed, so trying without the notes finds out. */
function mayBeTheNotes(error: unknown): boolean {
  if (error instanceof RefLocked || error instanceof RefDamaged) return error.ref === NOTES_REF;
  return error instanceof GitError;
}

/** Stamps a record that would otherwise list behind an earlier one, as after a clock change. */
function keepOrder<Kind extends LogRecord>(log: Log, added: NewRecord<Kind>[]): NewRecord<Kind>[] {
  let floor = log.records.rows({ keys: [key.madeHere] }).next().value?.time ?? -Infinity;
  return added.map((item) => {
    const { record } = item;
    if (isEntry(record) && record.imported) return item;
    floor = Math.max(floor, listedTime(record));
    if (floor === createdTime(record)) return item;
    return { ...item, record: { ...record, listedAt: new Date(floor).toISOString() } };
  });
}

/** New lines ride in the same transaction as the log, which saves a process. */
async function planAddedNotes(
  log: Log,
  writer: ObjectWriter,
  records: LogRecord[],
): Promise<RefMove | "unchanged" | "pending"> {
  if (records.some((record) => "target" in record)) return "pending";
  try {
    const edits = await noteAdditions(log, records);
    if (edits.size === 0) return "unchanged";
    if (edits.size > MAX_EDITED_NOTES) return "pending";
    const from = await log.repo.objects.resolve(NOTES_REF);
    return (await planNotes(log.repo, writer, from, edits)) ?? "unchanged";
  } catch {
    return "pending";
  }
}
