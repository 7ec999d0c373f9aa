import { ITEM_KINDS, LIST_OF } from "../../entry/items.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log, Query } from "../../log/log.js";
import { groupBy, unique } from "../../support/lists.js";
import type { Item } from "../in-force.js";
import { toConversation, type Conversation } from "./state.js";
import { conversationIdsOf, isUpdateOf, toGraph } from "./steps.js";

export const MAX_CONVERSATION_ENTRIES = 2000;
const RECENT_ENTRIES = 16;
const MIN_CACHED_ENTRIES = 64;
const MAX_DOCUMENTS = 5;

/** The entries that update these conversations, and the later ones that retire an item. */
export async function entriesOf(log: Log, ids: readonly string[]): Promise<Entry[]> {
  const anyOf = ids.map(key.conversation);
  if (!anyOf.some((name) => log.records.count(name) > 0)) return [];
  const since = log.hasRetirements ? startOf(log, anyOf) : undefined;
  const found = await listOf(log, ids, { anyOf: [...anyOf, key.hasRetires], since });
  if (!log.hasRetirements) return found;
  const members = new Set(found.filter((entry) => ids.some((id) => isUpdateOf(entry, id))));
  const counts = countsFromOutside(log, [...members]);
  return found.filter((entry) => members.has(entry) || counts(entry));
}

/** A time before which no entry of some conversations was made, if one is known. */
function startOf({ records }: Log, anyOf: string[]): Date | undefined {
  // An amendment may have added an older entry to a conversation.
  const [amended] = records.rows({ keys: [key.kind("amendment")], anyOf });
  if (amended) return undefined;
  let start = Infinity;
  for (const row of records.rows({ anyOf })) start = Math.min(start, row.created);
  return new Date(start);
}

/** Lists some conversations' entries. One long conversation has a cache, and any others share one. */
function listOf(log: Log, ids: readonly string[], query: Query): Promise<Entry[]> {
  const stored = ids.reduce((sum, id) => sum + log.records.count(key.conversation(id)), 0);
  if (Math.min(stored, query.limit ?? Infinity) < MIN_CACHED_ENTRIES) return log.list(query);
  return log.listCached(ids.length === 1 ? `conversation ${ids[0]}` : "conversations", query);
}

/** A teammate's retirement from outside counts only on one of the conversation's branches. */
function countsFromOutside(log: Log, members: readonly Entry[]): (entry: Entry) => boolean {
  const branches = new Set(members.map(({ git }) => git?.branch));
  return (entry) => log.isOwn(entry) || branches.has(entry.git?.branch);
}

/** A conversation replayed from only its latest entries, which bounds the cost for `resume`. */
export async function readRecent(
  log: Log,
  id: string,
  limit = MAX_CONVERSATION_ENTRIES,
  wants: (entry: Entry) => boolean | Promise<boolean> = () => true,
): Promise<Conversation | undefined> {
  const entries = await listOf(log, [id], { keys: [key.conversation(id)], limit });
  const wanted = await Promise.all(entries.map(async (entry) => wants(entry)));
  const own = entries.filter((_, at) => wanted[at]);
  const conversation = toConversation(toGraph(id, own));
  // The answer to an awaited question may have been saved outside the conversation.
  const awaited = conversation?.items.filter(({ state }) => state === "waiting-user") ?? [];
  const answers = await log.list({ anyOf: awaited.map(({ entry }) => key.retires(entry.id)) });
  const counts = countsFromOutside(log, own);
  const outside = answers.filter((entry) => !isUpdateOf(entry, id) && counts(entry));
  return outside.length === 0 ? conversation : toConversation(toGraph(id, [...outside, ...own]));
}

/** Reads enough to give the status and lead. The last few entries usually settle both. */
export async function readStatus(log: Log, id: string): Promise<Conversation | undefined> {
  const conversation = await readRecent(log, id, RECENT_ENTRIES);
  const isUnsettled = conversation?.status === "ready" && conversation.items[0]?.inferred;
  return isUnsettled && conversation.entries.length === RECENT_ENTRIES
    ? readRecent(log, id)
    : conversation;
}

/** The conversations that the latest entries with these keys updated, newest first. */
export async function recentConversationIds(log: Log, keys: string[]): Promise<string[]> {
  const anyOf = log.names("conversation").map(key.conversation);
  if (anyOf.length === 0) return [];
  const latest = await log.list({ keys, anyOf, limit: RECENT_ENTRIES });
  return unique(latest.flatMap(conversationIdsOf));
}

/** Its questions, decisions, lessons and context, the newest entry's first in each kind. */
export function itemsOfConversation(conversation: Conversation): Item[] {
  return ITEM_KINDS.flatMap((kind) => {
    const byEntry = groupBy(conversation[LIST_OF[kind]], ({ entry }) => entry);
    const notes = [...byEntry.values()].reverse().flat();
    return notes.map((note) => ({ kind, ...note }));
  });
}

/** The items of a branch's published and imported documents. No entry's own lists hold them. */
export async function documentItems(
  log: Log,
  branch: string | null,
  except?: string,
): Promise<Item[]> {
  if (log.records.count(key.hasDocument) === 0) return [];
  const anyOf = unique([key.branch(branch), key.branch(null)]);
  const latest = await log.list({ keys: [key.hasDocument], anyOf, limit: RECENT_ENTRIES });
  const ids = unique(latest.flatMap(conversationIdsOf)).filter((id) => id !== except);
  const reading = ids.slice(0, MAX_DOCUMENTS).map((id) => readRecent(log, id, RECENT_ENTRIES));
  const items = (await Promise.all(reading)).flatMap((each) =>
    each ? itemsOfConversation(each) : [],
  );
  return items.filter(({ entry }) =>
    entry.conversations?.some(({ document }) => document !== undefined),
  );
}
