import { distance } from "fastest-levenshtein";

/** The known word that a mistyped one most likely stands for. */
export function closestWord(typed: string, known: readonly string[]): string | undefined {
  const word = typed.toLowerCase();
  const ranked = known
    .map((candidate) => ({ candidate, edits: distance(word, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  const close = ranked.find(({ edits }) => edits <= Math.max(2, word.length / 4));
  const sharesStart = (other: string): boolean => other.startsWith(word) || word.startsWith(other);
  return close?.candidate ?? (word.length > 2 ? known.find(sharesStart) : undefined);
}
