// A response may have 64 MiB, and folding makes several copies, so search never holds a whole one.
import { MAX_RESPONSE_BYTES } from "../../entry/limits.js";
import type { Entry } from "../../entry/schema.js";
import { fold, partDecoder } from "../../support/text.js";
import type { Log } from "../log.js";
import { RESPONSE_FILE } from "../refs.js";
import { IN_WORD } from "./terms.js";

export const PASSAGE_BYTES = 2 ** 18;
// Each passage repeats this many characters of the last, so no shorter phrase falls between two.
const OVERLAP = 4096;

/** Calls `visit` on each passage of a response in turn. False when there is none to be read. */
async function readPassages(
  log: Log,
  entry: Entry,
  visit: (passage: string, isLast: boolean) => void,
): Promise<boolean> {
  const commit = entry.responseInfo && (await log.responseCommit(entry));
  if (!commit) return false;
  const decode = partDecoder();
  const parts: Buffer[] = [];
  let [total, visited, repeated, unfinished] = [0, 0, "", ""];
  const next = (isLast: boolean): void => {
    const text = repeated + unfinished + decode(Buffer.concat(parts.splice(0)), isLast);
    const end = isLast ? text.length : wordStart(text, text.length);
    const passage = text.slice(0, end);
    visit(passage, isLast);
    if (isLast) return;
    const trimmed = passage.trimEnd();
    const start = wordStart(trimmed, Math.max(0, trimmed.length - OVERLAP));
    repeated = passage.slice(start, trimmed.length + 1);
    [visited, unfinished] = [total, text.slice(end)];
  };
  const blob = await log.repo.objects.read(`${commit}:${RESPONSE_FILE}`, 0, (bytes) => {
    // Cutting at fixed places keeps a snippet from depending on how the bytes arrived.
    for (let rest = bytes; rest.length > 0 && total < MAX_RESPONSE_BYTES;) {
      if (total - visited === PASSAGE_BYTES) next(false);
      const part = rest.subarray(0, visited + PASSAGE_BYTES - total);
      parts.push(part);
      total += part.length;
      rest = rest.subarray(part.length);
    }
  });
  if (blob?.type !== "blob" || blob.size > MAX_RESPONSE_BYTES) return false;
  next(true);
  return true;
}

const MAX_WORD_LENGTH = 256;
const isInWord = (text: string, at: number): boolean =>
  text.charCodeAt(at) > 127 || /\w/.test(text.charAt(at));

/** Where the word that reaches `end` starts, or as far back as any real word goes. */
function wordStart(text: string, end: number): number {
  let at = end;
  while (end - at < MAX_WORD_LENGTH && isInWord(text, at - 1)) at--;
  return /[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at;
}

function wordEnd(text: string, start: number): number {
  let at = start;
  while (at - start < MAX_WORD_LENGTH && isInWord(text, at)) at++;
  return at;
}

/**
 * The passages of a response in which `find` finds something new, until it has found `enough`.
 * A short response is one passage, and comes back whole.
 */
export async function passagesWith(
  log: Log,
  entry: Entry,
  find: (text: string) => string[],
  enough: number,
): Promise<string | undefined> {
  const found = new Set<string>();
  const kept: string[] = [];
  let count = 0;
  const exists = await readPassages(log, entry, (passage, isLast) => {
    const isFirst = count++ === 0;
    const before = found.size;
    if (!(isFirst && isLast)) {
      if (before < enough) for (const each of find(passage)) found.add(each);
      if (found.size === before) return;
    }
    kept.push(`${isFirst ? "" : "… "}${passage}${isLast ? "" : " …"}`);
  });
  return exists ? kept.join("\n") : undefined;
}

const MAX_WORDS_EACH = 1000;

/** A response's folded words that hold one of `needles`: the first for each, and the needle alone. */
export async function wordsHolding(
  log: Log,
  entry: Entry,
  needles: readonly string[],
): Promise<string> {
  const searches = needles.map((needle) => ({ needle, words: new Set<string>(), alone: false }));
  const exists = await readPassages(log, entry, (passage) => {
    const text = fold(passage);
    for (const search of searches) {
      const { needle, words } = search;
      for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) {
        const isFull = words.size >= MAX_WORDS_EACH;
        if (isFull && search.alone) break;
        const end = at + needle.length;
        const isAlone = !IN_WORD.test(text.charAt(at - 1)) && !IN_WORD.test(text.charAt(end));
        if (isFull && !isAlone) continue;
        search.alone ||= isAlone;
        const [from, to] = [wordStart(text, at), wordEnd(text, end)];
        const word = text.slice(from, to);
        // A slice would keep its whole passage in memory.
        if (!words.has(word)) words.add(Buffer.from(word).toString());
        // Text without spaces would otherwise be copied again for each character of it.
        at = Math.max(at, to - needle.length - 1);
      }
    }
  });
  return exists ? searches.flatMap(({ words }) => [...words]).join(" ") : "";
}
