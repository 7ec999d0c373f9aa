import type { RootContent } from "mdast";
import { parse } from "./parse.js";

/** The most that remark is given at once. */
export const MAX_PARSED_LENGTH = 8192;

export interface Span {
  start: number;
  end: number;
}

/** A top-level node, with the offsets of its whole lines. */
export interface Block extends Span {
  node: RootContent;
  /** Added to a position in the node, this gives an offset in the text. */
  base: number;
}

// Lists and quotes that are nested this deep cost remark seconds a line.
const DEEP_NESTING =
  /(?:>|[-+*][ \t]|\d[.)][ \t])(?:[ \t]{0,4}(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){32,}/g;

/** The lines from an offset. A line's `end` is after its line end. */
export function* linesFrom(
  text: string,
  from: number,
): Generator<Span & { line: string }, undefined> {
  const lineEnds = /\r\n?|\n|$/g;
  for (let start = (lineEnds.lastIndex = from); start < text.length; start = lineEnds.lastIndex) {
    const line = text.slice(start, lineEnds.exec(text)?.index);
    yield { line, start, end: lineEnds.lastIndex };
  }
}

/** The offset after the end of the line that an offset is in. */
export const endOfLine = (text: string, offset: number): number =>
  linesFrom(text, offset).next().value?.end ?? text.length;

/** Parses the start of some lines. Whatever is over the limit counts as part of the last block. */
export function parseLines(lines: string): Block[] {
  // Two more characters leave room for the heading that `blockLeftOpen` adds.
  const source = lines
    .slice(0, MAX_PARSED_LENGTH + 2)
    .replace(DEEP_NESTING, (marks) => marks.slice(0, 32).padEnd(marks.length, "x"));
  // remark drops a BOM at the very start without counting it, so a blank line goes first.
  const { children } = parse(`\n${source}`);
  return children.map((node, at) => {
    let start = (node.position?.start.offset ?? 1) - 1;
    while (start > 0 && !/[\r\n]/.test(source.charAt(start - 1))) start--;
    const isCut = at === children.length - 1 && source.length < lines.length;
    const end = isCut ? lines.length : endOfLine(lines, (node.position?.end.offset ?? 2) - 2);
    return { node, start, end, base: -1 };
  });
}
