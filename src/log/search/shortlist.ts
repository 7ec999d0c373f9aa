import type { Amendment } from "../../entry/schema.js";
import { unique } from "../../support/lists.js";
import { hashKey, newestFirst, type Row } from "../index/row.js";
import { key } from "../keys.js";
import type { Log } from "../log.js";
import { inBatches } from "../records.js";
import { PART_BREAK, searchableText } from "../searchable.js";
import { score } from "./terms.js";

/** The rows whose text holds all the words, best first, ranked without reading them from git. */
export async function shortlist(log: Log, words: readonly string[]): Promise<Row[]> {
  const longest = Buffer.from(words.reduce((a, b) => (b.length > a.length ? b : a)));
  const [listed, amendment] = [hashKey(key.listed), hashKey(key.kind("amendment"))];
  const candidates = new Map<number, { row: Row; score: number }>();
  const rate = (row: Row, text: string): void =>
    void candidates.set(row.sequence, { row, score: score(text.split(PART_BREAK), words) });
  const corrections: Row[] = [];
  const { segments } = log.index;
  const spare = Buffer.allocUnsafeSlow(
    Math.max(0, ...segments.map(({ shape }) => shape.textBytes)),
  );
  for (const segment of segments) {
    const text = segment.readText(spare);
    for (const at of segment.rowsHolding(longest, text)) {
      if (segment.hasKey(at, listed)) rate(segment.row(at), segment.textOf(at, text).toString());
    }
    // An entry may hold some of the words, and a correction of it the others.
    for (const at of segment.rowsIn(segment.spanOf(amendment))) {
      const own = segment.textOf(at, text);
      if (words.some((word) => own.includes(word))) corrections.push(segment.row(at));
    }
  }
  for await (const [row, text] of correctedTexts(log, corrections)) rate(row, text);
  const ranked = [...candidates.values()].filter((each) => each.score > 0);
  return ranked
    .sort((a, b) => b.score - a.score || newestFirst(a.row, b.row))
    .map(({ row }) => row);
}

/** The entries that some corrections name, each with its text as it now reads. */
async function* correctedTexts(log: Log, corrections: Row[]): AsyncGenerator<[Row, string]> {
  const stored = await log.records.load(corrections);
  const targets = unique(stored.map(({ record }) => key.id((record as Amendment).target)));
  for (const rows of inBatches(log.records.rows({ keys: [key.listed], anyOf: targets }), 256)) {
    for (const entry of await log.replay(rows)) {
      const row = (await log.provenance(entry))?.original.row;
      if (row) yield [row, searchableText(entry, await log.response(entry))];
    }
  }
}
