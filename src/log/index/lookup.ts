import { hashKey, newestFirst, type Row } from "./row.js";
import type { Segment, Span } from "./segment.js";

export interface KeyFilter {
  /** A record must have all of these. */
  keys?: readonly string[];
  /** And, when this is given, at least one of these. */
  anyOf?: readonly string[];
}

/** The rows that may match, newest first, found lazily. The filter needs at least one key. */
export function* findRows(
  segments: readonly Segment[],
  filter: KeyFilter,
): Generator<Row, undefined> {
  if (filter.anyOf?.length === 0) return;
  // Long keys, such as hashes, are the rare ones, and most segments are ruled out by the first.
  const all = (filter.keys ?? []).toSorted((a, b) => b.length - a.length).map(hashKey);
  const any = filter.anyOf?.map(hashKey);
  const cursors = segments.flatMap((segment) => {
    const rest = matchingRows(segment, all, any);
    const head = rest.next().value;
    return head ? [{ head, rest }] : [];
  });
  while (cursors.length > 0) {
    const first = cursors.reduce((a, b) => (newestFirst(a.head, b.head) <= 0 ? a : b));
    yield first.head;
    const head = first.rest.next().value;
    if (head) first.head = head;
    else cursors.splice(cursors.indexOf(first), 1);
  }
}

const sizeOf = ({ start, end }: Span): number => end - start;

/** Walks the key with the fewest rows, and checks the others on each. */
function* matchingRows(segment: Segment, all: number[], any?: number[]): Generator<Row, undefined> {
  const narrowing: [hash: number, span: Span][] = [];
  for (const hash of all) {
    const span = segment.spanOf(hash);
    if (!span) return;
    if (sizeOf(span) < segment.shape.rows) narrowing.push([hash, span]);
  }
  narrowing.sort(([, a], [, b]) => sizeOf(a) - sizeOf(b));
  const smallest = narrowing[0]?.[1];
  const spans = any?.flatMap((hash) => segment.spanOf(hash) ?? []);
  const anySize = spans?.reduce((sum, span) => sum + sizeOf(span), 0) ?? Infinity;
  const walksAny = spans && (!smallest || anySize <= sizeOf(smallest) * spans.length);
  const rows = walksAny
    ? union(segment, spans)
    : smallest
      ? segment.rowsIn(smallest)
      : upTo(segment.shape.rows);
  const unchecked = narrowing.slice(walksAny ? 0 : 1);
  for (const at of rows) {
    if (!unchecked.every(([hash]) => segment.hasKey(at, hash))) continue;
    if (!any || walksAny || any.some((hash) => segment.hasKey(at, hash))) yield segment.row(at);
  }
}

function union(segment: Segment, spans: Span[]): Iterable<number> {
  if (spans.length < 2) return segment.rowsIn(spans[0] ?? null);
  return Uint16Array.from(new Set(spans.flatMap((span) => [...segment.rowsIn(span)]))).sort();
}

function* upTo(count: number): Generator<number> {
  for (let at = 0; at < count; at++) yield at;
}

export function hasKeys(keys: readonly string[], { keys: all = [], anyOf }: KeyFilter): boolean {
  const has = (wanted: string): boolean => keys.includes(wanted);
  return all.every(has) && (anyOf?.some(has) ?? true);
}
