import type { Amendment } from "../entry/schema.js";
import { uniqueBy } from "../support/lists.js";
import type { KeyFilter } from "./index/lookup.js";
import { newestFirst, type Row } from "./index/row.js";
import { AMENDABLE, key } from "./keys.js";
import { inBatches, type Records } from "./records.js";

export interface Bounds extends KeyFilter {
  since?: Date;
  until?: Date;
}

/** The rows of the entries that may match, in batches, newest first. */
export async function* shortlist(
  records: Records,
  bounds: Bounds,
  firstSize: number,
): AsyncGenerator<Row[]> {
  const keys = [key.listed, ...(bounds.keys ?? [])];
  const amendedSince = amendedInto(records, keys, bounds.anyOf ?? []);
  const seen = new Set<number>();
  const unseen = (rows: Row[]): Row[] => {
    const fresh = uniqueBy(rows, (row) => row.sequence).filter((row) => !seen.has(row.sequence));
    for (const { sequence } of fresh) seen.add(sequence);
    return fresh.sort(newestFirst);
  };
  let waiting: Row[] = [];
  const candidates = between(records.rows({ keys, anyOf: bounds.anyOf }), bounds);
  for (const rows of inBatches(candidates, firstSize)) {
    const oldest = rows.at(-1) as Row;
    waiting.push(...(await amendedSince(oldest.time)));
    yield unseen([...rows, ...waiting.filter((row) => newestFirst(row, oldest) <= 0)]);
    waiting = waiting.filter(({ sequence }) => !seen.has(sequence));
  }
  const rest = await amendedSince(bounds.since?.getTime() ?? -Infinity);
  yield* inBatches(unseen([...waiting, ...rest]), 256);
}

/**
 * Finds entries that may match only because of a correction. A correction never lists behind its
 * entry, so each call reads just those down to the time that the caller has reached.
 */
function amendedInto(
  records: Records,
  keys: string[],
  anyOf: readonly string[],
): (time: number) => Promise<Row[]> {
  const amendable = [...keys, ...anyOf].filter((name) => AMENDABLE.test(name));
  const fixed = keys.filter((name) => !AMENDABLE.test(name));
  const amendments = records.rows({ keys: [key.kind("amendment")], anyOf: amendable });
  let next = amendments.next().value;
  return async (time) => {
    const due: Row[] = [];
    for (; next && next.time >= time; next = amendments.next().value) due.push(next);
    if (due.length === 0) return [];
    const targets = (await records.load(due)).map(({ record }) =>
      key.id((record as Amendment).target),
    );
    return [...records.rows({ keys: fixed, anyOf: targets })];
  };
}

function* between(rows: Iterable<Row>, { since, until }: Bounds): Generator<Row> {
  const [from, to] = [since?.getTime() ?? -Infinity, until?.getTime() ?? Infinity];
  for (const row of rows) {
    if (row.time < from) return;
    if (row.created >= from && row.created <= to) yield row;
  }
}
