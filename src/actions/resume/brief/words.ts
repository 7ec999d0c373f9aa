import { agentNamed, isAgentName } from "../../../agents/list.js";
import { describePath } from "../../../entry/describe.js";
import { createdTime } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import type { Log } from "../../../log/log.js";
import { linesOf } from "../../../support/excerpt.js";
import { oneLine, truncate } from "../../../support/text.js";
import { timeAgo } from "../../../support/time.js";
import type { Part, Rank } from "./layout.js";

// Stored text only ever follows words of ours on its line, so it cannot pass for the brief's own.

/** A stored name or title, kept short. */
export const label = (text: string, max = 80): string => truncate(oneLine(text), max);

/** Says whose a pulled entry is. Undefined for one that was saved here. */
export function markOf(log: Log, entry: Entry): string | undefined {
  if (!entry.sharedBy) return undefined;
  if (log.isOwn(entry)) return "[yours, from another clone]";
  return `[teammate's note, ${nameOf(entry)}]`;
}

export const nameOf = ({ author, sharedBy }: Entry): string =>
  label(author.name.replace(/[[\]]/g, ""), 40) || (sharedBy?.authorKey ?? "");

/** A stored text, whole, with a mark in front when it was pulled. */
export function attributed(log: Log, entry: Entry, text: string): string {
  return [markOf(log, entry) ?? [], oneLine(text)].flat().join(" ");
}

/** A stored text, each line behind a quotation mark. */
export const quote = (text: string): string =>
  linesOf(text.replace(/\n{3,}/g, "\n\n"))
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");

export function part(heading: string, rank: Rank, noun: string, text: string): Part {
  return { heading, text, rank, noun };
}

/** One of the lines above the first section. */
export const top = (rank: Rank, noun: string, text: string): Part => part("", rank, noun, text);

/** A text, or the value of the failed condition that left it out. */
export type Line = string | false | 0 | null | undefined;

/** A list item for each line that has a text. */
export function listed(heading: string, rank: Rank, noun: string, lines: Line[]): Part[] {
  return lines.flatMap((text) => (text ? part(heading, rank, noun, `- ${text}`) : []));
}

export const agentTitle = (name: string): string =>
  isAgentName(name) ? agentNamed(name).title : label(name, 40) || "An agent";

export const since = (createdAt: string): string =>
  timeAgo(new Date(createdTime({ createdAt })), new Date());

export const ageOf = (entry: Entry): string => since(entry.createdAt);

export const command = (words: string): string => `\`git checkpoint ${words}\``;

/** `a.ts, b.ts and 3 more` */
export function listPaths(paths: readonly string[], max = 6): string {
  const shown = paths.slice(0, max).map((path) => label(describePath(path), 120));
  return shown.join(", ") + (paths.length > max ? ` and ${paths.length - max} more` : "");
}

/** A word that is safe to paste into a shell. Undefined when it has no such plain spelling. */
export function shellWord(word: string): string | undefined {
  if (/^[\w./+@-]+$/.test(word)) return word;
  return /['`*\\\p{C}\p{Zl}\p{Zp}\ufffd]/u.test(word) ? undefined : `'${word}'`;
}
