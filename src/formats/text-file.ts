import { frontMatterEnd, missingCloser } from "../markdown/outline.js";
import { decodeText, detectEncoding, type Encoding } from "../support/text.js";
import type { Size } from "./format.js";
import type { Piece } from "./markers.js";

/** Replaces a part of a file. An insertion has `start` equal to `end`. */
export interface Edit {
  start: number;
  end: number;
  pieces: readonly Piece[];
}

/** A user's file, however it was saved, and the one splicer that changes it. */
export class TextFile {
  /**
   * The file after its BOM, with a character for each byte (for each two in UTF-16). So an offset
   * maps straight to a byte, valid or not. Only its ASCII can be read: `decode` gives the rest.
   */
  readonly view: string;
  readonly bytes: Buffer;
  readonly exists: boolean;
  readonly lineEnd: string;
  private readonly encoding: Encoding;
  private readonly bomLength: number;
  private readonly unit: 1 | 2;

  /** Null stands for a file that is not there yet. */
  constructor(bytes: Buffer | null) {
    this.exists = bytes !== null;
    this.bytes = bytes ?? Buffer.alloc(0);
    ({ encoding: this.encoding, bomLength: this.bomLength } = detectEncoding(this.bytes));
    this.unit = this.encoding.startsWith("utf-16") ? 2 : 1;
    const body = this.bytes.subarray(this.bomLength);
    this.view = this.unit === 1 ? body.toString("latin1") : this.swapped(body).toString("utf16le");
    this.lineEnd = /\r\n?|\n/.exec(this.view)?.[0] ?? "\n";
  }

  /** The first place where a block can go. */
  get top(): number {
    return frontMatterEnd(this.view);
  }

  get size(): Size {
    const { view } = this;
    const mark = this.lineEnd.slice(-1);
    let lines = view === "" || view.endsWith(mark) ? 0 : 1;
    for (let at = view.indexOf(mark); at >= 0; at = view.indexOf(mark, at + 1)) lines++;
    return { lines, bytes: this.bytes.length };
  }

  /** The text between two offsets. */
  decode(start = 0, end = this.view.length): string {
    return this.unit === 2 ? this.view.slice(start, end) : decodeText(this.slice(start, end));
  }

  /** A part of this file as a piece for another, with its own bytes wherever that is possible. */
  excerpt(start: number, end: number): Buffer {
    return this.unit === 2 ? Buffer.from(this.decode(start, end)) : this.slice(start, end);
  }

  /** Puts a block at the start of a line or at the end, with the blank lines that set it apart. */
  insertion(at: number, block: readonly Piece[]): Edit {
    const pieces = at < this.view.length ? [...block, "\n"] : [this.ending(), ...block];
    return { start: at, end: at, pieces };
  }

  /** The file's bytes after some edits, which are in order and do not overlap. */
  splice(edits: readonly Edit[]): Buffer {
    const parts: Buffer[] = [];
    let done = 0;
    for (const { start, end, pieces } of edits) {
      parts.push(this.bytes.subarray(done, this.byteAt(start)));
      for (const piece of pieces) parts.push(this.encode(piece));
      done = this.byteAt(end);
    }
    return Buffer.concat([...parts, this.bytes.subarray(done)]);
  }

  /** What must follow the file for a new block to stand clear of it. */
  ending(): string {
    const { view } = this;
    if (view === "") return "";
    const closer = missingCloser(view, this.top);
    const lastLineEnd = /[\r\n]$/.test(view.slice(-1)) ? "" : "\n";
    if (closer) return `${lastLineEnd}${closer}\n\n`;
    return /(?:\n\r?\n|\r\r)$/.test(view.slice(-3)) ? "" : `${lastLineEnd}\n`;
  }

  private encode(piece: Piece): Buffer {
    if (typeof piece !== "string" && this.unit === 1) return piece;
    const text =
      typeof piece === "string" ? piece.replaceAll("\n", this.lineEnd) : decodeText(piece);
    return this.unit === 1 ? Buffer.from(text) : this.swapped(Buffer.from(text, "utf16le"));
  }

  private swapped(units: Buffer): Buffer {
    if (this.encoding !== "utf-16be") return units;
    return Buffer.from(units.subarray(0, units.length & ~1)).swap16();
  }

  private slice(start: number, end: number): Buffer {
    return this.bytes.subarray(this.byteAt(start), this.byteAt(end));
  }

  private byteAt(offset: number): number {
    return this.bomLength + offset * this.unit;
  }
}
