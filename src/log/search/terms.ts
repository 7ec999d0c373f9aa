import { fold, singleSpaced } from "../../support/text.js";

/** Text as it is compared: folded, with each run of white space as one space. */
export function comparable(text: string): string {
  return singleSpaced(fold(text));
}

/**
 * The words and phrases of a query, ready to compare. An argument with spaces in it was quoted in
 * the shell, so it is a phrase, unless it marks its own phrases with double quotes.
 */
export function parseTerms(words: readonly string[]): string[] {
  const terms = words.flatMap((word) => {
    if (!/^[^"“]*["“].*["”]/s.test(word)) return [word];
    // A phrase stops at another opening mark, or each unclosed one would scan to the end.
    const parts = word.matchAll(/["“]([^"“”]*)["”]|(\S+)/g);
    return Array.from(parts, ([, phrase, single]) => phrase ?? single ?? "");
  });
  return [...new Set(terms.map((term) => comparable(term).trim()))].filter(Boolean);
}

// A word in the title says more than one in another field, and that more than one in a response.
const WEIGHTS = [9, 4, 1];

/** How well a title, the other fields and a response hold some words. 0 when one is missing. */
export function score(parts: readonly string[], words: readonly string[]): number {
  let total = 0;
  for (const word of words) {
    const earned = parts.reduce((sum, part, at) => sum + (WEIGHTS[at] ?? 0) * fit(part, word), 0);
    if (earned === 0) return 0;
    total += earned;
  }
  return total;
}

export const IN_WORD = /[a-z0-9\u00c0-\u052f]/;

/** 2 for a whole word, 1.5 for the start of one, 1 for any other part, and 0 for none. */
function fit(text: string, word: string): number {
  let best = 0;
  for (
    let at = text.indexOf(word);
    at >= 0 && best < 2;
    at = text.indexOf(word, at + word.length)
  ) {
    const starts = !IN_WORD.test(text.charAt(at - 1));
    const ends = !IN_WORD.test(text.charAt(at + word.length));
    best = Math.max(best, starts ? (ends ? 2 : 1.5) : 1);
  }
  return best;
}
