import { toConversation, type Conversation } from "./state.js";
import { toThread } from "./thread.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { groupBy, unique } from "../../support/lists.js";
import type { Item } from "../in-force.js";

export const MAX_THREAD_ENTRIES = 2000;
const LAST_FEW = 16;

/** A thread as its latest entries leave it. */
export async function readThread(
  log: Log,
  id: string,
  limit = MAX_THREAD_ENTRIES,
  wants: (entry: Entry) => boolean | Promise<boolean> = () => true,
): Promise<Conversation | undefined> {
  const entries = await log.list({ keys: [key.conversation(id)], limit });
  const wanted = await Promise.all(entries.map(async (entry) => wants(entry)));
  const own = entries.filter((_, at) => wanted[at]);
  const thread = toConversation(toThread(id, own));
  // The answer to an awaited question may have been saved outside the thread.
  const awaited = thread?.items.filter(({ state }) => state === "waiting-user") ?? [];
  const answers = await log.list({ anyOf: awaited.map(({ entry }) => key.retires(entry.id)) });
  const branches = new Set(own.map(({ git }) => git?.branch));
  const outside = answers.filter(
    (entry) =>
      !threadIdsOf(entry).includes(id) && (log.isOwn(entry) || branches.has(entry.git?.branch)),
  );
  return outside.length === 0 ? thread : toConversation(toThread(id, [...outside, ...own]));
}

/** Enough of a thread to give its status and lead, which its last few entries mostly settle. */
export async function glanceAtThread(log: Log, id: string): Promise<Conversation | undefined> {
  const thread = await readThread(log, id, LAST_FEW);
  const isUnsettled = thread?.status === "ready" && thread.items[0]?.inferred;
  return isUnsettled && thread.entries.length === LAST_FEW ? readThread(log, id) : thread;
}

export const threadIdsOf = (entry: Entry): string[] =>
  unique(entry.conversations?.map(({ id }) => id) ?? []);

/** The threads that the latest entries with some keys updated, newest first. */
export async function recentThreadIds(log: Log, keys: string[]): Promise<string[]> {
  const anyOf = log.names("conversation").map(key.conversation);
  if (anyOf.length === 0) return [];
  return unique((await log.list({ keys, anyOf, limit: LAST_FEW })).flatMap(threadIdsOf));
}

/** Newest first. */
export function itemsOfThread({ questions, decisions, lessons, context }: Conversation): Item[] {
  const lists = { question: questions, decision: decisions, lesson: lessons, context };
  return Object.entries(lists).flatMap(([kind, notes]) => {
    const groups = [...groupBy(notes, ({ entry }) => entry).values()];
    return groups.reverse().flatMap((group) => group.map((note) => ({ kind, ...note }) as Item));
  });
}

const MAX_DOCUMENTS = 5;

/** The items that are in no entry's lists, since a branch's threads were written as whole documents. */
export async function documentItems(
  log: Log,
  branch: string | null,
  except?: string,
): Promise<Item[]> {
  if (log.records.count(key.hasDocument) === 0) return [];
  const anyOf = unique([key.branch(branch), key.branch(null)]);
  const latest = await log.list({ keys: [key.hasDocument], anyOf, limit: LAST_FEW });
  const ids = unique(latest.flatMap(threadIdsOf)).filter((id) => id !== except);
  const threads = await Promise.all(
    ids.slice(0, MAX_DOCUMENTS).map((id) => readThread(log, id, LAST_FEW)),
  );
  const items = threads.flatMap((thread) => (thread ? itemsOfThread(thread) : []));
  return items.filter(({ entry }) =>
    entry.conversations?.some(({ document }) => document !== undefined),
  );
}
