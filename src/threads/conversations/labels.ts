import type { ConversationStatus } from "../../entry/fields/conversation.js";
import { escapeControls, oneLine, truncate } from "../../support/text.js";
import { LEAD_OPENINGS, subjectKey, trimEndPunctuation } from "./grammar.js";

// This leaves room in a lead of 120 characters for the longest opening and a number such as #2.
const MAX_LABEL_LENGTH = 96;
const MAX_SOURCE_LENGTH = 28;

/** Makes a text fit a table cell: one line, with no pipe and no link. */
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

/** A colon ends the subject of an item or the opening of a lead, so neither may hold one. */
function colonFreeCell(text: string): string {
  return cell(cell(text).replace(/ ?: /g, " - ").replaceAll(":", " "));
}

/** Returns a function that shortens subjects as the format requires, and numbers any repeats. */
export function createLabeller(): (subject: string, opening?: string) => string {
  const uses = new Map<string, number>();
  return (subject, opening = "") => {
    const limit = Math.min(MAX_LABEL_LENGTH, 112 - opening.length);
    const plain = shorten(colonFreeCell(subject), limit);
    const stem = trimEndPunctuation(plain) === "" ? "Item" : plain;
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
  const source = shorten(colonFreeCell(waitingFor), MAX_SOURCE_LENGTH);
  const named = status === "waiting-external" && source !== "" && !/^user\b/i.test(source);
  return named ? `Waiting for ${source}` : LEAD_OPENINGS[status];
}

/** The lead of a parked or closed conversation, which need not match an item. */
export function endingLead(status: ConversationStatus, text: string): string {
  return shorten(`${LEAD_OPENINGS[status]}: ${cell(text) || "no reason recorded"}`, 119);
}
