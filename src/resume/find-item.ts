import type { Retirement } from "../entry/fields/resume.js";
import { digestOf, handleOf, statedIn, type RetirableKind } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { NegativeAnswer, UsageError, UserError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { fold, oneLine, truncate } from "../support/text.js";
import { scanItems, stillInForce, type Item } from "./in-force.js";
import { itemsOfThread, readThread, recentThreadIds, threadIdsOf } from "./threads.js";

const MOST_ENTRIES = 3000;
const MOST_THREADS = 5;
const NOUNS = { question: "open question", decision: "decision in force" };

/** Finds the items that a user names: in the entry's session and threads, else further afield. */
export async function retirementsFor(
  log: Log,
  entry: Entry,
  kind: RetirableKind,
  names: readonly string[],
): Promise<Retirement[]> {
  const scopes = [[key.session(entry)], [key.branch(entry.git?.branch)], []];
  const pools: Item[][] = [];
  const found: Item[] = [];
  for (const name of names) {
    if (name.trim() === "") {
      throw new UsageError(`an empty text names no ${kind}`, { hint: "give its handle or words" });
    }
    let matches: Item[] = [];
    for (const [at, keys] of scopes.entries()) {
      if (matches.length > 0) break;
      matches = bestMatches((pools[at] ??= await candidates(log, entry, kind, keys)), kind, name);
    }
    found.push(theOnly(matches, kind, name));
  }
  const pointers = await Promise.all(unique(found).map((item) => pointTo(log, kind, item)));
  return pointers.flat();
}

async function candidates(
  log: Log,
  entry: Entry,
  kind: RetirableKind,
  keys: string[],
): Promise<Item[]> {
  const own = threadIdsOf(entry);
  const ids = unique([...own, ...(await recentThreadIds(log, keys)).slice(0, MOST_THREADS)]);
  const [threads, { items }] = await Promise.all([
    Promise.all(ids.map((id) => readThread(log, id))),
    scanItems(log, {
      query: { keys: [...keys, kind === "question" ? key.hasQuestions : key.hasItems] },
      kinds: [kind],
      room: Infinity,
      mostEntries: MOST_ENTRIES,
    }),
  ]);
  const ofThreads = threads.flatMap((thread): Item[] => {
    const awaited = (thread?.items ?? []).filter(({ state }) => state === "waiting-user");
    return [
      ...(thread ? itemsOfThread(thread) : []),
      ...awaited.map((item) => ({
        kind: "question" as const,
        text: item.subject,
        entry: item.entry,
      })),
    ];
  });
  // An amendment cannot retire what its own entry says: it can simply replace that.
  const others = [...items, ...ofThreads].filter((item) => item.entry.id !== entry.id);
  return stillInForce(
    log,
    others.filter((item) => item.kind === kind),
  );
}

const wordsOf = (text: string): string[] => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];

/** The items that fit by the strictest rule that any does. */
function bestMatches(items: Item[], kind: RetirableKind, name: string): Item[] {
  const handle = name
    .trim()
    .replace(/^\[|\]$/g, "")
    .toLowerCase();
  const [digest, words] = [digestOf(name), wordsOf(name)];
  const hasAll = (within: string | string[]): boolean =>
    words.length > 0 && words.every((word) => within.includes(word));
  const rules: ((text: string) => boolean)[] = [
    (text) => handleOf(kind, text) === handle,
    (text) => digestOf(text) === digest,
    (text) => hasAll(wordsOf(text)),
    (text) => fold(text).includes(fold(name.trim())),
    // A lone letter or digit is inside too many words to mean one of them.
    (text) => words.every((word) => word.length > 2) && hasAll(fold(text)),
  ];
  for (const rule of rules) {
    const matches = items.filter(({ text }) => rule(text));
    if (matches.length > 0) return matches;
  }
  return [];
}

function theOnly(matches: Item[], kind: RetirableKind, name: string): Item {
  const [first] = matches;
  if (first && matches.length === 1) return first;
  const quoted = `'${truncate(oneLine(name), 80)}'`;
  if (!first) {
    throw new NegativeAnswer(`no ${NOUNS[kind]} matches ${quoted}, so nothing was saved`, {
      hint: "'git checkpoint resume' lists them with their handles",
    });
  }
  const some = matches
    .slice(0, 5)
    .map(({ text }) => `[${handleOf(kind, text)}] ${truncate(oneLine(text), 60)}`);
  throw new UserError(
    `${quoted} is ambiguous, so nothing was saved: it fits ${matches.length} ${kind}s, ${some.join(", ")}`,
    { hint: "give a handle, or more words" },
  );
}

/** Teammates never get a private entry, so a shareable one with the same words is named as well. */
async function pointTo(log: Log, kind: RetirableKind, item: Item): Promise<Retirement[]> {
  const digest = digestOf(item.text);
  const placeIn = (entry: Entry): number =>
    statedIn(entry, kind).findIndex((text) => digestOf(text) === digest);
  const keys = [key.session(item.entry), key.shareable, key.hasItems];
  const shareable = item.entry.private ? await log.list({ keys, limit: MOST_ENTRIES }) : [];
  const twin = shareable.find((entry) => placeIn(entry) >= 0);
  return [item.entry, ...(twin ? [twin] : [])].map((entry) => {
    // An item of a whole document has no place in the lists, so only its digest finds it.
    const index = placeIn(entry) < 0 ? statedIn(entry, kind).length : placeIn(entry);
    return { kind, entry: entry.id, index, digest };
  });
}
