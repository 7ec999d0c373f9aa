import { isUtf8 } from "node:buffer";
import type { Chunks } from "../../agents/transcripts/bytes.js";
import { decodeText } from "../../support/text.js";
import { parseSavepoints, type ParsedSavepoint } from "./parse.js";
import { MAX_TAG_LENGTH } from "./savepoint.js";
import { NEARBY, surroundingsIn, type Surroundings } from "./surroundings.js";

export interface TagInText extends ParsedSavepoint, Surroundings {
  line: number;
  /** Whether the text up to here reads like an exported chat. */
  hasSpeakers: boolean;
}

const SPEAKER =
  /^[#>*_ \t]{0,12}(?:\P{ASCII}{1,3} )?(?:user|human|you|me|assistant|chatgpt|claude|gemini|copilot|cursor|codex|model|prompt|response)(?: said)?[*_]{0,2}(?::|[ \t]{0,4}$| \()/imu;

/** The tags in a text of any size, read through a window that always holds the longest one. */
export async function* tagsInText(chunks: Chunks): AsyncGenerator<TagInText> {
  let window = "";
  /** Tags that start before this offset have been given. */
  let done = 0;
  /** The number of the line that `counted` is on. */
  let [line, counted] = [1, 0];
  let hasSpeakers = false;
  const lineAt = (offset: number): number => {
    for (let at; (at = window.indexOf("\n", counted)) >= 0 && at < offset; counted = at + 1) line++;
    counted = offset;
    return line;
  };
  function* scan(until: number): Generator<TagInText> {
    hasSpeakers ||= SPEAKER.test(window);
    const from = done;
    for (const tag of parseSavepoints(window.slice(from))) {
      const [start, end] = [from + tag.start, from + tag.end];
      if (start >= until) break;
      yield { ...tag, ...surroundingsIn(window, start, end), line: lineAt(start), hasSpeakers };
      done = end;
    }
    done = Math.max(done, until);
    const cut = Math.max(0, done - NEARBY);
    lineAt(Math.max(cut, counted));
    [window, done, counted] = [window.slice(cut), done - cut, counted - cut];
  }
  for await (const piece of decoded(chunks)) {
    window += piece;
    const safe = window.length - MAX_TAG_LENGTH - NEARBY;
    if (safe > done) yield* scan(boundaryBefore(window, safe, done));
  }
  yield* scan(window.length);
}

/** A blank line where there is one near, since a tag's fields never span it. */
function boundaryBefore(text: string, offset: number, floor: number): number {
  const from = Math.max(floor, offset - NEARBY);
  const near = text.slice(from, offset);
  const at = [near.lastIndexOf("\n\n"), near.lastIndexOf("\n")].find((found) => found >= 0);
  return at === undefined ? offset : from + at + 1;
}

/** Cuts only before the first byte of a character. */
async function* decoded(chunks: Chunks): AsyncGenerator<string> {
  const decode = (bytes: Buffer): string => (isUtf8(bytes) ? bytes.toString() : decodeText(bytes));
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([held, chunk]);
    let cut = Math.max(0, bytes.length - 1);
    while (cut > 0 && cut > bytes.length - 4 && ((bytes[cut] ?? 0) & 0xc0) === 0x80) cut--;
    yield decode(bytes.subarray(0, cut));
    held = bytes.subarray(cut);
  }
  yield decode(held);
}
