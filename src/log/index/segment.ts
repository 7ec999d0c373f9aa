/** One record, as the index knows it. */
export interface Row {
  /** What lists sort by. */
  time: number;
  created: number;
  /** Rises with the position in a log, and breaks ties in time. */
  sequence: number;
  /** The ref that holds it. */
  ref: string;
  commit: string;
}

export interface FullRow extends Row {
  keyHashes: number[];
  text: Buffer;
}

export function newestFirst(a: Row, b: Row): number {
  return b.time - a.time || (a.ref === b.ref ? b.sequence - a.sequence : a.ref < b.ref ? -1 : 1);
}

// A posting is one double: 40 bits of a key's hash, then 13 of a row number.
export const MAX_ROWS = 2 ** 13;

/** Collisions are harmless: whatever the index finds is checked against the record itself. */
export function hashKey(key: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < key.length; at++) {
    low = Math.imul(low ^ key.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ (low >>> 7), 0x85ebca6b);
  }
  return (high >>> 24) * 2 ** 32 + (low >>> 0);
}

export interface SegmentShape {
  rows: number;
  postings: number;
  oidBytes: number;
  /** The refs that its rows come from. */
  refs: string[];
}

export function tableSize({ rows, postings, oidBytes }: SegmentShape): number {
  return postings * 8 + rows * (8 + 8 + 4 + 4 + 2 + oidBytes);
}

/** An immutable run of rows, newest first, as columns over one buffer that needs no parsing. */
export class Segment {
  private readonly postings: Float64Array;
  private readonly times: Float64Array;
  private readonly created: Float64Array;
  private readonly sequences: Uint32Array;
  private readonly textEnds: Uint32Array;
  private readonly refNumbers: Uint16Array;
  private readonly oids: Buffer;

  /** `table` must start its own ArrayBuffer, for alignment. */
  constructor(
    readonly shape: SegmentShape,
    readonly table: Buffer,
    /** Every row's searchable text, end to end. It may be read into `spare`. */
    public readText: (spare?: Buffer) => Buffer,
  ) {
    const { rows, postings } = shape;
    const start = postings * 8;
    this.postings = new Float64Array(table.buffer, 0, postings);
    this.times = new Float64Array(table.buffer, start, rows);
    this.created = new Float64Array(table.buffer, start + rows * 8, rows);
    this.sequences = new Uint32Array(table.buffer, start + rows * 16, rows);
    this.textEnds = new Uint32Array(table.buffer, start + rows * 20, rows);
    this.refNumbers = new Uint16Array(table.buffer, start + rows * 24, rows);
    this.oids = table.subarray(start + rows * 26);
  }

  static from(unsorted: readonly FullRow[]): Segment {
    const rows = unsorted.toSorted(newestFirst);
    const shape = {
      rows: rows.length,
      postings: rows.reduce((total, row) => total + row.keyHashes.length, 0),
      oidBytes: (rows[0]?.commit.length ?? 0) / 2,
      refs: [...new Set(rows.map((row) => row.ref))],
    };
    const text = Buffer.concat(rows.map((row) => row.text));
    const segment = new Segment(shape, Buffer.allocUnsafeSlow(tableSize(shape)), () => text);
    let [posting, textEnd] = [0, 0];
    rows.forEach((row, at) => {
      for (const hash of row.keyHashes) segment.postings[posting++] = hash * MAX_ROWS + at;
      segment.times[at] = row.time;
      segment.created[at] = row.created;
      segment.sequences[at] = row.sequence;
      segment.textEnds[at] = textEnd += row.text.length;
      segment.refNumbers[at] = shape.refs.indexOf(row.ref);
      segment.oids.write(row.commit, at * shape.oidBytes, "hex");
    });
    segment.postings.sort();
    return segment;
  }

  get textSize(): number {
    return this.textEnds.at(-1) ?? 0;
  }

  row(at: number): Row {
    const { oidBytes, refs } = this.shape;
    return {
      time: this.times[at] ?? 0,
      created: this.created[at] ?? 0,
      sequence: this.sequences[at] ?? 0,
      ref: refs[this.refNumbers[at] ?? 0] ?? "",
      commit: this.oids.toString("hex", at * oidBytes, (at + 1) * oidBytes),
    };
  }

  /** The rows with all that `from` needs, for merging. */
  fullRows(): FullRow[] {
    const text = this.readText();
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
    return this.postings[lowerBound(this.postings, posting)] === posting;
  }

  /** The postings of one key. Each one's row number is its remainder by `MAX_ROWS`. */
  postingsOf(hash: number): Float64Array | null {
    const start = lowerBound(this.postings, hash * MAX_ROWS);
    if (!((this.postings[start] ?? Infinity) < (hash + 1) * MAX_ROWS)) return null;
    return this.postings.subarray(start, lowerBound(this.postings, (hash + 1) * MAX_ROWS));
  }

  rowsWithKey(hash: number): number[] {
    return Array.from(this.postingsOf(hash) ?? [], (posting) => posting % MAX_ROWS);
  }

  /** One row's part of what `readText` gave. */
  textOf(at: number, text: Buffer): Buffer {
    return text.subarray(this.textEnds[at - 1] ?? 0, this.textEnds[at]);
  }

  /** The rows whose part of `text` holds a word. */
  *rowsHolding(word: Buffer, text: Buffer): Generator<number> {
    for (let found = text.indexOf(word); found >= 0;) {
      const at = lowerBound(this.textEnds, found + 1);
      yield at;
      found = text.indexOf(word, this.textEnds[at] ?? text.length);
    }
  }
}

function lowerBound(sorted: Float64Array | Uint32Array, value: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
