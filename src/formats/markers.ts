import { hashOf, IN_MARKERS, isIntact } from "../support/seal.js";
import { decodeText } from "../support/text.js";

// A block that we rendered is a heading, an opening marker, its body and a closing marker:
//
//   # Heading
//   <!-- git-checkpoint snapshot ids=kxqvmzrtwlnopsuy sum=0123456789abcdef -->
//   …
//   <!-- git-checkpoint end 0123456789abcdef -->
//
// The sum is a seal: a hash of the block, which no text inside the block can hold. So a marker that
// a response quotes or forges can never end the block around it, and is skipped with the rest.

/** A part of a text that we rendered. */
export interface RenderedRange {
  /** The name of its format. */
  kind: string;
  /** The entries that it shows. Empty for the kinds that are rewritten at each render. */
  ids: string[];
  /** The offset of its heading. */
  start: number;
  /** The offset just after its last line end. */
  end: number;
  /** False when its closing marker was deleted. It then runs to the next heading of its rank. */
  closed: boolean;
  fields: Readonly<Record<string, string | undefined>>;
}

const MARKER =
  /<!-- git-checkpoint (?:end ([\da-f]{16})|([a-z-]+) (\w+=[\w=, -]{0,4000}?)) -->[ \t]*(?:\r\n?|\n|$)/g;

const isLineStart = (text: string, at: number): boolean =>
  at === 0 || text[at - 1] === "\n" || text[at - 1] === "\r";

/** The parts of a text that we rendered, in order. The text has no BOM. */
export function renderedRanges(text: string): RenderedRange[] {
  // A file may hold thousands, and this runs cold, where iterators and destructuring are slow.
  const markers: RegExpExecArray[] = [];
  for (let found = MARKER.exec(text); found; found = MARKER.exec(text)) {
    if (isLineStart(text, found.index)) markers.push(found);
  }
  // Going backwards, each opening marker takes the nearest closing one that has its sum.
  const nearestEnd = new Map<string | undefined, number>();
  const candidates: RenderedRange[] = [];
  let nextStart = text.length;
  for (let marker = markers.pop(); marker; marker = markers.pop()) {
    const after = marker.index + marker[0].length;
    if (marker[1]) {
      nearestEnd.set(marker[1], after);
      continue;
    }
    const kind = marker[2] ?? "";
    const fields = parseFields(marker[3] ?? "");
    const closedAt = nearestEnd.get(fields.sum);
    nearestEnd.delete(fields.sum);
    const start = headingBefore(text, marker.index);
    const end = closedAt ?? nextOfRank(text, after, nextStart, kind === "memory");
    const ids = fields.ids?.split(",") ?? [];
    candidates.push({ kind, ids, start, end, closed: !!closedAt, fields });
    nextStart = start;
  }
  // A marker inside a block is only text that the block quotes.
  const ranges: RenderedRange[] = [];
  for (const range of candidates.reverse()) {
    if (range.start >= (ranges.at(-1)?.end ?? 0)) ranges.push(range);
  }
  return ranges;
}

function parseFields(pairs: string): RenderedRange["fields"] {
  const fields: Record<string, string> = {};
  pairs.split(" ").forEach((pair) => {
    const split = pair.indexOf("=");
    fields[pair.slice(0, split)] = pair.slice(split + 1);
  });
  return fields;
}

/** A formatter may have put a blank line between the heading and the marker. */
function headingBefore(text: string, marker: number): number {
  let at = marker;
  while (at > 0 && isLineStart(text, at)) at--;
  while (!isLineStart(text, at)) at--;
  return text[at] === "#" ? at : marker;
}

/** Every save may come here, so it goes by our own headings' lines and loads no Markdown parser. */
function nextOfRank(text: string, from: number, limit: number, isSection: boolean): number {
  const found = text.slice(from, limit).search(isSection ? /^##? /m : /^# (?=.{0,6}snapshot)/im);
  return found < 0 ? Math.max(from, limit) : from + found;
}

/** Text that takes the file's encoding and line ends, or bytes to keep as they are. */
export type Piece = string | Buffer;

/** Puts the markers round a block. `first` starts with its heading, and the last piece ends a line. */
export function markBlock(
  kind: string,
  fields: RenderedRange["fields"],
  [first, ...rest]: readonly [string, ...Piece[]],
): Piece[] {
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    value ? `${name}=${value} ` : [],
  );
  const opening = `<!-- git-checkpoint ${kind} ${pairs.join("")}sum=`;
  const split = first.indexOf("\n") + 1;
  const [before, after] = [first.slice(0, split) + opening, ` -->\n${first.slice(split)}`];
  const sum = hashOf([before, after, ...rest]);
  return [before + sum + after, ...rest, `<!-- git-checkpoint end ${sum} -->\n`];
}

/** Whether the text of a range is still what we wrote, line ends aside. */
export function isUnedited(block: string, { closed }: RenderedRange): boolean {
  return closed && isIntact(IN_MARKERS, block);
}

/** A file's text without the blocks that are still as we wrote them. */
export function outsideBlocks(bytes: Buffer): string {
  const text = decodeText(bytes);
  let [kept, at] = ["", 0];
  for (const range of renderedRanges(text)) {
    const isOurs = isUnedited(text.slice(range.start, range.end), range);
    kept += text.slice(at, isOurs ? range.start : range.end);
    at = range.end;
  }
  return kept + text.slice(at);
}
