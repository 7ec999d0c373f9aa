import {
  STATUSES,
  type ConversationStatus,
  type Evidence,
  type Fluent,
} from "../../entry/fields/conversation.js";
import type { Entry } from "../../entry/schema.js";
import { parseTimestamp } from "../../support/time.js";
import { fieldOf, firstResumeLine, isTimestamp, parseDocument } from "./document.js";
import { parseLead } from "./grammar.js";
import { NOTE_LISTS, replay, type Note, type NoteList } from "./replay.js";
import { standing, type Clean, type Standing } from "./standing.js";
import { baseOf, withAncestors, type Step, type StepGraph } from "./steps.js";

export type { Note } from "./replay.js";
export type { ConversationItem, Standing } from "./standing.js";

/** The state that a conversation's entries add up to. Its lists are oldest first. */
export interface Conversation extends Standing, Record<NoteList, Note[]> {
  id: string;
  title: string;
  mode: "standalone" | "fluent-linked";
  updatedAt: string;
  /** What a save gives as its `base`. */
  base: string;
  intent?: string;
  fluent?: Fluent;
  /** Each claim has the entry that recorded it, which tells what HEAD was. */
  evidence: (Evidence & { entry: Entry })[];
  /** Where each writer left it, if they did not see each other. Otherwise empty. */
  sides: Standing[];
  /** Its entries, oldest first. */
  entries: Entry[];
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

/** Replays the steps. A file that we generate passes `clean`, so that its labels are redacted. */
export function toConversation(graph: StepGraph, clean?: Clean): Conversation | undefined {
  const { id, steps, heads, history } = graph;
  const last = steps.at(-1);
  if (!last) return undefined;
  const state = replay(steps, history);
  const lists = NOTE_LISTS.map((list) => [list, [...state.notes[list].values()]]);
  const { draftIds = [], workItemIds = [] } = state.fluent ?? {};
  const isLinked = [...draftIds, ...workItemIds].some((each) => /\w/.test(each));
  const sideOf = (head: Step): Standing => {
    const ancestors = withAncestors(head);
    const followed = steps.filter((step) => ancestors.has(step));
    return standing(replay(followed, history), head.entry, clean);
  };
  const now = standing(state, last.entry, clean);
  return {
    id,
    title: state.title ?? id,
    mode: isLinked ? "fluent-linked" : "standalone",
    updatedAt: savedAt(last.entry),
    base: baseOf(graph),
    intent: state.intent,
    fluent: isLinked ? state.fluent : undefined,
    ...now,
    ...(heads.length === 1 &&
      !clean &&
      !state.droppedRetired &&
      leadAndTimeAsWritten(last, now.status)),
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

/** A whole document keeps its own lead and time until another step follows it. */
function leadAndTimeAsWritten({ update }: Step, status: ConversationStatus): Partial<Conversation> {
  if (update.document === undefined) return {};
  const document = parseDocument(update.document);
  const [lead, updatedAt] = [firstResumeLine(document), fieldOf(document, "updated_at")];
  return {
    ...(parseLead(lead)?.status === status && { lead }),
    ...(isTimestamp(updatedAt) && { updatedAt }),
  };
}
