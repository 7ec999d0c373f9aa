import { ByteList } from "../../support/byte-list.js";
import { PackedRows, unpackRow, type RowsShape } from "./packed-rows.js";
import type { Row } from "./row.js";
import type { Builder, Built, Segment } from "./segment.js";

// A text segment finds rows by any part of a word. It holds where each row's text starts, the rows,
// a filter and the text, in that order. The rows that start in one 32 KiB of the text are a block.
// Every four bytes in a word hash to a line of the filter, which has a bit for each block. So a
// search reads a few lines, and then only the blocks whose bit is set in all of them.

const MAX_TEXT_BYTES = 8 * 2 ** 20;
const BLOCK = 2 ** 15;
const LINES = 2 ** 16;
const GRAM = 4;
const SPACE = 32;

export interface TextShape extends RowsShape {
  textBytes: number;
  /** The bytes in a line of the filter. A short text has none, and is read whole. */
  lineBytes: number;
}

export type Text = Segment<TextShape>;

interface Group {
  words: Buffer[];
  hits: number;
}

function layoutOf({
  rows,
  rowBytes,
  lineBytes,
}: TextShape): Record<"rows" | "filter" | "text", number> {
  const filter = rows * (8 + rowBytes);
  return { rows: rows * 8, filter, text: filter + LINES * lineBytes };
}

/** Calls `visit` with the filter's line for every four bytes in a word. */
function forEachLine(
  text: Buffer,
  start: number,
  end: number,
  visit: (line: number) => void,
): void {
  for (let at = start, gram = 0, run = 0; at < end; at++) {
    const byte = text[at] as number;
    gram = (gram << 8) | byte;
    run = byte > SPACE ? run + 1 : 0;
    if (run >= GRAM) visit(Math.imul(gram, 0x9e3779b1) >>> 16);
  }
}

/**
 * The rows whose text holds every word of at least one group, each with that text. A group that
 * has been found `enough` times is not sought in older segments.
 */
export function* rowsHolding(
  segments: readonly Text[],
  groups: readonly (readonly string[])[],
  enough = Infinity,
): Generator<[Row, string]> {
  // The longest word is likely the rarest, so it is sought, and the others are checked.
  const all = groups.map((words) => ({
    words: words.map((word) => Buffer.from(word)).sort((a, b) => b.length - a.length),
    hits: 0,
  }));
  const spare = Buffer.allocUnsafeSlow(segments.some(hasFilter) ? MAX_TEXT_BYTES * 1.25 : 0);
  for (const segment of segments.toReversed()) {
    const sought = all.filter(({ hits }) => hits < enough);
    if (sought.length === 0) return;
    for (const [from, to] of runsThatMayHold(segment, sought))
      yield* scanRows(segment, [from, to], sought, spare);
  }
}

const hasFilter = ({ shape }: Text): boolean => shape.lineBytes > 0;

/** Ranges of rows. Blocks that follow each other are joined, so that one read takes them all. */
function* runsThatMayHold(segment: Text, groups: Group[]): Generator<[number, number]> {
  const { shape, pages } = segment;
  if (!hasFilter(segment)) {
    yield [0, shape.rows];
    return;
  }
  const any = Buffer.alloc(shape.lineBytes);
  for (const { words } of groups) {
    const all = Buffer.alloc(shape.lineBytes, 0xff);
    const narrow = (line: number): void => {
      if (!all.some(Boolean)) return;
      const start = layoutOf(shape).filter + line * shape.lineBytes;
      pages.read(start, start + all.length).forEach((bits, at) => ((all[at] as number) &= bits));
    };
    for (const word of words) forEachLine(word, 0, word.length, narrow);
    all.forEach((bits, at) => ((any[at] as number) |= bits));
  }
  const isSet = (block: number): boolean => (((any[block >> 3] ?? 0) >> (block & 7)) & 1) === 1;
  const firstRow = (block: number): number => pages.lowerBound(block * BLOCK, 0, shape.rows);
  for (let block = 0; block < any.length * 8; block++) {
    if (!isSet(block)) continue;
    const from = firstRow(block);
    while (isSet(block)) block++;
    const to = firstRow(block);
    if (from < to) yield [from, to];
  }
}

function* scanRows(
  { shape, pages }: Text,
  [from, to]: [number, number],
  groups: Group[],
  spare: Buffer,
): Generator<[Row, string]> {
  const layout = layoutOf(shape);
  const startOf = (at: number): number => (at < shape.rows ? pages.double(at) : shape.textBytes);
  const offset = startOf(from);
  const text = pages.read(layout.text + offset, layout.text + startOf(to), spare);
  const found = new Set<number>();
  for (const group of groups) {
    const [first] = group.words;
    for (let hit = first ? text.indexOf(first) : -1; first && hit >= 0 && hit < text.length;) {
      const at = pages.lowerBound(offset + hit + 1, from, to) - 1;
      const end = startOf(at + 1) - offset;
      const own = text.subarray(startOf(at) - offset, end);
      const holdsAll = group.words.every((word) => own.includes(word));
      if (holdsAll) group.hits++;
      if (holdsAll && !found.has(at)) {
        found.add(at);
        const row = layout.rows + at * shape.rowBytes;
        yield [unpackRow(pages.read(row, row + shape.rowBytes), 0, shape), own.toString()];
      }
      hit = text.indexOf(first, end);
    }
  }
}

export class TextBuilder implements Builder<TextShape> {
  private readonly rows = new PackedRows();
  private readonly text = new ByteList();
  private starts: number[] = [];

  get fullness(): number {
    return this.fullnessOf({ textBytes: this.text.length });
  }

  fullnessOf({ textBytes }: Pick<TextShape, "textBytes">): number {
    return textBytes / MAX_TEXT_BYTES;
  }

  add(row: Row, text: string): void {
    this.rows.add(row);
    this.starts.push(this.text.length);
    this.text.grow(Buffer.byteLength(text)).write(text);
  }

  absorb({ shape, pages }: Text): void {
    const layout = layoutOf(shape);
    for (let at = 0; at < shape.rows; at++) this.starts.push(this.text.length + pages.double(at));
    this.rows.addPacked(pages.read(layout.rows, layout.filter), shape);
    for (const part of pages.parts(layout.text)) this.text.add(part);
  }

  build(): Built<TextShape> {
    const [{ starts }, text, rows] = [this, this.text.bytes, this.rows.bytes];
    const blocks = Math.floor((starts.at(-1) ?? 0) / BLOCK) + 1;
    const lineBytes = blocks < 8 ? 0 : Math.ceil(blocks / 8);
    const filter = Buffer.alloc(LINES * lineBytes);
    let [byte, bit] = [0, 0];
    const mark = (line: number): void => void ((filter[line * lineBytes + byte] as number) |= bit);
    for (const [at, start] of lineBytes > 0 ? starts.entries() : []) {
      const block = Math.floor(start / BLOCK);
      [byte, bit] = [block >> 3, 1 << (block & 7)];
      forEachLine(text, start, starts[at + 1] ?? text.length, mark);
    }
    const shape = { ...this.rows.shape, textBytes: text.length, lineBytes };
    this.rows.clear();
    this.text.clear();
    this.starts = [];
    return { shape, parts: [Buffer.from(Float64Array.from(starts).buffer), rows, filter, text] };
  }
}
