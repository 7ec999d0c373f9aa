import { newestFirst, type FullRow, type Row } from "./row.js";

// A posting is one double: 40 bits of a key's hash, then 13 of a row number.
export const MAX_ROWS = 2 ** 13;

export interface SegmentShape {
  rows: number;
  postings: number;
  oidBytes: number;
  textBytes: number;
  /** The refs that its rows come from. */
  refs: string[];
}

// A table is fences, postings, text ends and rows, in that order. A fence repeats every 256th
// posting, so that a lookup touches one page of them.
const FENCE_STEP = 256;
const ROW = { time: 0, created: 8, sequence: 16, ref: 20, commit: 22 };

function layoutOf({
  rows,
  postings,
  oidBytes,
}: SegmentShape): Record<"postings" | "textEnds" | "rows" | "size", number> {
  const postingsAt = Math.ceil(postings / FENCE_STEP) * 8;
  const textEndsAt = postingsAt + postings * 8;
  const rowsAt = textEndsAt + rows * 4;
  return {
    postings: postingsAt,
    textEnds: textEndsAt,
    rows: rowsAt,
    size: rowsAt + rows * (ROW.commit + oidBytes),
  };
}

export const tableSize = (shape: SegmentShape): number => layoutOf(shape).size;

/** Where a segment's bytes are. */
export interface Backing {
  /** It must start its own ArrayBuffer, for alignment. */
  table: Buffer;
  /** Makes sure that a range of `table` has been read. */
  need(start: number, end: number): void;
  /** Every row's searchable text, end to end. It may be read into `spare`. */
  readText(spare?: Buffer): Buffer;
}

/** The postings of one key, as positions. */
export interface Span {
  start: number;
  end: number;
}

/** An immutable run of rows, newest first, over one buffer that needs no parsing. */
export class Segment {
  private readonly layout: ReturnType<typeof layoutOf>;
  private readonly fences: Float64Array;
  private readonly postings: Float64Array;
  private readonly textEnds: Uint32Array;
  private readonly view: DataView;

  constructor(
    readonly shape: SegmentShape,
    readonly backing: Backing,
  ) {
    const { buffer } = backing.table;
    this.layout = layoutOf(shape);
    this.fences = new Float64Array(buffer, 0, this.layout.postings / 8);
    this.postings = new Float64Array(buffer, this.layout.postings, shape.postings);
    this.textEnds = new Uint32Array(buffer, this.layout.textEnds, shape.rows);
    this.view = new DataView(buffer);
  }

  static from(unsorted: readonly FullRow[]): Segment {
    const rows = unsorted.toSorted(newestFirst);
    const text = Buffer.concat(rows.map((row) => row.text));
    const shape = {
      rows: rows.length,
      postings: rows.reduce((total, row) => total + row.keyHashes.length, 0),
      oidBytes: (rows[0]?.commit.length ?? 0) / 2,
      textBytes: text.length,
      refs: [...new Set(rows.map((row) => row.ref))],
    };
    const table = Buffer.allocUnsafeSlow(tableSize(shape));
    const segment = new Segment(shape, { table, need: () => undefined, readText: () => text });
    const { fences, postings, textEnds, view } = segment;
    let [posting, textEnd] = [0, 0];
    rows.forEach((row, at) => {
      for (const hash of row.keyHashes) postings[posting++] = hash * MAX_ROWS + at;
      textEnds[at] = textEnd += row.text.length;
      const start = segment.rowStart(at);
      view.setFloat64(start + ROW.time, row.time);
      view.setFloat64(start + ROW.created, row.created);
      view.setUint32(start + ROW.sequence, row.sequence);
      view.setUint16(start + ROW.ref, shape.refs.indexOf(row.ref));
      table.write(row.commit, start + ROW.commit, "hex");
    });
    postings.sort();
    fences.forEach((_, at) => (fences[at] = postings[at * FENCE_STEP] as number));
    return segment;
  }

  row(at: number): Row {
    const [start, end] = [this.rowStart(at), this.rowStart(at + 1)];
    this.backing.need(start, end);
    return {
      time: this.view.getFloat64(start + ROW.time),
      created: this.view.getFloat64(start + ROW.created),
      sequence: this.view.getUint32(start + ROW.sequence),
      ref: this.shape.refs[this.view.getUint16(start + ROW.ref)] ?? "",
      commit: this.backing.table.toString("hex", start + ROW.commit, end),
    };
  }

  /** The rows with all that `from` needs, for merging. */
  fullRows(): FullRow[] {
    this.backing.need(0, this.layout.size);
    const text = this.backing.readText();
    const rows = Array.from({ length: this.shape.rows }, (_, at) => ({
      ...this.row(at),
      keyHashes: [] as number[],
      text: this.textOf(at, text),
    }));
    for (const posting of this.postings) {
      rows[posting % MAX_ROWS]?.keyHashes.push(Math.floor(posting / MAX_ROWS));
    }
    return rows;
  }

  hasKey(at: number, hash: number): boolean {
    const posting = hash * MAX_ROWS + at;
    return this.posting(this.seek(posting)) === posting;
  }

  spanOf(hash: number): Span | null {
    const [start, past] = [this.seek(hash * MAX_ROWS), (hash + 1) * MAX_ROWS];
    return this.posting(start) < past ? { start, end: this.seek(past) } : null;
  }

  /** The row numbers in a span, in order. */
  *rowsIn(span: Span | null): Generator<number> {
    for (let at = span?.start ?? 0; span && at < span.end; at++) yield this.posting(at) % MAX_ROWS;
  }

  readText(spare?: Buffer): Buffer {
    return this.backing.readText(spare);
  }

  /** One row's part of the text. */
  textOf(at: number, text: Buffer): Buffer {
    this.backing.need(this.layout.textEnds, this.layout.rows);
    return text.subarray(this.textEnds[at - 1] ?? 0, this.textEnds[at]);
  }

  /** The rows whose part of the text holds a word. */
  *rowsHolding(word: Buffer, text: Buffer): Generator<number> {
    for (let found = text.indexOf(word); found >= 0;) {
      this.backing.need(this.layout.textEnds, this.layout.rows);
      const at = lowerBound(this.textEnds, found + 1, 0, this.shape.rows);
      yield at;
      found = text.indexOf(word, this.textEnds[at] ?? text.length);
    }
  }

  private rowStart(at: number): number {
    return this.layout.rows + at * (ROW.commit + this.shape.oidBytes);
  }

  private posting(at: number): number {
    if (at >= this.shape.postings) return Infinity;
    this.backing.need(this.layout.postings + at * 8, this.layout.postings + at * 8 + 8);
    return this.postings[at] as number;
  }

  /** The position of the first posting that is not below `value`. */
  private seek(value: number): number {
    this.backing.need(0, this.layout.postings);
    const fence = lowerBound(this.fences, value, 0, this.fences.length);
    if (fence === 0) return 0;
    const [low, high] = [
      (fence - 1) * FENCE_STEP,
      Math.min(fence * FENCE_STEP, this.shape.postings),
    ];
    this.backing.need(this.layout.postings + low * 8, this.layout.postings + high * 8);
    return lowerBound(this.postings, value, low, high);
  }
}

function lowerBound(
  sorted: Float64Array | Uint32Array,
  value: number,
  from: number,
  to: number,
): number {
  let low = from;
  let high = to;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
