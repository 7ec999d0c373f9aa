import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { toQuery, type Filters } from "../../log/filters.js";
import { matches, type Log } from "../../log/log.js";
import { inBatches } from "../../log/records.js";
import { shortlist } from "../../log/search/shortlist.js";
import { comparable, parseTerms } from "../../log/search/terms.js";
import { UsageError } from "../../support/errors.js";
import { Marker } from "../../threads/marks.js";
import { snippetOf, type SearchHit, type Snippet } from "./snippet.js";
import { textsOf, withIndexedText } from "./texts.js";

export type { SearchHit };

export interface SearchOptions extends Filters {
  /** Finds any of the words, in any of their forms, and ranks by relevance. */
  any?: boolean;
}

/** The checkpoints that hold every word and phrase, in any field or the response, best first. */
export async function* search(
  repo: Repository,
  words: readonly string[],
  { any, ...filters }: SearchOptions = {},
): AsyncGenerator<SearchHit> {
  const terms = parseTerms(words);
  if (terms.length === 0)
    throw new UsageError("there is nothing to search for", { hint: "give a word" });
  if (any) {
    yield* (await import("./any.js")).searchAny(repo, terms.join(" "), filters);
    return;
  }
  const single = terms.flatMap((term) => term.split(" "));
  const [log, rows] = await withIndexedText(repo, (opened) => shortlist(opened, single));
  const query = toQuery(log, filters);
  const marker = new Marker(log);
  let left = filters.limit ?? Infinity;
  if (left <= 0) return;
  for (const batch of inBatches(await log.narrow(rows, query), Math.min(left, 32))) {
    const entries = (await log.replay(batch)).filter((entry) => matches(entry, query));
    const found = await Promise.all(entries.map((entry) => bestMatch(log, entry, terms)));
    for (const [at, entry] of (await marker.mark(entries)).entries()) {
      const match = found[at];
      if (match) yield { ...entry, match };
      if (match && --left === 0) return;
    }
  }
}

// A mistyped word must not cost a reading of every entry that has its first letters.
const ENOUGH_FOR_NEAREST = 2000;

/** What to offer when a search finds nothing. */
export async function* searchNearest(
  repo: Repository,
  words: readonly string[],
  filters: Filters,
): AsyncGenerator<SearchHit> {
  const { searchAny } = await import("./any.js");
  yield* searchAny(repo, parseTerms(words).join(" "), filters, ENOUGH_FOR_NEAREST);
}

/** Null unless the entry itself holds every term. Of equal matches, the first wins. */
async function bestMatch(log: Log, entry: Entry, terms: string[]): Promise<Snippet | null> {
  const termsIn = (text: string): string[] => {
    const folded = comparable(text);
    return terms.filter((term) => folded.includes(term));
  };
  const all = await textsOf(log, entry, termsIn, terms.length);
  const texts = all.map(([field, text]) => ({ field, text, held: termsIn(text) }));
  if (!terms.every((term) => texts.some(({ held }) => held.includes(term)))) return null;
  const best = texts.reduce((a, b) => (b.held.length > a.held.length ? b : a));
  return snippetOf(best.field, best.text, terms);
}
