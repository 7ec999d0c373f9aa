import { STATUSES } from "../../entry/fields/conversation.js";
import type { ConversationStatus, Evidence, Fluent } from "../../entry/fields/conversation.js";
import { retirementsOf } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { parseTimestamp } from "../../support/time.js";
import { fieldOf, firstResumeLine, isTimestamp, parseDocument } from "./document.js";

import { NOTE_LISTS, replay, type Note, type NoteList } from "./replay.js";

import { parseLead } from "./sections.js";
import { standing, type Clean, type Standing } from "./standing.js";
import { lineage, toThread, updates, type Step, type Thread } from "./thread.js";

export type { Note } from "./replay.js";
export type { ConversationItem, Standing } from "./standing.js";

/** A thread as its checkpoints add up. Its lists are oldest first. */
export interface Conversation extends Standing, Record<NoteList, Note[]> {
  id: string;
  title: string;
  mode: "standalone" | "fluent-linked";
  updatedAt: string;
  /** What a save gives as its `base`. */
  base: string;
  intent?: string;
  fluent?: Fluent;
  /** Each with the entry that recorded it, and so the HEAD at the time. */
  evidence: (Evidence & { entry: Entry })[];
  /** Empty, unless writers advanced it without seeing each other: then where each left it. */
  sides: Standing[];
  /** Its checkpoints, oldest first. */
  entries: Entry[];
}

/** The entries that update any of some threads, and those that retire something since. */
export async function entriesOf(log: Log, ids: readonly string[]): Promise<Entry[]> {
  const anyOf = ids.map(key.conversation);
  let start = Infinity;
  for (const row of log.records.rows({ anyOf })) start = Math.min(start, row.created);
  if (start === Infinity) return [];
  // An amendment may have added an older entry to a thread.
  const [amended] = log.records.rows({ keys: [key.kind("amendment")], anyOf });
  const since = amended ? undefined : new Date(start);
  const found = await log.list({ anyOf: [...anyOf, key.hasRetires], since });
  const members = new Set(found.filter((entry) => ids.some((id) => updates(entry, id))));
  // A teammate's retirement from outside a thread counts only on a branch that the thread is on.
  const branches = new Set([...members].map(({ git }) => git?.branch));
  return found.filter(
    (entry) => members.has(entry) || log.isOwn(entry) || branches.has(entry.git?.branch),
  );
}

/** A thread, with the user's private entries and teammates' pulled ones. */
export async function readConversation(log: Log, id: string): Promise<Conversation | undefined> {
  return toConversation(toThread(id, await entriesOf(log, [id])));
}

/** Every thread, in the order of the index. */
export async function listConversations(log: Log): Promise<Conversation[]> {
  const threads = threadsIn(await entriesOf(log, log.names("conversation")));
  return threads.flatMap((thread) => toConversation(thread) ?? []).sort(indexOrder);
}

export function threadsIn(entries: readonly Entry[]): Thread[] {
  const idsOf = ({ conversations = [] }: Entry): string[] => conversations.map(({ id }) => id);
  const byId = new Map(entries.flatMap(idsOf).map((id) => [id, [] as Entry[]]));
  for (const entry of entries) {
    const concerned = retirementsOf(entry).length > 0 ? byId.keys() : new Set(idsOf(entry));
    for (const id of concerned) byId.get(id)?.push(entry);
  }
  return Array.from(byId, ([id, its]) => toThread(id, its)).filter(({ steps }) => steps.length > 0);
}

type Sortable = Record<"id" | "status" | "updatedAt", string>;

export function indexOrder(a: Sortable, b: Sortable): number {
  return byStatusThenRecency(a, b) || (a.id < b.id ? -1 : 1);
}

export function byStatusThenRecency(a: Sortable, b: Sortable): number {
  const rank = ({ status }: Sortable): number => STATUSES.indexOf(status as ConversationStatus);
  const time = ({ updatedAt }: Sortable): number => parseTimestamp(updatedAt)?.getTime() ?? 0;
  return rank(a) - rank(b) || time(b) - time(a);
}

export function baseOf({ heads }: Thread): string {
  return heads.map(({ entry }) => entry.id).join(",") || "absent";
}

/** With `clean`, labels and leads are made anew from cleaned text, as a generated file needs. */
export function toConversation(thread: Thread, clean?: Clean): Conversation | undefined {
  const { id, steps, heads, history } = thread;
  const last = steps.at(-1);
  if (!last) return undefined;
  const state = replay(steps, history);
  const lists = NOTE_LISTS.map((list) => [list, [...state.notes[list].values()]]);
  const { draftIds = [], workItemIds = [] } = state.fluent ?? {};
  const isLinked = [...draftIds, ...workItemIds].some((each) => /\w/.test(each));
  const sideOf = (head: Step): Standing => {
    const own = lineage(head);
    const followed = steps.filter((step) => own.has(step));
    return standing(replay(followed, history), head.entry, clean);
  };
  const now = standing(state, last.entry, clean);
  return {
    id,
    title: state.title ?? id,
    mode: isLinked ? "fluent-linked" : "standalone",
    updatedAt: savedAt(last.entry),
    base: baseOf(thread),
    intent: state.intent,
    fluent: isLinked ? state.fluent : undefined,
    ...now,
    ...(heads.length === 1 && !clean && !state.pruned && asWritten(last, now.status)),
    ...(Object.fromEntries(lists) as Record<NoteList, Note[]>),
    evidence: [...state.evidence.values()],
    sides: heads.length > 1 ? heads.slice(-MAX_SIDES).map(sideOf) : [],
    entries: steps.map(({ entry }) => entry),
  };
}

// Each side costs a replay, and pulled entries could claim thousands.
const MAX_SIDES = 20;

/** When an entry last changed, in its author's own offset and the format's spelling. */
export function savedAt({ amendedAt, createdAt }: Pick<Entry, "amendedAt" | "createdAt">): string {
  return formatTimestamp(amendedAt ?? createdAt);
}

export function formatTimestamp(time: string): string {
  if (/^[\d-]{10}T([01]\d|2[0-3]):\d\d:\d\d[+-]\d\d:\d\d$/.test(time)) return time;
  const utc = parseTimestamp(time)?.toISOString() ?? "";
  // An offset can carry a time out of the four-digit years.
  return `${/^\d{4}-/.test(utc) ? utc.slice(0, 19) : "1970-01-01T00:00:00"}+00:00`;
}

/** A whole document keeps its own lead and time for as long as it is the last word. */
function asWritten({ update }: Step, status: ConversationStatus): Partial<Conversation> {
  if (update.document === undefined) return {};
  const document = parseDocument(update.document);
  const [lead, updatedAt] = [firstResumeLine(document), fieldOf(document, "updated_at")];
  return {
    ...(parseLead(lead)?.status === status && { lead }),
    ...(isTimestamp(updatedAt) && { updatedAt }),
  };
}
