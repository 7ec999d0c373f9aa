import { LIST_OF } from "../../entry/items.js";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { toQuery, type Filters } from "../../log/filters.js";
import { matches, type Log } from "../../log/log.js";
import { relevantRows, type Relevant } from "../../log/search/relevance.js";
import { InForce, itemsOf, placeOfHead, type Item } from "../../threads/in-force.js";
import { Marker } from "../../threads/marks.js";
import { snippetOf, type SearchHit, type Snippet } from "./snippet.js";
import { textsOf, withIndexedText } from "./texts.js";

type WordsFound = Relevant["wordsFound"];

// With this many matching words, a response is the best text to quote.
const ENOUGH_WORDS = 16;

interface Candidate {
  entry: Entry;
  wordsFound: WordsFound;
  /** Its best matching item that is in force here. */
  item?: Item;
}

/** The checkpoints that hold any word of a query. Those with a matching item in force come first. */
export async function* searchAny(
  repo: Repository,
  text: string,
  filters: Filters,
  enough?: number,
): AsyncGenerator<SearchHit> {
  const [log, batches] = await withIndexedText(repo, (opened) =>
    relevantRows(opened, text, enough),
  );
  const query = toQuery(log, filters);
  const marker = new Marker(log);
  const inForce = new InForce(log, await placeOfHead(log));
  let left = filters.limit ?? Infinity;
  if (left <= 0) return;
  for (const batch of batches) {
    const allowed = new Set(
      await log.narrow(
        batch.map(({ row }) => row),
        query,
      ),
    );
    const replayed = await Promise.all(
      batch
        .filter(({ row }) => allowed.has(row))
        .map(async ({ row, wordsFound }) =>
          (await log.replay([row])).map((entry) => ({ entry, wordsFound })),
        ),
    );
    const candidates = replayed.flat().filter(({ entry }) => matches(entry, query));
    for (const candidate of await inForceFirst(inForce, candidates)) {
      const match = await bestMatch(log, candidate);
      if (!match) continue;
      const [entry = candidate.entry] = await marker.mark([candidate.entry]);
      yield { ...entry, match };
      if (--left === 0) return;
    }
  }
}

/** Keeps the order of relevance among what is in force, among the rest, and among what is retired. */
async function inForceFirst(inForce: InForce, candidates: Candidate[]): Promise<Candidate[]> {
  const matching = candidates.map(({ entry, wordsFound }) =>
    itemsOf(entry)
      .map((item) => ({ item, count: wordsFound(item.text).length }))
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count)
      .map(({ item }) => item),
  );
  const judged = await inForce.judge(matching.flat());
  let at = 0;
  const tiered = await Promise.all(
    candidates.map(async (candidate, position) => {
      const own = judged.slice(at, (at += matching[position]?.length ?? 0));
      const item = own.find(({ retiredBy }) => !retiredBy);
      if (item && (await inForce.reach.has(item.entry))) return { tier: 0, ...candidate, item };
      return { tier: own.length > 0 && !item ? 2 : 1, ...candidate };
    }),
  );
  inForce.reach.finish();
  return tiered.sort((a, b) => a.tier - b.tier);
}

/** Null when a correction has removed the words that the index found. */
async function bestMatch(
  log: Log,
  { entry, wordsFound, item }: Candidate,
): Promise<Snippet | null> {
  const texts = item
    ? [[LIST_OF[item.kind], item.text] as const]
    : await textsOf(log, entry, wordsFound, ENOUGH_WORDS);
  const rated = texts.map(([field, text]) => ({ field, text, words: wordsFound(text) }));
  const best = rated.reduce((a, b) => (b.words.length > a.words.length ? b : a));
  return best.words.length > 0 ? snippetOf(best.field, best.text, best.words) : null;
}
