import { KEYS, readInlineFields, toSavepoint, type RawFields } from "./fields.js";
import { MAX_TAG_LENGTH, type Savepoint } from "./savepoint.js";

export interface ParsedSavepoint {
  savepoint: Savepoint;
  /** The tag as it was written: the text from `start` up to `end`. */
  text: string;
  start: number;
  end: number;
}

/** Every text that holds a tag matches this. */
export const MENTION = /savepoint|protocol\\{0,2}_version/i;

const OPENER = new RegExp(
  [
    String.raw`\\?(?<tag><|&lt;)savepoint(?:\\?>|&gt;|(?=[\s>]+[\w\\]{1,40} ?[:=]))`,
    // Exports strip angle brackets, and version 2.0 has its fields before the tag.
    String.raw`savepoint(?=[\s>]+protocol\\?_version ?[:=])`,
    String.raw`(?<=^[ \t>]{0,16})(?=protocol\\?_version ?:|\|\|\| ?\w{1,40}:)`,
  ].join("|"),
  "gim",
);
const INLINE_CLOSER =
  /(?<!<[a-z]{1,12} ?)\/(?:\\?>|&gt;)|\\?(?:<|&lt;)\/savepoint(?:\\?>|&gt;)|-->/i;
const CLOSER_LINE = /^(?:\/>?|<\/savepoint>|\/savepoint)\s*(?:-->|`+)?$/i;
const CLOSER_AT_END = /(?:(?<!<[a-z]{1,12} ?)\/>|<\/savepoint>)\s?(?:-->|`{1,3})?$/i;
const FIELD_LINE = /^(?:\|\|\| ?)?(?!https?:)([a-z_]{1,40}) ?:/i;
const KNOWN_KEY = new RegExp(`^(?:${KEYS})$`, "i");
const LINE_BREAK = /\r\n?|\n|$/g;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', "#39": "'" };

/** Every real tag in a text, in one pass. Templates and mentions are passed over. */
export function parseSavepoints(text: string): ParsedSavepoint[] {
  const found: ParsedSavepoint[] = [];
  if (!MENTION.test(text)) return found;
  const openers = new Openers(text);
  for (let opener = openers.from(0); opener;) {
    const tag = new TagReader(text, opener, openers);
    const savepoint = tag.read();
    const [start, { end }] = [opener.index, tag];
    if (savepoint) found.push({ savepoint, text: text.slice(start, end), start, end });
    opener = openers.from(Math.max(tag.scanned, start + 1));
  }
  return found;
}

/** Finds where tags may start. Asked in order, it looks at each character once. */
class Openers {
  private next: RegExpExecArray | null | undefined;

  constructor(private readonly text: string) {}

  from(offset: number): RegExpExecArray | null {
    if (this.next === null || (this.next && this.next.index >= offset)) return this.next;
    OPENER.lastIndex = offset;
    return (this.next = OPENER.exec(this.text));
  }
}

class TagReader {
  /** Where the tag's own text ends. */
  end: number;
  /** How far it had to look, which is further for a tag that is never closed. */
  scanned: number;
  private readonly fields: RawFields = new Map();
  private readonly content: string[] = [];
  private readonly paragraphs: string[] = [];
  private readonly isQuoted: boolean;
  private readonly isEscaped: boolean;
  /** True between `<savepoint>` and `</savepoint>`, where a blank line ends the fields. */
  private isBlock: boolean;
  private inHeader = true;

  constructor(
    private readonly text: string,
    private readonly opener: RegExpExecArray,
    private readonly openers: Openers,
  ) {
    const { index, 0: written } = opener;
    this.end = this.scanned = index + written.length;
    this.isQuoted = /(?:^|[\r\n]) {0,3}>[ >]*$/.test(text.slice(Math.max(0, index - 20), index));
    this.isEscaped = /^\\|^[^#:]*protocol\\_/.test(text.slice(index, index + 60));
    this.isBlock = /[>;]$/.test(written);
  }

  read(): Savepoint | undefined {
    const closed = (this.opener[0] !== "" && this.readFirstLine()) || this.readLines();
    const savepoint = toSavepoint(this.fields, this.content, closed ? this.paragraphs : []);
    // Other files have a `protocol_version` too.
    const isSure = this.opener.groups?.tag ?? (savepoint?.category && savepoint.timestamp);
    return isSure ? savepoint : undefined;
  }

  /** Returns whether the whole tag is on it. */
  private readFirstLine(): boolean {
    const from = this.end;
    const next = this.openers.from(from)?.index ?? Infinity;
    const rest = this.text.slice(from, Math.min(next, from + MAX_TAG_LENGTH));
    const lineEnd = rest.search(/[\r\n]|$/);
    const closer = INLINE_CLOSER.exec(rest.slice(0, lineEnd));
    this.end = this.scanned = from + (closer ? closer.index + closer[0].length : lineEnd);
    const line = this.unescape(rest.slice(0, closer?.index ?? lineEnd)).trim();
    this.readInline(line.replace(/ \/$/, ""));
    return closer !== null || !/[\r\n]/.test(this.text[this.end] ?? "");
  }

  private readInline(line: string): void {
    const rest = readInlineFields(line, this.fields);
    if (rest) this.content.push(rest);
    if (/["'] ?>/.test(line)) [this.isBlock, this.inHeader] = [true, false];
  }

  /** Returns whether it found the end of the tag. */
  private readLines(): boolean {
    for (let start = this.scanned; start < this.text.length;) {
      const { raw, end, after } = this.lineAt(start);
      const isFirst = start === this.scanned && raw === "";
      if (end - this.opener.index > MAX_TAG_LENGTH) return false;
      let line = raw.trim();
      if (line.startsWith("/>")) {
        // Anything may follow on its line, another tag too.
        const closer = INLINE_CLOSER.exec(this.text.slice(start, end));
        this.end = this.scanned = closer ? start + closer.index + closer[0].length : end;
        return true;
      }
      const startsBlock = this.inHeader && this.opener[0] === "" && /^<savepoint>$/i.test(line);
      const hasOpener = (this.openers.from(start)?.index ?? Infinity) < end;
      if (hasOpener && !startsBlock && !this.owns(line)) return false;
      this.scanned = end;
      const closer = CLOSER_LINE.exec(line) ?? this.closerEnding(line, after);
      if (closer) line = line.slice(0, closer.index).trimEnd();
      if (startsBlock) this.isBlock = true;
      else if (!isFirst) this.take(line, closer ? line : raw);
      // Without a closer, the tag is taken to end with its last field or `#` line.
      if (closer || (line !== "" && this.paragraphs.length === 0)) this.end = end;
      if (closer) return true;
      start = after;
    }
    return false;
  }

  /** Whether a line is part of this tag even if it spells out another. */
  private owns(line: string): boolean {
    if (this.paragraphs.length > 0) return false;
    const key = this.keyOf(line);
    return line.startsWith("#") || (key !== undefined && !this.fields.has(key));
  }

  /** A `/>` at the end of a line is only text when more of the tag follows. */
  private closerEnding(line: string, after: number): RegExpExecArray | null {
    const closer = CLOSER_AT_END.exec(line);
    if (!closer || (this.isBlock && /savepoint/i.test(closer[0]))) return closer;
    const next = this.lineAt(after).raw.trim();
    const headerGoesOn = this.inHeader && !line.startsWith("#") && this.owns(next);
    return CLOSER_LINE.test(next) || headerGoesOn ? null : closer;
  }

  private keyOf(line: string): string | undefined {
    const key = FIELD_LINE.exec(line)?.[1];
    if (key === undefined || this.paragraphs.length > 0) return undefined;
    if (KNOWN_KEY.test(key) && (this.inHeader || !this.isBlock)) return key.toLowerCase();
    return this.inHeader && key === key.toLowerCase() ? key : undefined;
  }

  private take(line: string, indented: string): void {
    const key = this.keyOf(line);
    if (key !== undefined) {
      if (!this.fields.has(key)) this.fields.set(key, line.slice(line.indexOf(":") + 1).trim());
    } else if (this.paragraphs.length > 0) this.paragraphs.push(indented);
    else if (line === "") this.inHeader &&= !this.isBlock || this.fields.size === 0;
    else if (this.inHeader && /^(?:\w{1,40}=|>$)/.test(line)) this.readInline(line);
    else {
      this.inHeader = false;
      const follows = this.content.length === 0 || this.isAdjacent();
      if (line.startsWith("#") && follows) this.content.push(line.replace(/^#+/, "").trim());
      else this.paragraphs.push(indented);
    }
  }

  /** After a blank line, `#` starts a heading rather than more content. */
  private isAdjacent(): boolean {
    return !/\n[\s>]*\n/.test(this.text.slice(this.end, Math.min(this.scanned, this.end + 200)));
  }

  private lineAt(start: number): { raw: string; end: number; after: number } {
    LINE_BREAK.lastIndex = start;
    const { index: end, 0: lineBreak } = LINE_BREAK.exec(this.text) as RegExpExecArray;
    const written = this.text.slice(start, Math.min(end, start + MAX_TAG_LENGTH));
    const raw = this.unescape(this.isQuoted ? written.replace(/^ {0,3}(?:> ?)+/, "") : written);
    return { raw, end, after: end + lineBreak.length };
  }

  /** Undoes what a Markdown or HTML export did, when the opener shows that it did. */
  private unescape(line: string): string {
    const plain = this.isEscaped ? line.replace(/\\([!-/:-@[-`{-~])/g, "$1") : line;
    if (this.opener.groups?.tag?.startsWith("&") !== true) return plain;
    return plain.replace(/&(lt|gt|amp|quot|#39);/g, (_, name: string) => ENTITIES[name] ?? "");
  }
}
