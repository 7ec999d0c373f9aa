import { IdTable } from "../entry/id-table.js";
import { isUnreadable } from "../entry/record.js";
import type { LogRecord } from "../entry/schema.js";
import { writeChain, type CommitDraft } from "../git/commit-chain.js";
import { moveRefs } from "../git/refs.js";
import type { Repository } from "../git/repository.js";
import { chunksOf, collect, type Counted } from "../support/lists.js";
import { walkChain } from "./chain.js";
import { key } from "./keys.js";
import { mendLogRef, rememberTip } from "./last-tip.js";
import { openLog, type Log } from "./log.js";
import { noteRecords } from "./notes.js";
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
  /** How many were added, or in a dry run would be. */
  added: number;
  /** Whether the record at a place among the incoming ones was. Of two with one id, the first is. */
  wasAdded(place: number): boolean;
}

export function toIncoming(added: NewRecord): Incoming {
  return { id: added.record.id, draft: () => toCommitDraft(added) };
}

// A step must be short enough to win a race against saves, however long the whole import is.
const MAX_STEP = 20_000;
const MIN_STEP = 100;

type Placed = [place: number, item: Incoming];

/**
 * Adds the records that the log lacks, in bulk, holding one step of them at a time. If it is cut
 * short, running it again finishes it.
 */
export async function mergeRecords(
  repo: Repository,
  incoming: Counted<Incoming>,
  { dryRun = false }: { dryRun?: boolean } = {},
): Promise<MergeResult> {
  if (!dryRun) mendLogRef(repo);
  const marks = new Uint8Array(incoming.length);
  const result = { added: 0, wasAdded: (place: number) => marks[place] === 1 };
  const merge = new Merge(await openLog(repo, { writing: !dryRun }), incoming.length);
  for (const chunk of chunksOf(firstOfEachId(incoming), MAX_STEP)) {
    const missing = await missingFrom(merge.log, chunk);
    const places = dryRun ? missing.map(([place]) => place) : await merge.append(missing);
    for (const place of places) marks[place] = 1;
    result.added += places.length;
  }
  if (dryRun || result.added === 0) return result;
  merge.report(incoming.length);
  await noteRecords(repo, result.added, (log) => addedRecords(log, incoming, result));
  return result;
}

/** Appends in steps, which shrink when a save wins the race for the ref and grow again after. */
class Merge {
  private tip: string | null;
  private size = MAX_STEP;
  private left: Placed[] = [];

  constructor(
    /** Opened again only when someone else has written, since no incoming id comes twice. */
    public log: Log,
    private readonly total: number,
  ) {
    this.tip = log.tip;
  }

  readonly report = (done: number): void =>
    this.log.repo.reporter.progress("Importing checkpoints", done, this.total);

  /** Returns the places of the records that it wrote. */
  async append(missing: Placed[]): Promise<number[]> {
    const steps: number[][] = [];
    this.left = missing;
    while (this.left.length > 0) steps.push(await this.step());
    return steps.flat();
  }

  private async step(): Promise<number[]> {
    const { repo } = this.log;
    await repo.ensureExists();
    let written: number[] = [];
    let to = this.tip;
    await moveRefs(repo, "import", async (attempt) => {
      if (attempt > 0) await this.catchUp();
      written = [];
      const drafts = draftsOf(this.left.slice(0, this.size), written, this.report);
      to = await writeChain(repo, this.tip, drafts);
      return to === this.tip ? [] : [{ ref: LOG_REF, from: this.tip, to }];
    });
    if (to && to !== this.tip) rememberTip(repo, to, this.tip);
    this.tip = to;
    this.left = this.left.slice(this.size);
    this.size = Math.min(this.size * 2, MAX_STEP);
    return written;
  }

  private async catchUp(): Promise<void> {
    this.log = await openLog(this.log.repo, { writing: true });
    this.tip = this.log.tip;
    this.left = await missingFrom(this.log, this.left);
    this.size = Math.max(Math.floor(this.size / 4), MIN_STEP);
  }
}

function* firstOfEachId(incoming: Counted<Incoming>): Generator<Placed> {
  const seen = new IdTable(incoming.length);
  let place = 0;
  for (const item of incoming) {
    if (!seen.has(item.id)) yield [place, item];
    seen.set(item.id);
    place++;
  }
}

async function* draftsOf(
  missing: Placed[],
  written: number[],
  report: (done: number) => void,
): AsyncGenerator<CommitDraft> {
  for (const batch of chunksOf(missing, 64)) {
    report(batch[0]?.[0] ?? 0);
    const drafts = await Promise.all(batch.map(async ([, item]) => item.draft()));
    for (const [at, [place]] of batch.entries()) {
      const draft = drafts[at];
      if (!draft) continue;
      written.push(place);
      yield draft;
    }
  }
}

/** A forgotten entry counts as present, or an old export would bring purged text back. */
async function missingFrom(log: Log, incoming: Placed[]): Promise<Placed[]> {
  const forgotten = new Set<string>();
  for await (const { record, origin } of log.records.find({ keys: [key.kind("tombstone")] }, 256)) {
    const own = !origin || origin.authorKey === log.ownKey;
    if (own && record.kind === "tombstone") forgotten.add(record.target);
  }
  const known = new Set(
    log.index.unreadable.flatMap(({ id, problem }) => (problem === "newer" ? (id ?? []) : [])),
  );
  for (const batch of chunksOf(incoming, 256)) {
    const filter = { keys: [key.local], anyOf: batch.map(([, { id }]) => key.id(id)) };
    for await (const { record } of log.records.find(filter, 256)) known.add(record.id);
  }
  return incoming.filter(([, { id, target }]) => !known.has(id) && !forgotten.has(target ?? id));
}

async function* addedRecords(
  { records }: Log,
  incoming: Iterable<Incoming>,
  result: MergeResult,
): AsyncGenerator<LogRecord[]> {
  const ids: string[] = [];
  let place = 0;
  for (const { id } of incoming) if (result.wasAdded(place++)) ids.push(key.id(id));
  for (const anyOf of chunksOf(ids, 256))
    yield (await collect(records.find({ anyOf }, 256))).map(({ record }) => record);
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
