import { ByteList } from "../../support/byte-list.js";
import { bisect } from "../../support/lists.js";
import { PackedRows, unpackRow, type RowsShape } from "./packed-rows.js";
import type { Row } from "./row.js";
import type { Builder, Built, Segment } from "./segment.js";

// A table finds rows by key. It holds postings, fences and rows, in that order, with the newest row
// first. A posting is one double: 36 bits of a key's hash, then 17 of a row's number. A fence
// repeats the first posting of each page, so that a lookup reads one page of them.

const MAX_ROWS = 2 ** 17;
// Merging holds them all, at 8 bytes each.
const MAX_POSTINGS = 2 ** 22;
const FENCE_STEP = 512;

export interface TableShape extends RowsShape {
  postings: number;
  /** The times of its first and last rows. */
  newest: number;
  oldest: number;
}

export type Table = Segment<TableShape>;

/** The places of one key's postings. */
export interface Span {
  start: number;
  end: number;
  /** The posting that the key would have for the first row. */
  base: number;
}

const fencesEnd = ({ postings }: TableShape): number => postings + Math.ceil(postings / FENCE_STEP);

export function rowAt({ shape, pages }: Table, at: number): Row {
  const start = fencesEnd(shape) * 8 + at * shape.rowBytes;
  return unpackRow(pages.read(start, start + shape.rowBytes), 0, shape);
}

export function spanOf(table: Table, hash: number): Span | null {
  const base = hash * MAX_ROWS;
  const start = seek(table, base);
  const isFound = start < table.shape.postings && table.pages.double(start) < base + MAX_ROWS;
  return isFound ? { start, end: seek(table, base + MAX_ROWS), base } : null;
}

/** Drops a span's rows before `from`, and gives the first that is left, or else Infinity. */
export function advance({ pages }: Table, span: Span, from: number): number {
  const wanted = span.base + from;
  // The row is mostly near, so the steps start small.
  let [low, high] = [span.start, span.start];
  for (let step = 1; high < span.end && pages.double(high) < wanted; step *= 8) {
    low = high + 1;
    high = Math.min(high + step, span.end);
  }
  span.start = pages.lowerBound(wanted, low, high);
  return span.start < span.end ? pages.double(span.start) - span.base : Infinity;
}

/** The mirror of `advance`: rows are counted from the last, and dropped from the span's end. */
export function retreat({ shape, pages }: Table, span: Span, from: number): number {
  const last = span.base + shape.rows - 1;
  span.end = pages.lowerBound(last - from + 1, span.start, span.end);
  return span.start < span.end ? last - pages.double(span.end - 1) : Infinity;
}

/** How many rows, at the table's end, are older than a time. */
export function countBefore(table: Table, time: number): number {
  if (table.shape.oldest >= time) return 0;
  const { rows } = table.shape;
  return rows - bisect(0, rows, (at) => rowAt(table, at).time >= time);
}

/** The place of the first posting that is not below `value`. */
function seek({ shape, pages }: Table, value: number): number {
  const { postings } = shape;
  const fence = pages.lowerBound(value, postings, fencesEnd(shape)) - postings;
  if (fence === 0) return 0;
  return pages.lowerBound(value, (fence - 1) * FENCE_STEP, Math.min(fence * FENCE_STEP, postings));
}

const doublesIn = ({ buffer, byteOffset, length }: Buffer): Float64Array =>
  new Float64Array(buffer, byteOffset, length / 8);

export class TableBuilder implements Builder<TableShape> {
  private readonly rows = new PackedRows();
  private readonly postings = new ByteList();

  get fullness(): number {
    return this.fullnessOf({ rows: this.rows.shape.rows, postings: this.postings.length / 8 });
  }

  fullnessOf({ rows, postings }: Pick<TableShape, "rows" | "postings">): number {
    return Math.max(rows / MAX_ROWS, postings / MAX_POSTINGS);
  }

  /** No hash may come twice. */
  add(row: Row, hashes: readonly number[]): void {
    const postings = doublesIn(this.postings.grow(hashes.length * 8));
    hashes.forEach((hash, at) => (postings[at] = hash * MAX_ROWS + this.rows.shape.rows));
    this.rows.add(row);
  }

  absorb({ shape, pages }: Table): void {
    const first = this.rows.shape.rows;
    const added = this.postings.grow(shape.postings * 8);
    let filled = 0;
    for (const part of pages.parts(0, added.length)) filled += part.copy(added, filled);
    const postings = doublesIn(added);
    for (let at = 0; at < postings.length; at++) postings[at] = (postings[at] as number) + first;
    this.rows.addPacked(pages.read(fencesEnd(shape) * 8, pages.size), shape);
  }

  build(): Built<TableShape> {
    const { bytes: rows, places } = this.rows.sorted();
    const { bytes } = this.postings;
    const postings = doublesIn(bytes);
    for (let at = 0; at < postings.length; at++) {
      const base = Math.floor((postings[at] as number) / MAX_ROWS) * MAX_ROWS;
      postings[at] = base + (places[(postings[at] as number) - base] as number);
    }
    postings.sort();
    const fences = Float64Array.from(
      { length: Math.ceil(postings.length / FENCE_STEP) },
      (_, at) => postings[at * FENCE_STEP] as number,
    );
    const timeAt = (at: number): number => unpackRow(rows, at, this.rows.shape).time;
    const times = { newest: timeAt(0), oldest: timeAt(places.length - 1) };
    const shape = { ...this.rows.shape, postings: postings.length, ...times };
    this.rows.clear();
    this.postings.clear();
    return { shape, parts: [bytes, Buffer.from(fences.buffer), rows] };
  }
}
