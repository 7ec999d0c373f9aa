import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { chunksOf, unique } from "../../support/lists.js";
import { fold } from "../../support/text.js";
import { newestFirst, type Row } from "../index/row.js";
import type { Log } from "../log.js";
import { scan } from "./shortlist.js";

// These make up a question, and say nothing of its subject.
const FILLER = new Set(
  `a about all an and any are as at be been but by can could did do does for from had has have how i
  if in into is it its me my not of on or our s should so t that the their them then there these
  they this to us was we were what when where which who why will with would you your`.split(/\s+/),
);

// Chinese and Japanese put no spaces between words, so they are compared two characters at a time.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー";
const WORDS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");

function* wordsIn(folded: string): Generator<string> {
  for (const [word, unspaced] of folded.matchAll(WORDS)) {
    const characters = unspaced ? [...unspaced] : [];
    if (characters.length < 2) yield word;
    for (let at = 1; at < characters.length; at++) yield `${characters[at - 1]}${characters[at]}`;
  }
}

/** Porter's rules give "try" and "tries" different stems, unless the last letter is evened out. */
const stemOf = (word: string): string => stemmer(word).replace(/(?<=..)y$/, "i");

const NEEDLE_LENGTH = 4;
const MIN_FUZZY_LENGTH = 6;
const BATCH = 1000;
const FIELDS = { title: 3, fields: 2, response: 1 };

/** Stemming turns "try" and "tries" into "tri", so a stem's last vowel may be in neither. */
function needleOf(word: string, length = NEEDLE_LENGTH): string {
  const stem = stemOf(word);
  const start = stem.slice(0, length);
  const isChanged =
    start === stem && stem.length > 2 && (/[ie]$/.test(stem) || !word.startsWith(stem));
  return isChanged ? start.slice(0, -1) : start;
}

export interface Relevant {
  row: Row;
  /** The words of a text that matched the query, folded. */
  wordsFound: (text: string) => string[];
}

/**
 * The entries that hold any word of a query, in any of its forms, most relevant first. The index
 * finds those with the start of a word, and MiniSearch ranks them a batch at a time. `enough`
 * keeps it to about so many of the newest for each word.
 */
export async function relevantRows(
  log: Log,
  query: string,
  enough?: number,
): Promise<Iterable<Relevant[]>> {
  const all = unique(wordsIn(fold(query)));
  const telling = all.filter((word) => !FILLER.has(word));
  const words = telling.length > 0 ? telling : all;
  const needles = unique(words.map((word) => needleOf(word)));
  const candidatesIn = (folded: string): string[] => {
    const found = new Set<string>();
    if (!needles.some((needle) => folded.includes(needle))) return [];
    for (const word of wordsIn(folded))
      if (needles.some((needle) => word.startsWith(needle))) found.add(word);
    return [...found];
  };
  // A long response may have too many words with a needle to keep, so the likeliest are named too.
  const sought = unique([...needles, ...words, ...words.map((word) => needleOf(word, Infinity))]);
  const groups = needles.map((needle) => [needle]);
  const scanned = await scan(log, groups, sought, (parts) => parts.map(candidatesIn), enough);
  const rated = withRarity(
    scanned.map(({ row, value }) => ({ row, parts: value })),
    words,
  );

  return (function* batches(): Generator<Relevant[]> {
    for (const batch of chunksOf(rated, BATCH)) {
      const index = new MiniSearch({
        fields: Object.keys(FIELDS),
        tokenize: (text) => text.split(" "),
        processTerm: (word) => word && stemOf(word),
      });
      index.addAll(
        batch.map(({ parts }, id) => {
          const [title, fields, response] = parts.map((part) => part.join(" "));
          return { id, title, fields, response };
        }),
      );
      const results = index.search(words.join(" "), {
        boost: FIELDS,
        // The documents hold only the words that may match, so their lengths mean nothing.
        bm25: { k: 1.2, b: 0, d: 0.5 },
        prefix: (stem) => stem.length >= NEEDLE_LENGTH,
        fuzzy: (stem) => (stem.length >= MIN_FUZZY_LENGTH ? 1 : false),
      });
      // The batches are in order of promise, so none after an empty one is worth reading.
      if (results.length === 0) return;
      yield results
        .map(({ id, score, terms }) => ({ row: batch[id as number]?.row as Row, score, terms }))
        .sort((a, b) => b.score - a.score || newestFirst(a.row, b.row))
        .map(({ row, terms }) => ({
          row,
          wordsFound(text) {
            const folded = fold(text);
            // Stemming is slow, and it keeps the letters of a stem but for the last.
            if (!terms.some((stem) => folded.includes(stem.slice(0, -1)))) return [];
            return candidatesIn(folded).filter((word) => terms.includes(stemOf(word)));
          },
        }));
    }
  })();
}

/** Orders candidates by the rarity of the words that they hold, which decides their batch. */
function withRarity<Candidate extends { row: Row; parts: string[][] }>(
  candidates: Candidate[],
  words: readonly string[],
): Candidate[] {
  if (candidates.length <= BATCH) return candidates;
  const stems = unique(words.map((word) => stemOf(word)));
  const held = candidates.map(({ parts }) => {
    const own = unique(parts.flat()).map((word) => stemOf(word));
    return stems.map((stem) => own.some((each) => each.startsWith(stem)));
  });
  const weights = stems.map((_, at) =>
    Math.log(1 + held.length / (1 + held.filter((has) => has[at]).length)),
  );
  const promise = held.map((has) =>
    weights.reduce((sum, weight, at) => sum + (has[at] ? weight : 0), 0),
  );
  return candidates
    .map((candidate, at) => ({ candidate, promise: promise[at] ?? 0 }))
    .sort((a, b) => b.promise - a.promise || newestFirst(a.candidate.row, b.candidate.row))
    .map(({ candidate }) => candidate);
}
