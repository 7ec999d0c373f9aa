import * as v from "valibot";
import { count, field, id, text, texts, timestamp } from "./common.js";

/** In the order of the index. */
export const STATUSES = ["waiting-user", "ready", "waiting-external", "parked", "closed"] as const;
export const OPEN_STATES = ["ready", "waiting-user", "waiting-external"] as const;
export const ITEM_STATES = [...OPEN_STATES, "deferred", "done", "abandoned"] as const;
export const BASES = ["verified-now", "artifact-backed", "reported", "inferred"] as const;
export const REASONS = ["manual", "session-end", "pre-compaction", "logical-boundary"] as const;

// Both become file names, and a pulled record may hold anything.
export const CONVERSATION_ID = /^(?=.{1,200}$)[a-z0-9]+(-[a-z0-9]+)*$/;
export const CHECKPOINT_NAME =
  /^\d{4}-\d\d-\d\dT\d{6}[+-]\d{4}-(claude|codex|other)(-\d{1,9})?\.md$/;

const item = v.object({
  subject: text,
  state: field(v.picklist(ITEM_STATES), "ready, unless the item already has a state"),
  detail: field(text, "Its latest state and the basis for it"),
});

const evidence = v.object({
  claim: text,
  basis: v.picklist(BASES),
  source: text,
  checked: field(timestamp, "When it was verified; the time of the save by default"),
  reproduce: v.optional(text),
  result: text,
  limits: v.optional(text),
});

const fluent = v.object({
  draftIds: v.optional(texts),
  workItemIds: v.optional(texts),
  notes: v.optional(text),
});

/** What one checkpoint changes in one conversation. Whatever it leaves out carries forward. */
const update = v.object({
  id: v.pipe(text, v.regex(CONVERSATION_ID, "must be lowercase words joined by hyphens")),
  base: field(
    text,
    "The conversation's base as you read it, or absent; if it has moved, that is a conflict",
  ),
  title: field(text, "The conversation's title"),
  status: field(v.picklist(STATUSES), "By default it follows the first open item"),
  lead: field(text, "The status's next action, exact question, event, trigger or outcome"),
  waitingFor: field(text, "Who or what a waiting-external conversation waits for"),
  intent: field(text, "The goal, the definition of done and the constraints"),
  next: field(texts, "This conversation's next steps, in place of the entry's"),
  items: field(v.array(item), "Items to add or update, matched by subject"),
  done: field(texts, "Earlier items that are finished, each named by words that only it has"),
  abandon: field(texts, "Earlier items that are dropped, named in the same way"),
  decisions: field(texts, "Decisions of this conversation alone"),
  changes: field(texts, "Changes and side effects"),
  evidence: field(v.array(evidence), "Claims and what supports them, matched by claim"),
  questions: field(texts, "Open questions and risks of this conversation alone"),
  artifacts: field(texts, "Files and systems that matter"),
  fluent: field(fluent, "Fluent identifiers; an empty object unlinks the conversation"),
  /** A whole CONVERSATION.md, as it was published or imported. It replaces what its writer saw. */
  document: v.optional(text),
  /** What `done` and `abandon` named. References, since the text may be a private entry's. */
  marks: v.optional(v.array(v.object({ state: v.picklist(ITEM_STATES), refs: texts }))),
  /** The latest entries of the conversation that its writer had seen. */
  parents: v.optional(v.array(id)),
  /** One more than any parent's. It orders a conversation without trusting clocks. */
  depth: v.optional(count),
});

export const conversationFields = {
  conversations: field(v.array(update), "The conversations that this checkpoint updates"),
  reason: field(v.picklist(REASONS), "The boundary that caused this checkpoint"),
  /** The checkpoint's file under `_conversations/sessions`, as it was published or imported. */
  checkpointFile: v.optional(
    v.object({
      name: v.pipe(text, v.regex(CHECKPOINT_NAME, "must be a checkpoint's file name")),
      document: text,
    }),
  ),
};

export type ConversationStatus = (typeof STATUSES)[number];
export type ItemState = (typeof ITEM_STATES)[number];
export type ConversationUpdate = v.InferOutput<typeof update>;
export type Evidence = v.InferOutput<typeof evidence>;
export type Fluent = v.InferOutput<typeof fluent>;

export function isOneOf<Word extends string>(words: readonly Word[], word: unknown): word is Word {
  return words.includes(word as Word);
}
