/** Cuts a stream into pieces, each valid until the next. One that passed the limit is null. */
export interface Splitter {
  take(chunk: Buffer): Generator<Buffer | null>;
  finish(): Buffer | null;
}

/** Gathers one piece after another in the same buffer. */
class Piece {
  private bytes = Buffer.alloc(0);
  private length = 0;

  constructor(private readonly limit: number) {}

  add(part: Buffer): void {
    const at = this.length;
    if ((this.length += part.length) > this.limit) return;
    if (this.length > this.bytes.length) {
      const larger = Buffer.allocUnsafe(Math.min(this.limit, this.length * 4));
      this.bytes.copy(larger, 0, 0, at);
      this.bytes = larger;
    }
    this.bytes.set(part, at);
  }

  end(last: Buffer = Buffer.alloc(0)): Buffer | null {
    if (this.length === 0) return last.length > this.limit ? null : last;
    this.add(last);
    const { length } = this;
    this.length = 0;
    return length > this.limit ? null : this.bytes.subarray(0, length);
  }
}

export function lineSplitter(limit: number): Splitter {
  const line = new Piece(limit);
  return {
    *take(chunk) {
      let start = 0;
      for (let end; (end = chunk.indexOf(0x0a, start)) >= 0; start = end + 1) {
        yield line.end(chunk.subarray(start, end));
      }
      line.add(chunk.subarray(start));
    },
    finish: () => line.end(),
  };
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');
const LIST_KEY = /"(?:messages|conversations)"\s*:\s*$/;

/**
 * Finds the objects in a JSON document without decoding it, which is several times quicker than
 * a streaming parser: the items of a top-level list, or of a `messages` or `conversations` list in
 * a top-level object. That object's other fields come out too, as those before and those after.
 */
export class DocumentSplitter implements Splitter {
  private readonly piece: Piece;
  private depth = 0;
  /** How deep the items are while inside their list, and otherwise 0. */
  private itemDepth = 0;
  private inString = false;
  private escaped = false;
  /** The end of the previous chunk, where a key may have begun. */
  private behind = "";

  constructor(limit: number) {
    this.piece = new Piece(limit);
  }

  *take(chunk: Buffer): Generator<Buffer | null> {
    let start = 0;
    for (let at = this.nextBracket(chunk, 0); at >= 0; at = this.nextBracket(chunk, at + 1)) {
      const byte = chunk[at];
      if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
        if (this.depth === 0) continue;
        if (--this.depth === this.itemDepth) {
          yield this.piece.end(chunk.subarray(start, at + 1));
        } else if (this.depth < this.itemDepth) {
          if (this.depth > 0) this.piece.add(Buffer.from('{"":[]'));
          [this.itemDepth, start] = [0, at + 1];
        }
      } else if (byte === OPEN_LIST && this.itemDepth === 0 && this.opensItems(chunk, at)) {
        if (this.depth > 0) {
          this.piece.add(chunk.subarray(start, at));
          yield this.piece.end(Buffer.from("[]}"));
        }
        this.itemDepth = ++this.depth;
      } else if (this.depth++ === this.itemDepth) start = at;
    }
    if (this.depth > this.itemDepth) this.piece.add(chunk.subarray(start));
    this.behind = this.textBefore(chunk, chunk.length);
  }

  finish(): Buffer | null {
    return this.piece.end();
  }

  private opensItems(chunk: Buffer, at: number): boolean {
    return this.depth === 0 || (this.depth === 1 && LIST_KEY.test(this.textBefore(chunk, at)));
  }

  private textBefore(chunk: Buffer, at: number): string {
    return (this.behind + chunk.toString("latin1", Math.max(0, at - 40), at)).slice(-40);
  }

  /** The next bracket or brace that is not in a string, or -1. */
  private nextBracket(chunk: Buffer, from: number): number {
    let { inString, escaped } = this;
    let at = from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === OPEN_OBJECT || byte === CLOSE_OBJECT) break;
      else if (byte === OPEN_LIST || byte === CLOSE_LIST) break;
    }
    [this.inString, this.escaped] = [inString, escaped];
    return at < chunk.length ? at : -1;
  }
}
