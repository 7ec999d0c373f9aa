import { MAX_PARSED_LENGTH, type Span } from "../markdown/blocks.js";
import { chunksIn } from "../markdown/chunks.js";
import { leftOpen } from "../markdown/outline.js";
import { NegativeAnswer } from "../support/errors.js";

/** A line that git writes to set the sides of a conflict apart. */
export const CONFLICT_MARKER = /^(?:[<>|]{7,}(?: .*)?|={7,})$/;

/** The conflicts that git marked in a text, each from its first marker to the end of its last. */
export function conflictsIn(text: string): Span[] {
  const found: Span[] = [];
  let start: number | undefined;
  for (const { 0: line, index } of text.matchAll(/^(?:<{7,}|>{7,})(?: .*)?$/gm)) {
    if (line.startsWith("<")) start ??= index;
    else if (start !== undefined) {
      found.push({ start, end: index + line.length });
      start = undefined;
    }
  }
  return found;
}

/** Markers in a fence or a comment are taken for an example that someone wrote. */
export function hasConflict(text: string): boolean {
  const chunks = chunksIn(text);
  let chunk: Span = { start: 0, end: 0 };
  let examplesEnd = 0;
  for (const { start } of conflictsIn(text)) {
    if (start < examplesEnd) continue;
    while (chunk.end <= start) chunk = chunks.next().value ?? { start, end: text.length };
    if (!leftOpen(text.slice(chunk.start, start))) return true;
    // Only a single fence or comment makes a chunk this long, so the rest of it needs no look.
    if (start - chunk.start > MAX_PARSED_LENGTH) examplesEnd = chunk.end;
  }
  return false;
}

export function unresolved(name: string, hint = "resolve it, then render again"): NegativeAnswer {
  return new NegativeAnswer(`${name} has an unresolved merge conflict`, { hint });
}
