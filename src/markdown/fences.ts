// The one scanner of code fences. It serves the places where remark cannot be asked: choosing how
// much of a file to parse, formats with line rules of their own, and text cut out of a stream.

/**
 * How fences are told from other lines.
 * - `commonmark`: as a Markdown viewer reads the top level of a file.
 * - `loose`: as line-based tools do. Three marks at any indent open a fence, and the same three close it.
 */
export type FenceRule = "commonmark" | "loose";

const OPENING = { commonmark: /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/, loose: /^\s*(```|~~~)/ };
const CLOSING = { commonmark: /^ {0,3}(`{3,}|~{3,})[ \t]*$/, loose: OPENING.loose };

/** The marks with which a line would open a fence. */
export function fenceOpenedBy(line: string, rule: FenceRule = "commonmark"): string | undefined {
  return OPENING[rule].exec(line)?.[1];
}

/** Follows the fences of a text, a line at a time. */
export class FenceScanner {
  /** The marks of the fence that is open. A line of the same marks closes it. */
  open: string | undefined;

  constructor(private readonly rule: FenceRule = "commonmark") {}

  /** Takes the next line, without its end. True when it is in a fence, or opens or closes one. */
  take(line: string): boolean {
    if (this.open === undefined) {
      this.open = fenceOpenedBy(line, this.rule);
      return this.open !== undefined;
    }
    if (CLOSING[this.rule].exec(line)?.[1]?.startsWith(this.open)) this.open = undefined;
    return true;
  }
}

/** A run of backticks that is longer than any in the text. */
export function backticksAround(text: string, least: number): string {
  let longest = least - 1;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return "`".repeat(longest + 1);
}
