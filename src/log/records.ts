import { isUnreadable } from "../entry/record.js";
import { isEntry, type LogRecord } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { chunksOf } from "../support/lists.js";
import { countRows, findRows, findRowsSince, hasKeys, type KeyFilter } from "./index/lookup.js";
import type { CurrentIndex } from "./index/open.js";
import type { Row } from "./index/row.js";
import { conversationKeys, isOfText, keysOf } from "./keys.js";
import { originOf, type Origin } from "./refs.js";
import type { Stored } from "./replay.js";
import { readRecord } from "./stored.js";

const MAX_WARNINGS = 5;
const BATCH_BYTES = 4 * 2 ** 20;

/**
 * Takes items in batches that grow, so that a caller who stops early has not paid for more. Those
 * that give their size come a few megabytes at a time.
 */
export function* inBatches<T extends string | { size: number }>(
  items: Iterable<T>,
  firstCount: number,
): Generator<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  let count = Math.max(1, Math.min(firstCount, 256));
  for (const item of items) {
    bytes += typeof item === "string" ? 0 : item.size;
    if (batch.push(item) < count && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes, count] = [[], 0, Math.min(count * 4, 256)];
  }
  if (batch.length > 0) yield batch;
}

/** Whether a record has the keys that a filter asks for. */
export function passes(record: LogRecord, origin: Origin | undefined, filter: KeyFilter): boolean {
  const { keys = [], anyOf } = filter;
  if (keys.length === 0 && !anyOf) return true;
  // A conversation may have thousands of entries, and these keys alone settle it for each.
  if (isEntry(record) && record.conversations && hasKeys(conversationKeys(record), filter))
    return true;
  return hasKeys(keysOf(record, origin, keys.some(isOfText) || !!anyOf?.some(isOfText)), filter);
}

/** The records of every log as they were stored: all kinds, all copies, forgotten ones too. */
export class Records {
  private readonly reported = new Set<string>();

  constructor(
    private readonly repo: Repository,
    private readonly index: CurrentIndex,
  ) {}

  /** The index's shortlist, newest first. Cheap, and on rare occasions too long, never too short. */
  rows(filter: KeyFilter): Generator<Row, undefined> {
    return findRows(this.index.tables, filter);
  }

  /** The oldest so many of those rows, from a time on. They are listed newest first. */
  oldest(filter: KeyFilter, count: number, since = -Infinity): Row[] {
    const [rows = []] = chunksOf(findRowsSince(this.index.tables, filter, since), count);
    return rows.reverse();
  }

  /** How many records have a key, from the index alone. */
  count(name: string): number {
    return countRows(this.index.tables, name);
  }

  /** Reads rows together. One that cannot be read is left out, with a warning. */
  async load(rows: readonly Row[]): Promise<Stored[]> {
    // A row has a date only if its record passed the schema when it was indexed.
    const records = await Promise.all(
      rows.map(({ commit, ref, created }) =>
        readRecord(this.repo, commit, { ref, checked: created !== 0 }),
      ),
    );
    return rows.flatMap((row, at) => {
      const record = records[at];
      if (record && !isUnreadable(record)) return { record, row, origin: originOf(row.ref) };
      if (record) this.report(row.commit, record.detail);
      return [];
    });
  }

  /** Newest first. */
  async *find(filter: KeyFilter, firstBatch = 16): AsyncGenerator<Stored> {
    for (const rows of inBatches(this.rows(filter), firstBatch)) {
      for (const stored of await this.load(rows)) {
        if (passes(stored.record, stored.origin, filter)) yield stored;
      }
    }
  }

  /** Warns, once, of each record that the index found unreadable. */
  reportUnreadable(): void {
    for (const { commit, detail, id } of this.index.unreadable) this.report(commit, detail, id);
  }

  private report(commit: string, detail: string, id?: string): void {
    if (this.reported.has(commit) || this.reported.size === MAX_WARNINGS) return;
    this.reported.add(commit);
    const name = id ? `checkpoint ${id}` : `the record in ${commit.slice(0, 12)}`;
    this.repo.reporter.warn(
      `skipped ${name}: ${detail}`,
      "run 'git checkpoint doctor' for details",
    );
  }
}
