import { isOneOf, OPEN_STATES, STATUSES } from "../entry/fields/conversation.js";
import type { ConversationStatus, Evidence, Fluent } from "../entry/fields/conversation.js";
import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { parseTimestamp } from "../support/time.js";
import { fieldOf, firstResumeLine, isTimestamp, parseDocument } from "./document.js";
import { endingLead, labeller, leadOpening } from "./labels.js";
import { isOpen, NOTE_LISTS, replay } from "./replay.js";
import type { IsRetired, Item, Note, NoteList, Replayed } from "./replay.js";
import { parseLead } from "./sections.js";
import { lineage, toThread, type Step, type Thread } from "./thread.js";

export type { IsRetired, Note } from "./replay.js";

export interface ConversationItem extends Item {
  /** The subject as the format allows it: short, unique and free of colons. */
  label: string;
  /** True for an item that nobody stated, made because the status needs one. */
  inferred?: boolean;
}

/** Where a thread stands. */
export interface Standing {
  status: ConversationStatus;
  /** The first Resume line. */
  lead: string;
  /** Whole: the next step, exact question, event, trigger or outcome that the lead names. */
  leadText: string;
  /** Open items, most urgent first, then deferred ones, then finished ones. */
  items: ConversationItem[];
  latest: Entry;
}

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

export interface ReadOptions {
  isRetired?: IsRetired;
}

/** The entries that update any of some threads, newest first. */
export function entriesOf(log: Log, ids: readonly string[]): Promise<Entry[]> {
  return log.list({ anyOf: ids.map(key.conversation) });
}

/** A thread, with the user's private entries and teammates' pulled ones. */
export async function readConversation(
  log: Log,
  id: string,
  options: ReadOptions = {},
): Promise<Conversation | undefined> {
  return toConversation(toThread(id, await entriesOf(log, [id])), options);
}

/** Every thread, in the order of the index. */
export async function listConversations(log: Log, options?: ReadOptions): Promise<Conversation[]> {
  const threads = threadsIn(await entriesOf(log, log.names("conversation")));
  return threads.flatMap((thread) => toConversation(thread, options) ?? []).sort(indexOrder);
}

export function threadsIn(entries: readonly Entry[]): Thread[] {
  const byId = new Map<string, Entry[]>();
  for (const entry of entries) {
    for (const id of new Set(entry.conversations?.map((update) => update.id))) {
      if (!byId.get(id)?.push(entry)) byId.set(id, [entry]);
    }
  }
  return Array.from(byId, ([id, its]) => toThread(id, its));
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

export function toConversation(
  thread: Thread,
  { isRetired }: ReadOptions = {},
): Conversation | undefined {
  const { id, steps, heads } = thread;
  const last = steps.at(-1);
  if (!last) return undefined;
  const state = replay(steps, isRetired);
  const lists = NOTE_LISTS.map((list) => [list, [...state.notes[list].values()]]);
  const linked = state.fluent?.draftIds?.concat(state.fluent.workItemIds ?? []);
  const isLinked = (linked ?? state.fluent?.workItemIds ?? []).some((each) => /\w/.test(each));
  const sideOf = (head: Step): Standing => {
    const own = lineage(head);
    const followed = steps.filter((step) => own.has(step));
    return standing(replay(followed, isRetired), head.entry);
  };
  const now = standing(state, last.entry);
  return {
    id,
    title: state.title ?? id,
    mode: isLinked ? "fluent-linked" : "standalone",
    updatedAt: savedAt(last.entry),
    base: baseOf(thread),
    intent: state.intent,
    fluent: isLinked ? state.fluent : undefined,
    ...now,
    ...(heads.length === 1 && asWritten(last, now.status)),
    ...(Object.fromEntries(lists) as Record<NoteList, Note[]>),
    evidence: [...state.evidence.values()],
    sides: heads.length > 1 ? heads.slice(-MOST_SIDES).map(sideOf) : [],
    entries: steps.map(({ entry }) => entry),
  };
}

// Each side costs a replay, and pulled entries could claim thousands.
const MOST_SIDES = 20;

/** When an entry last changed, in its author's own offset and the format's spelling. */
export function savedAt({ amendedAt, createdAt }: Pick<Entry, "amendedAt" | "createdAt">): string {
  return formatTimestamp(amendedAt ?? createdAt);
}

export function formatTimestamp(time: string): string {
  if (/^[\d-]{10}T([01]\d|2[0-3]):\d\d:\d\d[+-]\d\d:\d\d$/.test(time)) return time;
  return `${(parseTimestamp(time) ?? new Date(0)).toISOString().slice(0, 19)}+00:00`;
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

export function standing({ items, ending }: Replayed, latest: Entry): Standing {
  const rank = (item: Item): number => (isOpen(item) ? 0 : item.state === "deferred" ? 1 : 2);
  const ordered: Omit<ConversationItem, "label">[] = [...items.values()].reverse();
  ordered.sort((a, b) => rank(a) - rank(b));
  const top = ordered[0]?.state;
  const parked = ending && (ending.status === "parked" || top === "deferred");
  const resting = ending ? (parked ? "parked" : "closed") : "ready";
  const status = isOneOf(OPEN_STATES, top) ? top : resting;
  const needed = status === "parked" ? "deferred" : status === "closed" ? (top ?? "done") : status;
  if (top !== needed) {
    const subject = ending?.text.trim() ? ending.text : "Decide the next step";
    ordered.unshift({ subject, state: needed, entry: latest, refs: [], inferred: true });
  }
  const opening = leadOpening(status, ordered[0]?.waitingFor);
  const labelOf = labeller();
  const labelled = ordered.map((item, at) => ({
    ...item,
    label: labelOf(item.subject, at === 0 ? opening : ""),
  }));
  const { label, subject } = labelled[0] as ConversationItem;
  const ended = isOneOf(OPEN_STATES, status) ? undefined : ending;
  return {
    status,
    lead: ended ? endingLead(status, ended.text) : `${opening}: ${label}`,
    leadText: ended?.text ?? subject,
    items: labelled,
    latest,
  };
}
