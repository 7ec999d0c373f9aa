import {
  isOneOf,
  OPEN_STATES,
  type ConversationUpdate,
  type Evidence,
  type Fluent,
  type ItemState,
} from "../../entry/fields/conversation.js";
import {
  IN_FORCE_LISTS,
  ITEM_KINDS,
  LIST_OF,
  type ItemKind,
  type ItemList,
} from "../../entry/items.js";
import { digestOf, retirementsOf, wordsRetired } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { groupBy } from "../../support/lists.js";
import { updateFromDocument } from "./from-document.js";
import { subjectKey } from "./grammar.js";
import { withAncestors, type Step } from "./steps.js";

/** A text, with the entry that stated it. */
export interface Note {
  text: string;
  entry: Entry;
}

export interface Item {
  /** Never shortened, unlike a label. */
  subject: string;
  state: ItemState;
  detail?: string;
  waitingFor?: string;
  /** True when nobody gave its state: it was open when the conversation was closed or parked. */
  swept?: boolean;
  /** The entry that last changed it. */
  entry: Entry;
  /** Each `<entry id>.<position>` where it was stated. A later save names it by these. */
  refs: string[];
}

/** An entry's lists that stay in force, and the two lists that only a conversation has. */
export type NoteList = ItemList | "changes" | "artifacts";

export const NOTE_LISTS: readonly NoteList[] = [...Object.values(LIST_OF), "changes", "artifacts"];

/** The state after some steps. Each map ends with what was mentioned last. */
export interface ReplayState {
  title?: string;
  intent?: string;
  fluent?: Fluent;
  ending?: Note & { status: "parked" | "closed" };
  items: Map<string, Item>;
  evidence: Map<string, Evidence & { entry: Entry }>;
  notes: Record<NoteList, Map<string, Note>>;
  /** Whether a retirement removed an item. */
  droppedRetired?: boolean;
}

export const isOpen = ({ state }: { state: ItemState }): boolean => isOneOf(OPEN_STATES, state);

/** Applies the steps in order, and then the retirements in `history`, which is newest first. */
export function replay(steps: readonly Step[], history: readonly Entry[] = []): ReplayState {
  const notes = Object.fromEntries(NOTE_LISTS.map((list) => [list, new Map()]));
  const state: ReplayState = {
    items: new Map(),
    evidence: new Map(),
    notes: notes as ReplayState["notes"],
  };
  // A whole document replaces all that its writer saw, so nothing before it needs reading.
  const start = steps.findLastIndex(
    ({ update, sawAll }) => sawAll && update.document !== undefined,
  );
  for (const step of steps.slice(Math.max(start, 0))) applyStep(state, step);
  if (history.some((entry) => retirementsOf(entry).length > 0)) dropRetired(state, history);
  return state;
}

/** All that a step says: its update joined with the entry's own lists, or its document parsed. */
export function expandUpdate({ entry, update }: Pick<Step, "entry" | "update">): ExpandedUpdate {
  if (update.document !== undefined) return updateFromDocument(update.id, update.document);
  // Adding to the result of a spread is several times slower, and this runs for every step.
  const expanded: ExpandedUpdate = Object.assign({}, update);
  expanded.next ??= entry.nextInferred ? [] : entry.next;
  for (const { name, inConversations } of IN_FORCE_LISTS) {
    const added = inConversations ? update[name] : undefined;
    expanded[name] = added ? [...entry[name], ...added] : entry[name];
  }
  return expanded;
}

type ExpandedUpdate = ConversationUpdate & Partial<Record<NoteList, string[]>>;

function applyStep(state: ReplayState, step: Step): void {
  const { entry } = step;
  const update = expandUpdate(step);
  const saw = seenBy(step);
  if (step.update.document !== undefined) {
    for (const map of [state.items, state.evidence, ...Object.values(state.notes)]) {
      for (const [name, value] of map) if (saw(value.entry)) map.delete(name);
    }
  }
  if (update.title?.trim()) state.title = update.title;
  else state.title ??= entry.titleInferred ? undefined : entry.title;
  if (update.intent?.trim()) state.intent = update.intent;
  state.fluent = update.fluent ?? state.fluent;
  for (const list of NOTE_LISTS) {
    for (const text of update[list] ?? []) putLast(state.notes[list], text, { text, entry });
  }
  for (const claim of update.evidence ?? [])
    putLast(state.evidence, claim.claim, { ...claim, entry });
  for (const { state: marked, refs } of update.marks ?? []) {
    const named = new Set(refs);
    const item = [...state.items.values()].find((each) => each.refs.some((ref) => named.has(ref)));
    if (!item) continue;
    // The detail described the old state, so it is dropped.
    putLast(state.items, item.subject, { subject: item.subject, state: marked, entry, refs });
    if (item.state === "waiting-user") state.notes.questions.delete(subjectKey(item.subject));
  }
  applyItems(state, update, entry);
  applyStatus(state, update, entry, saw);
}

/** Tells whether a step's writer had seen an entry. */
function seenBy(step: Step): (entry: Entry) => boolean {
  if (step.sawAll) return () => true;
  // Few steps ask, and finding the ancestors of every step would take quadratic time.
  let seen: Set<Entry> | undefined;
  return (entry) => {
    seen ??= new Set(Array.from(withAncestors(step), (each) => each.entry));
    return seen.has(entry);
  };
}

function applyItems({ items }: ReplayState, update: ExpandedUpdate, entry: Entry): void {
  const { status, lead } = update;
  const stated: NonNullable<ExpandedUpdate["items"]> = [
    ...(lead && isOneOf(OPEN_STATES, status ?? "ready")
      ? [{ subject: lead, state: (status ?? "ready") as ItemState }]
      : []),
    ...(update.next ?? []).map((subject) => ({ subject, state: "ready" as const })),
    ...(update.items ?? []),
  ];
  // The list is applied backwards, so that its first item is the latest and leads.
  for (const [position, { subject, state, detail }] of [...stated.entries()].reverse()) {
    const known = items.get(subjectKey(subject));
    const now = state ?? known?.state ?? "ready";
    putLast(items, subject, {
      subject,
      state: now,
      detail: detail ?? (known?.state === now ? known.detail : undefined),
      waitingFor: update.waitingFor ?? known?.waitingFor,
      entry,
      refs: [`${entry.id}.${position}`, ...(known?.refs.slice(-8) ?? [])],
    });
  }
}

function applyStatus(
  state: ReplayState,
  { status, lead }: ExpandedUpdate,
  entry: Entry,
  saw: (entry: Entry) => boolean,
): void {
  const all = (): Item[] => [...state.items.values()];
  if (status === "parked" || status === "closed") {
    state.ending = { status, text: lead?.trim() ? lead : entry.title, entry };
    const to = status === "parked" ? "deferred" : "abandoned";
    for (const item of all()) {
      const ends = isOpen(item) || (status === "closed" && item.state === "deferred");
      if (ends && saw(item.entry)) Object.assign(item, { state: to, swept: true, entry });
    }
  } else if (status) {
    state.ending = undefined;
    const leading =
      all().findLast((item) => item.state === status) ??
      (status === "ready" ? all().findLast((item) => item.state === "deferred") : undefined);
    if (leading) putLast(state.items, leading.subject, { ...leading, state: status, swept: false });
  } else if (state.ending && all().some((item) => isOpen(item) && item.entry === entry)) {
    state.ending = undefined;
  }
}

function putLast<Value>(map: Map<string, Value>, text: string, value: Value): void {
  const name = subjectKey(text);
  map.delete(name);
  if (name !== "") map.set(name, value);
}

/** Removes the items that were retired after they were stated. `history` is newest first. */
function dropRetired(state: ReplayState, history: readonly Entry[]): void {
  const { notes, items } = state;
  const byId = groupBy(history, ({ id }) => id);
  const place = new Map(history.map((entry, at) => [entry, at]));
  // By kind and digest: the position of the newest retirement, and every entry that one names.
  const retired = new Map<string, { at: number; targets: Set<string> }>();
  for (const [at, by] of history.entries()) {
    for (const retirement of retirementsOf(by)) {
      const [target] = byId.get(retirement.entry) ?? [];
      const words = target && wordsRetired(retirement, by, target);
      for (const digest of [retirement.digest, words && digestOf(words)]) {
        const name = `${retirement.kind} ${digest}`;
        if (digest && !retired.has(name)) retired.set(name, { at, targets: new Set() });
        retired.get(name)?.targets.add(retirement.entry);
      }
    }
  }
  const drop = (kind: ItemKind, list: Map<string, unknown>, { text, entry }: Note): void => {
    const found = retired.get(`${kind} ${digestOf(text)}`);
    const isRetired = found && (found.targets.has(entry.id) || found.at < (place.get(entry) ?? -1));
    if (isRetired) state.droppedRetired = list.delete(subjectKey(text));
  };
  for (const kind of ITEM_KINDS) {
    const list = notes[LIST_OF[kind]];
    for (const note of list.values()) drop(kind, list, note);
  }
  for (const { state: standing, subject, entry } of items.values()) {
    if (standing === "waiting-user") drop("question", items, { text: subject, entry });
  }
}
