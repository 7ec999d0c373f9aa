import type { ConversationStatus } from "../../entry/fields/conversation.js";
import { escapeControls, oneLine, truncate } from "../../support/text.js";
import { LEAD_OPENINGS, subjectKey, withoutEndStops } from "./sections.js";

// With the longest opening and a number to tell twins apart, a lead stays under 120 characters.
const MAX_LABEL_LENGTH = 96;
const MAX_SOURCE_LENGTH = 28;

/** One line with no pipe and no link, which can stand in a table. */
function cell(text: string): string {
  return escapeControls(oneLine(text.slice(0, 2000)))
    .replaceAll("|", "/")
    .replaceAll("](", "] (")
    .replace(/\s+/g, " ")
    .trim();
}

function shorten(text: string, limit: number): string {
  const cut = truncate(text, limit);
  const space = cut.lastIndexOf(" ");
  return cut !== text && space > limit / 2 ? `${cut.slice(0, space)}…` : cut;
}

const withoutColons = (text: string): string => text.replace(/ ?: /g, " - ").replaceAll(":", " ");

/** Gives out the short, colon-free subjects that the format needs, never the same one twice. */
export function labeller(): (subject: string, opening?: string) => string {
  const uses = new Map<string, number>();
  return (subject, opening = "") => {
    const limit = Math.min(MAX_LABEL_LENGTH, 112 - opening.length);
    const plain = shorten(cell(withoutColons(cell(subject))), limit);
    const stem = withoutEndStops(plain) === "" ? "Item" : plain;
    let label = stem;
    while (uses.has(subjectKey(label))) {
      const count = (uses.get(subjectKey(stem)) ?? 1) + 1;
      uses.set(subjectKey(stem), count);
      label = `${stem} #${count}`;
    }
    uses.set(subjectKey(label), 1);
    return label;
  };
}

export function leadOpening(status: ConversationStatus, waitingFor = ""): string {
  const source = shorten(cell(withoutColons(cell(waitingFor))), MAX_SOURCE_LENGTH);
  const named = status === "waiting-external" && source !== "" && !/^user\b/i.test(source);
  return named ? `Waiting for ${source}` : LEAD_OPENINGS[status];
}

/** The lead of a parked or closed thread, which need not match an item. */
export function endingLead(status: ConversationStatus, text: string): string {
  return shorten(`${LEAD_OPENINGS[status]}: ${cell(text) || "no reason recorded"}`, 119);
}
