import { plainWords } from "../entry/retired.js";
import { fold } from "../support/text.js";

export const wordsOf = (text: string): string[] => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];

/** The ways in which some typed words may name a text, strictest first. */
export function namingRules(name: string): ((text: string) => boolean)[] {
  const [plain, words] = [plainWords(name), wordsOf(name)];
  const hasAll = (within: string | string[]): boolean =>
    words.length > 0 && words.every((word) => within.includes(word));
  return [
    (text) => plainWords(text) === plain,
    (text) => hasAll(wordsOf(text)),
    (text) => fold(text).includes(fold(name.trim())),
    // A lone letter or digit is inside too many words to mean one of them.
    (text) => words.every((word) => word.length > 2) && hasAll(fold(text)),
  ];
}
