import { isOneOf, OPEN_STATES } from "../../entry/fields/conversation.js";
import type { ConversationUpdate, Evidence } from "../../entry/fields/conversation.js";
import type { Fluent, ItemState } from "../../entry/fields/conversation.js";
import { retirementsOf } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { dropRetired } from "./drop-retired.js";

import { updateFromDocument } from "./read-document.js";
import { subjectKey } from "./sections.js";
import { lineage, type Step } from "./thread.js";

/** Something that a checkpoint said. */
export interface Note {
  text: string;
  entry: Entry;
}

export interface Item {
  /** Whole, as it was given. */
  subject: string;
  state: ItemState;
  detail?: string;
  waitingFor?: string;
  /** True when nobody gave its state: it was open when the thread was closed or parked. */
  swept?: boolean;
  /** The checkpoint that last changed it. */
  entry: Entry;
  /** The places where it was stated, which is how a later save names it. */
  refs: string[];
}

export const NOTE_LISTS = [
  "decisions",
  "changes",
  "questions",
  "lessons",
  "context",
  "artifacts",
] as const;

export type NoteList = (typeof NOTE_LISTS)[number];

/** A thread part of the way through its steps. Each map has its latest mention last. */
export interface Replayed {
  title?: string;
  intent?: string;
  fluent?: Fluent;
  ending?: Note & { status: "parked" | "closed" };
  items: Map<string, Item>;
  evidence: Map<string, Evidence & { entry: Entry }>;
  notes: Record<NoteList, Map<string, Note>>;
  /** Whether a retirement took anything out. */
  pruned?: boolean;
}

export const isOpen = ({ state }: { state: ItemState }): boolean => isOneOf(OPEN_STATES, state);

/** `history` is the entries whose retirements count, and those of the steps, newest first. */
export function replay(steps: readonly Step[], history: readonly Entry[] = []): Replayed {
  const notes = Object.fromEntries(NOTE_LISTS.map((list) => [list, new Map()]));
  const state: Replayed = { items: new Map(), evidence: new Map(), notes: notes as never };
  // A whole document replaces all that its writer saw, so nothing before it needs reading.
  const start = steps.findLastIndex(
    ({ update, sawAll }) => sawAll && update.document !== undefined,
  );
  for (const step of steps.slice(Math.max(start, 0))) applyStep(state, step);
  if (history.some((entry) => retirementsOf(entry).length > 0)) dropRetired(state, history);
  return state;
}

/** A step's update with the entry's own lists folded in, and a whole document taken apart. */
export function spelledOut({ entry, update }: Pick<Step, "entry" | "update">): Said {
  if (update.document !== undefined) {
    return updateFromDocument(update.id, update.document);
  }
  return {
    ...update,
    next: update.next ?? (entry.nextInferred ? [] : entry.next),
    decisions: [...entry.decisions, ...(update.decisions ?? [])],
    questions: [...entry.questions, ...(update.questions ?? [])],
    lessons: entry.lessons,
    context: entry.context,
  };
}

type Said = ConversationUpdate & Partial<Record<NoteList, string[]>>;

function applyStep(state: Replayed, step: Step): void {
  const { entry } = step;
  const said = spelledOut(step);
  const saw = sightOf(step);
  if (step.update.document !== undefined) {
    for (const map of [state.items, state.evidence, ...Object.values(state.notes)]) {
      for (const [name, value] of map) if (saw(value.entry)) map.delete(name);
    }
  }
  if (said.title?.trim()) state.title = said.title;
  else state.title ??= entry.titleInferred ? undefined : entry.title;
  if (said.intent?.trim()) state.intent = said.intent;
  state.fluent = said.fluent ?? state.fluent;
  for (const list of NOTE_LISTS) {
    for (const text of said[list] ?? []) putLast(state.notes[list], text, { text, entry });
  }
  for (const claim of said.evidence ?? [])
    putLast(state.evidence, claim.claim, { ...claim, entry });
  for (const { state: marked, refs } of said.marks ?? []) {
    const named = new Set(refs);
    const item = [...state.items.values()].find((each) => each.refs.some((ref) => named.has(ref)));
    if (!item) continue;
    // Its detail told of the state that it has left.
    putLast(state.items, item.subject, { subject: item.subject, state: marked, entry, refs });
    if (item.state === "waiting-user") state.notes.questions.delete(subjectKey(item.subject));
  }
  stateItems(state, said, entry);
  applyStatus(state, said, entry, saw);
}

function sightOf(step: Step): (entry: Entry) => boolean {
  let seen: Set<Entry> | undefined;
  return (entry) =>
    step.sawAll || (seen ??= new Set([...lineage(step)].map((each) => each.entry))).has(entry);
}

function stateItems({ items }: Replayed, said: Said, entry: Entry): void {
  const { status, lead } = said;
  const stated: NonNullable<Said["items"]> = [
    ...(lead && isOneOf(OPEN_STATES, status ?? "ready")
      ? [{ subject: lead, state: (status ?? "ready") as ItemState }]
      : []),
    ...(said.next ?? []).map((subject) => ({ subject, state: "ready" as const })),
    ...(said.items ?? []),
  ];
  // Backwards, so that the first one stated ends up as the latest.
  for (const [position, { subject, state, detail }] of [...stated.entries()].reverse()) {
    const known = items.get(subjectKey(subject));
    const now = state ?? known?.state ?? "ready";
    putLast(items, subject, {
      subject,
      state: now,
      detail: detail ?? (known?.state === now ? known.detail : undefined),
      waitingFor: said.waitingFor ?? known?.waitingFor,
      entry,
      refs: [`${entry.id}.${position}`, ...(known?.refs.slice(-8) ?? [])],
    });
  }
}

function applyStatus(
  state: Replayed,
  { status, lead }: Said,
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
