import type { Entry } from "../../entry/schema.js";
import { comparable } from "../../log/search/terms.js";
import { fold } from "../../support/text.js";
import type { Marks } from "../../threads/marks.js";

export interface Snippet {
  /** The entry's field that it comes from, or `response`. */
  field: string;
  snippet: string;
  /** Where the terms stand in `snippet`, as start and end offsets. */
  highlights: [start: number, end: number][];
}

export type SearchHit = Entry & Marks & { match: Snippet };

const BEFORE = 40;
const AFTER = 100;
const STRIDE = 256;

/** A line's worth of `text` around its first match. */
export function snippetOf(field: string, text: string, terms: readonly string[]): Snippet {
  const flat = text.replace(/\s+/g, " ").trim().normalize("NFC");
  const reach = STRIDE + Math.max(...terms.map((term) => term.length));
  // Mapping folded offsets back costs a step a character, so first find the stretch to map.
  const holdsTerm = (at: number): boolean => {
    const stretch = comparable(flat.slice(at, at + reach));
    return terms.some((term) => stretch.includes(term));
  };
  let near = 0;
  while (near + STRIDE < flat.length && !holdsTerm(near)) near += STRIDE;
  const [first = [0, 0]] = findTerms(flat.slice(near, near + reach), terms);
  const start = wholeCharacter(flat, Math.max(0, near + first[0] - BEFORE));
  const end = wholeCharacter(flat, near + first[1] + AFTER);
  const snippet = `${start > 0 ? "…" : ""}${flat.slice(start, end)}${end < flat.length ? "…" : ""}`;
  return { field, snippet, highlights: findTerms(snippet, terms) };
}

function wholeCharacter(text: string, at: number): number {
  return /[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at;
}

/** Where the terms stand in the text as it was written, in order and without overlaps. */
function findTerms(text: string, terms: readonly string[]): Snippet["highlights"] {
  let folded = "";
  const spans: [start: number, end: number][] = [];
  for (const { 0: character, index } of text.matchAll(/[^]/gu)) {
    folded += fold(character);
    while (spans.length < folded.length) spans.push([index, index + character.length]);
  }
  const found: Snippet["highlights"] = [];
  for (const term of terms) {
    for (let at = folded.indexOf(term); at >= 0; at = folded.indexOf(term, at + term.length)) {
      found.push([spans[at]?.[0] ?? 0, spans[at + term.length - 1]?.[1] ?? 0]);
    }
  }
  const merged: Snippet["highlights"] = [];
  for (const [start, end] of found.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}
