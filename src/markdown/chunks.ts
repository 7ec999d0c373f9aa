import { endOfLine, linesFrom, MAX_PARSED_LENGTH, parseLines, type Span } from "./blocks.js";
import { fenceOpenedBy, FenceScanner } from "./fences.js";

// remark needs seconds for each megabyte, cannot stop early, and is quadratic in some inputs. So a
// text is cut where a top-level block must start, and remark is given only the chunks that matter.

/** A fence or a block of HTML that goes on until a line closes it. */
export interface Literal {
  /** The marks that opened it. */
  opener: string;
  /** A line that would close it. */
  closer: string;
}

/** Whole top-level blocks, which read the same without the text around them. */
export interface Chunk extends Span {
  /** What the text leaves open, when this is its last chunk. */
  unclosed?: Literal;
}

// The kinds of HTML block that a blank line does not end.
const RAW_HTML = [
  [/^<(pre|script|style|textarea)(?=[\s>])/i, /<\/(?:pre|script|style|textarea)>/i, "</$1>"],
  [/^<!--/, /-->/, "-->"],
  [/^<\?/, /\?>/, "?>"],
  [/^<!\[CDATA\[/, /]]>/, "]]>"],
  [/^<![a-z]/i, />/, ">"],
] as const;
const HEADING = /^#{1,6}(?:[ \t]|$)/;

const isBlank = (line: string): boolean => /^[ \t]*$/.test(line);

/** Cuts a text into chunks, from the start of a line. It reads only as far as the caller does. */
export function* chunksIn(text: string, from = 0): Generator<Chunk, undefined> {
  for (let start = from; start < text.length;) {
    const { end, isSure } = nextCut(text, start);
    const open = isSure ? undefined : blockLeftOpen(text, { start, end });
    const chunk = open === undefined ? { start, end } : { start, ...endOfLiteral(text, open) };
    yield chunk;
    start = chunk.end;
  }
}

/** Where the next block starts, unless a fence or HTML is open there. `isSure` rules that out. */
function nextCut(text: string, from: number): { end: number; isSure: boolean } {
  let fences = new FenceScanner();
  let fenceIndent = 0;
  let isSure = true;
  let previous: string | undefined;
  // A list, table or paragraph that is too long to parse is cut at its least indented line.
  let fallback: { end: number; indent: number } | undefined;
  for (const { line, start, end } of linesFrom(text, from)) {
    const indent = line.search(/[^ \t]|$/);
    if (previous !== undefined && startsBlock(line, previous)) {
      return { end: start, isSure: isSure && !fences.open };
    }
    // An indented fence may be in a list item, and then a line that is indented less ends both.
    if (fences.open && indent < fenceIndent && !isBlank(line)) {
      [fences, isSure] = [new FenceScanner(), false];
    }
    if (!fences.open && !isBlank(line)) {
      if (start > from && indent <= (fallback?.indent ?? indent)) fallback = { end: start, indent };
      if (/^ {0,3}<(?!!--.*-->)/.test(line)) isSure = false;
      fenceIndent = indent;
    }
    if (fallback && end - from > MAX_PARSED_LENGTH) return { end: fallback.end, isSure };
    fences.take(line);
    if (start === from && fences.open) return { end, isSure: false };
    previous = line;
  }
  return { end: text.length, isSure: isSure && !fences.open };
}

/** Such a line is in no list or quote, and continues no paragraph or table. */
function startsBlock(line: string, previous: string): boolean {
  if (HEADING.test(previous)) return true;
  if (!/^[^ \t]/.test(line)) return false;
  return isBlank(previous) || HEADING.test(line) || fenceOpenedBy(line) !== undefined;
}

/** The start of the block that would swallow a heading put after some lines, if one would. */
function blockLeftOpen(text: string, { start, end }: Span): number | undefined {
  const source = text.slice(start, Math.min(end, start + MAX_PARSED_LENGTH));
  if (fenceOpenedBy(/^[^\r\n]*/.exec(source)?.[0] ?? "")) return start;
  const last = parseLines(/[\r\n]$/.test(source) ? `${source}#` : `${source}\n#`).at(-1);
  return last && last.node.type !== "heading" ? start + last.start : undefined;
}

/** Skips the fence or block of HTML that opens at the start of a line. */
function endOfLiteral(text: string, from: number): Omit<Chunk, "start"> {
  const first = `${text.slice(from, endOfLine(text, from)).trimStart()}\n`;
  const isHtml = first.startsWith("<");
  const fences = new FenceScanner();
  const [opening, closing, closer = ""] = RAW_HTML.find(([start]) => start.test(first)) ?? [];
  for (const { line, end } of linesFrom(text, from)) {
    if (!isHtml) fences.take(line);
    if (isHtml ? (closing?.test(line) ?? isBlank(line)) : !fences.open) return { end };
  }
  const end = text.length;
  if (fences.open) return { end, unclosed: { opener: fences.open, closer: fences.open } };
  if (!opening) return { end };
  const [opener = "", tag = ""] = opening.exec(first) ?? [];
  return { end, unclosed: { opener, closer: closer.replace("$1", tag) } };
}
