import type { Utterance } from "../../agents/transcripts/exports.js";
import { fenceOpenedBy } from "../../markdown/fences.js";
import { truncate } from "../../support/text.js";

const LINES = 3;
const MAX_LINE_LENGTH = 300;
/** How far from a tag its surroundings are looked for, in characters. */
export const NEARBY = 4000;

export interface Surroundings {
  /** A few lines before the tag, and after it. In a chat, a speaker's first line names them. */
  before: string[];
  after: string[];
}

// ChatGPT leaves a placeholder between two private-use characters.
const CITATION = /\ue200[^\ue200\ue201]*\ue201/g;

function linesOf(text: string): string[] {
  return text
    .replace(CITATION, "")
    .split(/\r\n?|\n/)
    .map((line) => truncate(line.trimEnd(), MAX_LINE_LENGTH))
    .filter(hasContent);
}

/** False for a blank line, and for one that only opens or closes a fence or a comment. */
function hasContent(line: string): boolean {
  const text = line.replace(/^[\s>]+/, "");
  const isFence = fenceOpenedBy(text, "loose") !== undefined && !/\s/.test(text);
  return !isFence && !["", "<!--", "-->"].includes(text);
}

export function surroundingsIn(text: string, start: number, end: number): Surroundings {
  return {
    before: linesOf(text.slice(Math.max(0, start - NEARBY), start)).slice(-LINES),
    after: linesOf(text.slice(end, end + NEARBY)).slice(0, LINES),
  };
}

/** The lines around a tag in a message, and some of the messages on either side of that. */
export function surroundingsInChat(
  said: Utterance & { previous?: Utterance; next?: Utterance },
  start: number,
  end: number,
): Surroundings {
  const { speaker, text, previous, next } = said;
  const own = surroundingsIn(text, start, end);
  const by = (who: string | undefined, lines: string[]): string[] =>
    lines.map((line, at) => (at === 0 ? `${who}: ${line}` : line));
  const earlier = linesOf(previous?.text.slice(-NEARBY) ?? "").slice(-LINES);
  const later = linesOf(next?.text.slice(0, NEARBY) ?? "").slice(0, LINES);
  return {
    before: [...by(previous?.speaker, earlier), ...by(speaker, own.before)],
    after: [...by(speaker, own.after), ...by(next?.speaker, later)],
  };
}
