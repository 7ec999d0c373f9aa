import { MAX_PARSED_LENGTH, parseLines, type Block, type Span } from "./blocks.js";
import { chunksIn, type Literal } from "./chunks.js";

/** Its offsets are those of its whole lines. */
export interface Heading extends Span {
  depth: number;
  /** Its inline source, without the marks that make it a heading. */
  text: string;
  /** True when it is underlined rather than opened with `#`. */
  setext: boolean;
}

// A chunk without a match holds no heading. An underline needs a line of text above it.
const MAY_HOLD_HEADING = /^ {0,3}#{1,6}(?!\S)|[^\r\n](?:\r\n?|\n) {0,3}(?:=+|-+)[ \t]*$/m;

/** The offset just after the YAML or TOML front matter, or 0 when there is none. */
export function frontMatterEnd(text: string): number {
  const [opening, mark] = /^(---|\+\+\+)[ \t]*(?:\r\n?|\n)/.exec(text) ?? [];
  if (!opening) return 0;
  const closing =
    mark === "---" ? /^(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/m : /^\+\+\+[ \t]*(?:\r\n?|\n|$)/m;
  const found = closing.exec(text.slice(opening.length));
  if (!found) return 0;
  const matter = text.slice(opening.length, opening.length + found.index);
  // Two rules with prose or a section between them are not front matter.
  if (/^[\r\n]+#/.test(matter)) return 0;
  const firstLine = /^[^#\s].*/m.exec(matter)?.[0];
  const isData =
    firstLine === undefined ? !/^#/m.test(matter) : /^(?:\[|[^*:=]+[:=])/.test(firstLine);
  return isData ? opening.length + found.index + found[0].length : 0;
}

/** The top-level blocks that remark finds. Given a pattern, it skips the chunks without a match. */
export function* blocksIn(text: string, from = 0, wanted?: RegExp): Generator<Block, undefined> {
  // Each call of remark has a fixed cost, so neighbouring chunks are parsed together.
  let batch: Span = { start: from, end: from };
  for (const chunk of chunksIn(text, from)) {
    const isWanted = wanted?.test(text.slice(chunk.start, chunk.end)) ?? true;
    if (!isWanted || chunk.end - batch.start > MAX_PARSED_LENGTH) {
      yield* parseSpan(text, batch);
      batch = { start: isWanted ? chunk.start : chunk.end, end: chunk.end };
    } else batch.end = chunk.end;
  }
  yield* parseSpan(text, batch);
}

function parseSpan(text: string, { start: offset, end: limit }: Span): Block[] {
  if (offset === limit) return [];
  return parseLines(text.slice(offset, limit)).map(({ node, start, end, base }) => ({
    node,
    start: offset + start,
    end: offset + end,
    base: offset + base,
  }));
}

/**
 * The real top-level headings, in order: none from front matter, code, comments, quotes or lists.
 * It reads only as far as the caller does. The text has no BOM.
 */
export function* headings(text: string): Generator<Heading, undefined> {
  for (const { node, start, end } of blocksIn(text, frontMatterEnd(text), MAY_HOLD_HEADING)) {
    if (node.type !== "heading") continue;
    const source = text.slice(start, end).trim();
    const setext = node.position?.start.line !== node.position?.end.line;
    const words = source.replace(setext ? /[\r\n][^\r\n]*$/ : /^#+|[ \t]#+$/g, "");
    yield { depth: node.depth, text: words.trim(), start, end, setext };
  }
}

/** The fence or block of HTML that a text leaves open after `from`, if any. */
export function leftOpen(text: string, from = 0): Literal | undefined {
  if (!/```|~~~|</.test(text)) return undefined;
  for (const { unclosed } of chunksIn(text, from)) if (unclosed) return unclosed;
  return undefined;
}

/** The line that closes what a text leaves open after `from`, if anything. */
export function missingCloser(text: string, from = 0): string | undefined {
  return leftOpen(text, from)?.closer;
}
