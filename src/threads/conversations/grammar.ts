import { STATUSES, type ConversationStatus, type Fluent } from "../../entry/fields/conversation.js";
import { escapeControls, oneLine, truncate } from "../../support/text.js";
import { unquote, type Document } from "./document.js";

// How leads, items, claims and Fluent identifiers are written. Replay and the validator share this.

export const LEAD_OPENINGS: Record<ConversationStatus, string> = {
  "waiting-user": "Waiting for user",
  ready: "Ready for agent",
  "waiting-external": "Waiting for event",
  parked: "Parked",
  closed: "Closed",
};

export interface Lead {
  status: ConversationStatus;
  /** Who or what a waiting-external conversation waits for. */
  waitingFor?: string;
  text: string;
}

export function parseLead(line: string): Lead | null {
  const [, opening = "", text = ""] = /^([^:]+): ([^]+)$/.exec(line) ?? [];
  const status = STATUSES.find((each) => LEAD_OPENINGS[each] === opening);
  if (status) return { status, text: text.trim() };
  const waitingFor = /^Waiting for ([^]+)/.exec(opening)?.[1]?.trim();
  if (!waitingFor || waitingFor === "user") return null;
  return { status: "waiting-external", waitingFor, text: text.trim() };
}

export interface ItemLine {
  state: string;
  subject: string;
  detail: string;
}

/** Reads what follows the bullet of `- [state] subject: detail`. */
export function parseItem(text: string): ItemLine | null {
  const [, state = "", subject = "", detail = ""] =
    /^\[([^\]]+)\] ([^:]+): ([^]+)/.exec(text) ?? [];
  const item = { state, subject: subject.trim(), detail: detail.trim() };
  return item.subject && item.detail ? item : null;
}

/** One spelling for subjects that differ only in case and spacing. */
export function subjectKey(subject: string): string {
  // Going through upper case also equates "ß" with "ss", as Python's casefold does.
  return subject.toLowerCase().toUpperCase().replace(/\s+/g, " ").trim();
}

function trimEndPunctuation(text: string): string {
  let end = text.length;
  while (end > 0 && ".?! ".includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

export function leadMatches(lead: string, { subject, detail }: ItemLine): boolean {
  const loose = (text: string): string => trimEndPunctuation(subjectKey(text));
  return lead === detail || loose(lead) === loose(subject);
}

/** The claim blocks of a section, each as its fields by name. */
export function parseClaims({ sections }: Document, heading: string): Map<string, string>[] {
  const claims: Map<string, string>[] = [];
  for (const { text } of sections.get(heading) ?? []) {
    const [, indent, name = "", value = ""] = /^(\s*)- (\w+):([^]*)/.exec(text) ?? [];
    if (indent === undefined) continue;
    if (indent === "" && name === "Claim") claims.push(new Map([[name, value.trim()]]));
    else if (!claims.at(-1)?.has(name)) claims.at(-1)?.set(name, value.trim());
  }
  return claims;
}

export const withoutPeriod = (text = ""): string => text.replace(/\.$/, "");

/** The identifiers under `fluent:`. The format's tools require this exact indentation. */
export function parseFluent({ frontMatter }: Document): Required<Omit<Fluent, "notes">> {
  const ids = { draftIds: [] as string[], workItemIds: [] as string[] };
  const start = frontMatter.findIndex((line) => line.trimEnd() === "fluent:");
  let list: string[] | undefined;
  for (const line of start < 0 ? [] : frontMatter.slice(start + 1)) {
    if (/^\S/.test(line)) break;
    if (line.trimEnd() === "  draft_ids:") list = ids.draftIds;
    else if (line.trimEnd() === "  work_item_ids:") list = ids.workItemIds;
    else if (/^ {2}\S/.test(line)) list = undefined;
    else if (/^ {4}- \s*\S/.test(line)) list?.push(unquote(line.slice(6)));
  }
  return ids;
}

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
