import { isOneOf, OPEN_STATES, type ConversationStatus } from "../../entry/fields/conversation.js";
import type { Entry } from "../../entry/schema.js";
import { createLabeller, endingLead, leadOpening } from "./grammar.js";
import { isOpen, type Item, type ReplayState } from "./replay.js";

export interface ConversationItem extends Item {
  /** The subject as the format allows it: short, unique and free of colons. */
  label: string;
  /** True when nobody stated the item, and it was added because the status needs one. */
  inferred?: boolean;
}

/** Where a conversation stands. */
export interface Standing {
  status: ConversationStatus;
  /** The first Resume line. */
  lead: string;
  /** In full, the next step, exact question, event, trigger or outcome that the lead names. */
  leadText: string;
  /** Open items, most urgent first, then deferred ones, then finished ones. */
  items: ConversationItem[];
  latest: Entry;
}

/** Redacts a text. It must run before any is shortened, or half a secret would get through. */
export type Clean = (text: string) => string;

/** Derives a status and a lead that always agree with the items, as the format demands. */
export function standing(
  { items, ending }: ReplayState,
  latest: Entry,
  clean: Clean = (text) => text,
): Standing {
  const rank = (item: Item): number => (isOpen(item) ? 0 : item.state === "deferred" ? 1 : 2);
  const ordered: Omit<ConversationItem, "label">[] = [...items.values()].reverse();
  ordered.sort((a, b) => rank(a) - rank(b));
  const top = ordered[0]?.state;
  const parked = ending && (ending.status === "parked" || top === "deferred");
  const idleStatus = ending ? (parked ? "parked" : "closed") : "ready";
  const status = isOneOf(OPEN_STATES, top) ? top : idleStatus;
  const needed = status === "parked" ? "deferred" : status === "closed" ? (top ?? "done") : status;
  if (top !== needed) {
    const subject = ending?.text.trim() ? ending.text : "Decide the next step";
    ordered.unshift({ subject, state: needed, entry: latest, refs: [], inferred: true });
  }
  const opening = leadOpening(status, clean(ordered[0]?.waitingFor ?? ""));
  const labelOf = createLabeller();
  const labelled = ordered.map((item, at) => ({
    ...item,
    label: labelOf(clean(item.subject), at === 0 ? opening : ""),
  }));
  const { label, subject } = labelled[0] as ConversationItem;
  const ended = isOneOf(OPEN_STATES, status) ? undefined : ending;
  return {
    status,
    lead: ended ? endingLead(status, clean(ended.text)) : `${opening}: ${label}`,
    leadText: ended?.text ?? subject,
    items: labelled,
    latest,
  };
}
