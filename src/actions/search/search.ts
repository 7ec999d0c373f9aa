import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { toQuery, type Filters } from "../../log/filters.js";
import type { Row } from "../../log/index/row.js";
import { IndexDamaged } from "../../log/index/segment-file.js";
import { matches, openLog, type Log } from "../../log/log.js";
import { inBatches } from "../../log/records.js";
import { shortlist } from "../../log/search/shortlist.js";
import { comparable, parseTerms } from "../../log/search/terms.js";
import { textsIn } from "../../log/searchable.js";
import { UsageError } from "../../support/errors.js";
import { decodeText } from "../../support/text.js";
import { Marker, type Marks } from "../../threads/marks.js";
import { snippetOf, type Snippet } from "./snippet.js";

export type SearchHit = Entry & Marks & { match: Snippet };

/** The checkpoints that hold every word and phrase, in any field or the response, best first. */
export async function* search(
  repo: Repository,
  words: readonly string[],
  filters: Filters = {},
): AsyncGenerator<SearchHit> {
  const terms = parseTerms(words);
  if (terms.length === 0)
    throw new UsageError("there is nothing to search for", { hint: "give a word" });
  const [log, rows] = await rank(repo, terms);
  log.records.reportUnreadable();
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

/** The text is read later than the rest of the index, so damage to it first shows here. */
async function rank(repo: Repository, terms: string[]): Promise<[Log, Row[]]> {
  const words = terms.flatMap((term) => term.split(" "));
  for (let attempt = 0; ; attempt++) {
    // The first failure may only be a writer that merged a segment away.
    const log = await openLog(repo, { text: true, rebuild: attempt > 1 });
    try {
      return [log, await shortlist(log, words)];
    } catch (error) {
      if (!(error instanceof IndexDamaged) || attempt > 2) throw error;
    }
  }
}

/** Null unless the entry itself, as it now reads, holds every term. */
async function bestMatch(log: Log, entry: Entry, terms: string[]): Promise<Snippet | null> {
  const response = entry.responseInfo && (await log.response(entry));
  // Of equal matches the first wins, so words that people wrote come before ids and paths.
  const { id, title, author, git, imported, ...said } = entry;
  const parts = {
    title,
    ...said,
    response: response && decodeText(response),
    imported,
    git,
    author,
    id,
  };
  const texts = textsIn(parts).map(([field, text]) => {
    const folded = comparable(text);
    return { field, text, held: terms.filter((term) => folded.includes(term)) };
  });
  if (!terms.every((term) => texts.some(({ held }) => held.includes(term)))) return null;
  const best = texts.reduce((a, b) => (b.held.length > a.held.length ? b : a));
  return snippetOf(best.field, best.text, terms);
}
