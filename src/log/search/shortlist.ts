import { unique } from "../../support/lists.js";
import { newestFirst, type Row } from "../index/row.js";
import { rowsHolding } from "../index/text.js";
import { key } from "../keys.js";
import type { Log } from "../log.js";
import { inBatches } from "../records.js";
import { PART_BREAK, searchableText } from "../searchable.js";
import { wordsHolding } from "./passages.js";
import { score } from "./terms.js";

/** The rows whose text holds all the words, best first, ranked without reading them from git. */
export async function shortlist(log: Log, words: readonly string[]): Promise<Row[]> {
  const candidates = await scan(log, [words], words, (parts) => score(parts, words));
  return candidates
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value || newestFirst(a.row, b.row))
    .map(({ row }) => row);
}

export interface Scanned<Value> {
  row: Row;
  value: Value;
}

/**
 * Passes `read` the title, other fields and response of each entry that holds all of one of
 * `groups`, or that a correction with one of `words` has changed, or whose response the index does
 * not hold. Of the last two, it is given only the response's words that hold one of `words`.
 */
export async function scan<Value>(
  log: Log,
  groups: readonly (readonly string[])[],
  words: readonly string[],
  read: (parts: string[]) => Value,
  enough?: number,
): Promise<Scanned<Value>[]> {
  const found = new Map<number, Scanned<Value>>();
  const add = (row: Row, text: string): void =>
    void found.set(row.sequence, { row, value: read(text.split(PART_BREAK)) });
  for (const [row, text] of rowsHolding(log.index.entryTexts, groups, enough)) add(row, text);
  // An entry may hold some of the words, and a correction of it the others.
  const anyWord = words.map((word) => [word]);
  const corrections = Array.from(rowsHolding(log.index.amendmentTexts, anyWord), ([row]) => row);
  const unindexed = [...corrections, ...log.records.rows({ keys: [key.longResponse] })];
  for await (const [row, text] of presentTexts(log, unindexed, words)) add(row, text);
  return [...found.values()];
}

/** The entries that some records are or correct, each with its text as it now reads. */
async function* presentTexts(
  log: Log,
  records: Row[],
  words: readonly string[],
): AsyncGenerator<[Row, string]> {
  const stored = await log.records.load(records);
  const ids = stored.map(({ record }) => (record.kind === "amendment" ? record.target : record.id));
  const anyOf = unique(ids).map(key.id);
  for (const rows of inBatches(log.records.rows({ keys: [key.listed], anyOf }), 256)) {
    for (const entry of await log.replay(rows)) {
      const row = (await log.provenance(entry))?.original.row;
      if (row) yield [row, searchableText(entry, await wordsHolding(log, entry, words))];
    }
  }
}
