import { hashKey, newestFirst, type Row } from "./row.js";
import { advance, countBefore, retreat, rowAt, spanOf, type Span, type Table } from "./table.js";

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

/** A way through the rows. */
interface Direction {
  /** 1 for the newest first, and -1 for the oldest first. */
  sign: number;
  /** The time of the row that a table starts with. */
  startOf(table: Table): number;
  skip: typeof advance;
  rowAt: typeof rowAt;
}

const NEWEST_FIRST: Direction = {
  sign: 1,
  startOf: ({ shape }) => shape.newest,
  skip: advance,
  rowAt,
};
const OLDEST_FIRST: Direction = {
  sign: -1,
  startOf: ({ shape }) => shape.oldest,
  skip: retreat,
  rowAt: (table, at) => rowAt(table, table.shape.rows - 1 - at),
};

/** The rows that may match, newest first, found lazily. The filter needs at least one key. */
export function findRows(tables: readonly Table[], filter: KeyFilter): Generator<Row, undefined> {
  return walk(tables, filter, NEWEST_FIRST, () => 0);
}

/** The same from a time on, oldest first. */
export function findRowsSince(
  tables: readonly Table[],
  filter: KeyFilter,
  since: number,
): Generator<Row, undefined> {
  const recent = tables.filter(({ shape }) => shape.newest >= since);
  return walk(recent, filter, OLDEST_FIRST, (table) => countBefore(table, since));
}

function* walk(
  tables: readonly Table[],
  filter: KeyFilter,
  direction: Direction,
  skippedIn: (table: Table) => number,
): Generator<Row, undefined> {
  if (filter.anyOf?.length === 0) return;
  const { sign } = direction;
  // Long keys, such as hashes, are the rare ones, and most tables are ruled out by the first.
  const all = (filter.keys ?? []).toSorted((a, b) => b.length - a.length).map(hashKey);
  const any = filter.anyOf?.map(hashKey);
  const unread = tables.toSorted((a, b) => sign * (direction.startOf(a) - direction.startOf(b)));
  const cursors: Cursor[] = [];
  const resume = (rest: Cursor["rest"]): void => {
    const head = rest.next().value;
    if (head) insert(cursors, { head, rest }, (other) => sign * newestFirst(other.head, head) > 0);
  };
  for (;;) {
    // A table is not looked into while a row that comes before all of its own is at hand.
    const [table, first] = [unread.at(-1), cursors.at(-1)];
    if (table && (!first || sign * (direction.startOf(table) - first.head.time) >= 0)) {
      unread.pop();
      resume(matchingRows(table, direction, skippedIn(table), all, any));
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
function* matchingRows(
  table: Table,
  direction: Direction,
  start: number,
  all: number[],
  any?: number[],
): Generator<Row, undefined> {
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
          direction.skip(table, span, from),
    );
  if (any) skips.unshift(skipToAny(table, direction, any));
  for (let at = start; at < table.shape.rows;) {
    const from = at;
    for (const skip of skips) if ((at = skip(from)) > from) break;
    if (at === from) yield direction.rowAt(table, at++);
  }
}

function skipToAny(table: Table, { skip }: Direction, hashes: number[]): Skip {
  const waiting = hashes
    .flatMap((hash) => spanOf(table, hash) ?? [])
    .map((span) => ({ span, row: skip(table, span, 0) }))
    .sort((a, b) => b.row - a.row);
  return (from) => {
    for (let first = waiting.at(-1); first; first = waiting.at(-1)) {
      if (first.row >= from) return first.row;
      waiting.pop();
      const row = skip(table, first.span, from);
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
