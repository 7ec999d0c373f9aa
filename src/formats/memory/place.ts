import { headings, type Heading } from "../../markdown/outline.js";

export interface Place {
  /** The start of a line, or the end of the text. */
  at: number;
  /** The day in the heading of the State Snapshot that is there, if one is. */
  previousDay?: string;
}

const TITLE = "state[ \\t_-]+snapshot(?![a-z])";
const STATE_SNAPSHOT = new RegExp(`^[^a-z]*${TITLE}`, "i");

export const isStateSnapshot = ({ depth, text }: Heading): boolean =>
  depth === 2 && STATE_SNAPSHOT.test(text);

export const dayIn = (heading: string): string | undefined => /\d{4}-\d\d-\d\d/.exec(heading)?.[0];

/** Where a new block goes: before the State Snapshots, else before the sections, else last. */
export function placeForBlock(text: string): Place {
  // Past the last mention of one, no heading can be a State Snapshot, and the scan can stop.
  const mentions = new RegExp(TITLE, "gi");
  let mention = mentions.exec(text)?.index;
  let firstSection: number | undefined;
  let isFirst = true;
  for (const heading of headings(text)) {
    if (isStateSnapshot(heading)) return { at: heading.start, previousDay: dayIn(heading.text) };
    if (isSection(heading, isFirst)) firstSection ??= heading.start;
    isFirst = false;
    while (mention !== undefined && mention < heading.end) mention = mentions.exec(text)?.index;
    if (firstSection !== undefined && mention === undefined) break;
  }
  return { at: firstSection ?? text.length };
}

/** Dashes also underline a file's title, and prose that has a rule typed straight after it. */
function isSection({ depth, setext, text }: Heading, isFirst: boolean): boolean {
  return depth === 2 && !(setext && (isFirst || /[\r\n]|[.!]$/.test(text)));
}
