import { writeSync } from "node:fs";
import type { Writable } from "node:stream";
import { cannot, errorCode } from "../support/errors.js";
import { whenReady } from "../support/files.js";
import { isObject } from "../support/json.js";
import { decodeText, escapeControls } from "../support/text.js";
import { wrapPieces } from "./wrap.js";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36, match: "1;31" } as const;

export interface Styled {
  style: keyof typeof CODES;
  text: string;
}

/** Text to print. Only `styled` can add an escape sequence, so stored text never can. */
export type Piece = string | Styled;

export const styled = (style: Styled["style"], text: string): Styled => ({ style, text });

function safeJson(value: unknown, replace?: (name: string, item: unknown) => unknown): string {
  const escape = (control: string): string =>
    `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, replace).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    escape,
  );
}

export class ClosedPipe extends Error {}

/** One output stream. Everything but `bytes` to a pipe or a file has its controls spelt out. */
export class Output {
  colour = false;
  private pending: string[] = [];
  private pendingLength = 0;
  private pager: Writable | undefined;

  constructor(
    private readonly descriptor: 1 | 2,
    /** Whether a person sees it, directly or through a pager. */
    readonly onScreen: boolean,
  ) {}

  line(...pieces: Piece[]): void {
    this.write(`${pieces.map((piece) => this.paint(piece)).join("")}\n`);
  }

  /** Like `line`, but a terminal gets it broken between words. */
  wrapped(...pieces: Piece[]): void {
    this.hanging(undefined, ...pieces);
  }

  /** Like `wrapped`, with the column at which a continued line starts. */
  hanging(indent: number | undefined, ...pieces: Piece[]): void {
    if (!this.onScreen) return this.line(...pieces);
    // Git sets the variable when it has started a pager, which hides the terminal from us.
    const width = process.stdout.columns || Number(process.env.COLUMNS);
    this.line(...(width > 0 ? wrapPieces(pieces, width, indent) : pieces));
  }

  json(value: unknown): void {
    this.write(`${safeJson(value)}\n`);
  }

  /** Like `json`, for a value with iterables that are not in memory. Each is written as a list. */
  longJson(value: object): void {
    const lists: Iterable<unknown>[] = [];
    // No text of the value's own can be a mark, since this one is new.
    const mark = `list-${Math.random()}`;
    const outline = safeJson(value, (_, item) => {
      if (!isObject(item) || !(Symbol.iterator in item)) return item;
      lists.push(item as Iterable<unknown>);
      return mark;
    });
    for (const [at, part] of outline.split(`"${mark}"`).entries()) {
      this.write(part);
      if (!lists[at]) break;
      let separator = "";
      this.write("[");
      for (const item of lists[at]) {
        this.write(separator + safeJson(item));
        separator = ",";
      }
      this.write("]");
    }
    this.write("\n");
  }

  /** Exact bytes for a pipe or a file, and safe text for a screen. */
  bytes(content: Buffer): void {
    this.flush();
    this.send(this.onScreen ? Buffer.from(escapeControls(decodeText(content))) : content);
  }

  /** Rewrites the current line of a terminal. */
  status(text: string): void {
    this.write(`\r${escapeControls(text)}\u001b[K`);
  }

  sendTo(pager: Writable): void {
    this.pager = pager;
  }

  /** Call this in a long listing, so that it keeps pace with a pager and stops when that closes. */
  async keepPace(): Promise<void> {
    const { pager } = this;
    if (!pager?.writableNeedDrain) return;
    await new Promise((drained) => pager.write("", drained));
  }

  flush(): void {
    if (this.pendingLength === 0) return;
    const text = this.pending.join("");
    [this.pending, this.pendingLength] = [[], 0];
    this.send(Buffer.from(text));
  }

  private paint(piece: Piece): string {
    if (typeof piece === "string") return escapeControls(piece);
    const text = escapeControls(piece.text);
    return this.colour && text ? `\u001b[${CODES[piece.style]}m${text}\u001b[m` : text;
  }

  private write(text: string): void {
    this.pending.push(text);
    this.pendingLength += text.length;
    if (this.onScreen || this.descriptor === 2 || this.pendingLength > 16_384) this.flush();
  }

  private send(content: Buffer): void {
    if (this.pager?.destroyed) throw new ClosedPipe();
    // A Windows console needs Node's stream to decode UTF-8. Elsewhere that stream is only slower.
    const console = process.platform === "win32" && this.onScreen;
    const stream =
      this.pager ?? (console ? process[this.descriptor === 1 ? "stdout" : "stderr"] : null);
    if (stream) return void stream.write(content);
    try {
      for (let at = 0; at < content.length;)
        at += whenReady(() => writeSync(this.descriptor, content, at));
    } catch (error) {
      // There is nowhere left to report a diagnostic that cannot be written.
      if (this.descriptor === 2) return;
      throw errorCode(error) === "EPIPE" ? new ClosedPipe() : cannot("write the output", error);
    }
  }
}
