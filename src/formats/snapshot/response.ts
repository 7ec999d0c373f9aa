import { backticksAround } from "../../markdown/fences.js";
import { missingCloser } from "../../markdown/outline.js";
import { decodeText } from "../../support/text.js";
import type { Piece } from "../markers.js";
import { ENTRY_HEADING } from "./slots.js";

// A browser keeps these open past the end of a Markdown block, which hides all that follows.
const HTML_PAIRS = [
  [/<!--/g, /-->/g],
  [/<details\b/gi, /<\/details>/gi],
  [/<(?:script|style|textarea|title)\b/gi, /<\/(?:script|style|textarea|title)>/gi],
] as const;

function lastIndex(text: string, pattern: RegExp): number {
  let last = -1;
  for (const { index } of text.matchAll(pattern)) last = index;
  return last;
}

/** Whether it would swallow the entries after it, or pass for one, in a Markdown viewer. */
function needsFence(text: string): boolean {
  return (
    text.includes("📸 Snapshot") ||
    text.includes("<!-- git-checkpoint") ||
    text.search(ENTRY_HEADING) >= 0 ||
    HTML_PAIRS.some(([open, close]) => lastIndex(text, open) > lastIndex(text, close)) ||
    missingCloser(text) !== undefined
  );
}

/** A response with its own bytes, ending a line. It is fenced only where it could do harm. */
export function responsePieces(response: Buffer): Piece[] {
  const isUtf16 = ["fffe", "feff"].includes(response.toString("hex", 0, 2));
  const bytes = isUtf16 ? Buffer.from(decodeText(response)) : response;
  const lines = bytes.at(-1) === 0x0a ? [bytes] : [bytes, "\n"];
  const text = bytes.toString();
  // A viewer keeps a BOM in the middle of a file, and an editor that converts the file may not.
  if (!needsFence(text) && !text.startsWith("\ufeff")) return lines;
  // A fence must be longer than any run of backticks inside it.
  const fence = backticksAround(text, 3);
  return [`${fence}markdown\n`, ...lines, `${fence}\n`];
}

/** Whether the text of a hand-written entry ends with this response. */
export function endsWithResponse(entryText: string, response: Buffer): boolean {
  const plain = (text: string): string => text.replace(/\r\n?/g, "\n").trim();
  const label = /^## Last response.*/im.exec(entryText);
  if (!label) return false;
  const kept = plain(entryText.slice(label.index + label[0].length));
  const wanted = plain(decodeText(response));
  return kept.startsWith(wanted) && ["", "---"].includes(kept.slice(wanted.length).trim());
}
