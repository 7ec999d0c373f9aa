import type { Retirement } from "../entry/fields/resume.js";
import type { ItemKind } from "../entry/items.js";
import { digestOf, handleOf, statedIn } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { NegativeAnswer, UsageError, UserError } from "../support/errors.js";
import { unique, uniqueBy } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { oneLine, truncate } from "../support/text.js";
import { itemsOfConversation, readRecent, recentConversationIds } from "./conversations/read.js";
import { conversationIdsOf } from "./conversations/steps.js";
import { identityOf, InForce, itemsOf, type Item } from "./in-force.js";
import { namingRules } from "./named.js";
import { placeOfEntry } from "./place.js";
import type { Retirements } from "./retire.js";

const MAX_CONVERSATIONS = 5;
const NOUNS = { question: "open question", decision: "decision in force", item: "item in force" };

type Wanted = keyof typeof NOUNS;

/** Finds the items that a user names: among those in force where the entry is saved, else anywhere. */
export async function retirementsFor(
  log: Log,
  entry: Entry,
  names: Retirements,
): Promise<Retirement[]> {
  const place = await placeOfEntry(log, entry);
  const inForce = new InForce(log, { ...place, conversation: conversationIdsOf(entry)[0] });
  const statedAs = memoised((wanted: Wanted) => statements(log, entry, wanted));
  const asked = [
    ...(names.resolve ?? []).map((name) => ["question", name] as const),
    ...(names.supersede ?? []).map((name) => ["decision", name] as const),
    ...(names.retire ?? []).map((name) => ["item", name] as const),
  ];
  const found: Item[][] = [];
  for (const [wanted, name] of asked) {
    if (name.trim() === "") {
      throw new UsageError(`an empty text names no ${wanted}`, {
        hint: "give its handle or words",
      });
    }
    found.push(theOnly(await bestMatches(inForce, await statedAs(wanted), name), wanted, name));
  }
  const pointers = await Promise.all(unique(found.flat()).map((item) => pointTo(inForce, item)));
  inForce.reach.finish();
  return pointers;
}

/** Every statement of a kind of item, retired or not. */
async function statements(log: Log, entry: Entry, wanted: Wanted): Promise<Item[]> {
  const recent = await Promise.all(
    [[key.branch(entry.git?.branch)], []].map((keys) => recentConversationIds(log, keys)),
  );
  const ids = unique([
    ...conversationIdsOf(entry),
    ...recent.flatMap((each) => each.slice(0, MAX_CONVERSATIONS)),
  ]);
  const [conversations, entries] = await Promise.all([
    Promise.all(ids.map((id) => readRecent(log, id))),
    log.list({ keys: [wanted === "item" ? key.hasItems : key.has(wanted)] }),
  ]);
  const ofConversations = conversations.flatMap((conversation): Item[] => {
    if (!conversation) return [];
    const awaited = conversation.items
      .filter(({ state }) => state === "waiting-user")
      .map(({ subject, entry }): Item => ({ kind: "question", text: subject, entry }));
    return [...itemsOfConversation(conversation), ...awaited];
  });
  // An amendment cannot retire what its own entry says: it can simply replace that.
  const all = [...entries.flatMap(itemsOf), ...ofConversations].filter(
    (item) => item.entry.id !== entry.id && (wanted === "item" || item.kind === wanted),
  );
  return uniqueBy(all, (item) => `${item.entry.id} ${identityOf(item)}`);
}

/** Tries each matching rule, strictest first. What is in force here comes before any other branch's. */
async function bestMatches(inForce: InForce, items: Item[], name: string): Promise<Item[]> {
  const handle = name
    .trim()
    .replace(/^\[|\]$/g, "")
    .toLowerCase();
  const rules: ((text: string, kind: ItemKind) => boolean)[] = [
    (text, kind) => handle.length === 7 && handleOf(kind, text) === handle,
    ...namingRules(name),
  ];
  let elsewhere: Item[] | undefined;
  for (const rule of rules) {
    const judged = await inForce.judge(items.filter(({ text, kind }) => rule(text, kind)));
    const live = judged.filter(({ retiredBy }) => !retiredBy);
    const reaches = await Promise.all(live.map(({ entry }) => inForce.reach.has(entry)));
    if (reaches.includes(true)) return live.filter((_, at) => reaches[at]);
    const open = live.filter(({ retiredElsewhereBy }) => !retiredElsewhereBy);
    if (open.length > 0) elsewhere ??= open;
  }
  return elsewhere ?? [];
}

/** Every statement of the one item that was meant. */
function theOnly(matches: Item[], wanted: Wanted, name: string): Item[] {
  const distinct = uniqueBy(matches, identityOf);
  if (distinct.length === 1) return matches;
  const quoted = `'${truncate(oneLine(name), 80)}'`;
  if (distinct.length === 0) {
    throw new NegativeAnswer(`no ${NOUNS[wanted]} matches ${quoted}, so nothing was saved`, {
      hint: "'git checkpoint decisions' lists them with their handles",
    });
  }
  const some = distinct
    .slice(0, 5)
    .map(({ kind, text }) => `[${handleOf(kind, text)}] ${truncate(oneLine(text), 60)}`);
  throw new UserError(
    `${quoted} is ambiguous, so nothing was saved: it fits ${distinct.length} ${wanted}s, ${some.join(", ")}`,
    { hint: "give a handle, or more words" },
  );
}

async function pointTo({ log, reach }: InForce, { kind, text, entry }: Item): Promise<Retirement> {
  const digest = digestOf(text);
  const stated = statedIn(entry, kind);
  const at = stated.findIndex((each) => digestOf(each) === digest);
  const everywhere = log.isOwn(entry) && !(await reach.has(entry));
  // An item of a whole document has no place in the lists, so only its digest finds it.
  return { kind, entry: entry.id, index: at < 0 ? stated.length : at, digest, everywhere };
}
