import { hashKey, newestFirst, type Row } from "./row.js";
import { advance, rowAt, spanOf, type Span, type Table } from "./table.js";

export interface KeyFilter {
  /** A record must have all of these. */
  keys?: readonly string[];
  /** And, when this is given, at least one of these. */
  anyOf?: readonly string[];
}

interface Cursor {
  head: Row;
  rest: Generator<Row, undefined>;
}

/** The rows that may match, newest first, found lazily. The filter needs at least one key. */
export function* findRows(tables: readonly Table[], filter: KeyFilter): Generator<Row, undefined> {
  if (filter.anyOf?.length === 0) return;
  // Long keys, such as hashes, are the rare ones, and most tables are ruled out by the first.
  const all = (filter.keys ?? []).toSorted((a, b) => b.length - a.length).map(hashKey);
  const any = filter.anyOf?.map(hashKey);
  const unread = tables.toSorted((a, b) => a.shape.newest - b.shape.newest);
  const cursors: Cursor[] = [];
  const resume = (rest: Cursor["rest"]): void => {
    const head = rest.next().value;
    if (head) insert(cursors, { head, rest }, (other) => newestFirst(other.head, head) > 0);
  };
  for (;;) {
    // A table is not looked into while a newer row is at hand.
    const [table, first] = [unread.at(-1), cursors.at(-1)];
    if (table && (!first || table.shape.newest >= first.head.time)) {
      unread.pop();
      resume(matchingRows(table, all, any));
    } else if (first) {
      cursors.pop();
      yield first.head;
      resume(first.rest);
    } else return;
  }
}

/** How many rows have a key. */
export function countRows(tables: readonly Table[], key: string): number {
  const hash = hashKey(key);
  return tables.reduce((sum, table) => sum + sizeOf(spanOf(table, hash)), 0);
}

const sizeOf = (span: Span | null): number => (span ? span.end - span.start : 0);

/** Gives the first row from this one on that meets a condition, or else Infinity. */
type Skip = (from: number) => number;

/** Each condition skips to its next row, until all stop at the same one. */
function* matchingRows(table: Table, all: number[], any?: number[]): Generator<Row, undefined> {
  const spans: Span[] = [];
  for (const hash of all) {
    const span = spanOf(table, hash);
    if (!span) return;
    if (sizeOf(span) < table.shape.rows) spans.push(span);
  }
  const skips = spans
    .sort((a, b) => sizeOf(a) - sizeOf(b))
    .map(
      (span): Skip =>
        (from) =>
          advance(table, span, from),
    );
  if (any) skips.unshift(skipToAny(table, any));
  for (let at = 0; at < table.shape.rows;) {
    const from = at;
    for (const skip of skips) if ((at = skip(from)) > from) break;
    if (at === from) yield rowAt(table, at++);
  }
}

function skipToAny(table: Table, hashes: number[]): Skip {
  const waiting = hashes
    .flatMap((hash) => spanOf(table, hash) ?? [])
    .map((span) => ({ span, row: advance(table, span, 0) }))
    .sort((a, b) => b.row - a.row);
  return (from) => {
    for (let first = waiting.at(-1); first; first = waiting.at(-1)) {
      if (first.row >= from) return first.row;
      waiting.pop();
      const row = advance(table, first.span, from);
      if (row < Infinity) insert(waiting, { span: first.span, row }, (other) => other.row > row);
    }
    return Infinity;
  };
}

/** Adds an item to a list whose last is due first, after all that are due later. */
function insert<Item>(list: Item[], item: Item, isLater: (other: Item) => boolean): void {
  list.splice(list.findLastIndex(isLater) + 1, 0, item);
}

export function hasKeys(keys: readonly string[], { keys: all = [], anyOf }: KeyFilter): boolean {
  const has = (wanted: string): boolean => keys.includes(wanted);
  return all.every(has) && (anyOf?.some(has) ?? true);
}
