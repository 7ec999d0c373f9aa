import { ITEM_KINDS } from "../../../entry/items.js";
import { groupBy } from "../../../support/lists.js";
import { escapeControls, plural } from "../../../support/text.js";

/** How useful each kind of part is. When the budget is short, the last go first. */
export const RANKS = [
  "next",
  "title",
  "source",
  "lost",
  "request",
  "latestStep",
  "moreNext",
  "choices",
  "status",
  "drift",
  "binding",
  "pinned",
  "retired",
  "question",
  "driftDetail",
  ...ITEM_KINDS.filter((kind) => kind !== "question"),
  "step",
  "teammate",
  "evidence",
  "milestone",
  "response",
  "gap",
  "olderQuestion",
  "older",
] as const;

export type Rank = (typeof RANKS)[number];

/** One item of a brief. It is shown whole or not at all. */
export interface Part {
  /** Empty for the lines at the top. */
  heading: string;
  text: string;
  rank: Rank;
  /** What to call it when it is left out: a noun that can be counted, or a phrase with "the". */
  noun: string;
  /** The command that shows it, if it is left out. */
  listedBy?: string;
  /** Whose words a list item is. Items that have the same mark share it. */
  mark?: string;
  /** Among the parts of its rank and section, the lowest is kept first. By default, its place. */
  order?: number;
}

export interface Fitted {
  /** Ends in a line feed, which counts towards the budget. */
  text: string;
  omitted: Part[];
}

/** Lays out parts in the order given, dropping the least useful until they fit. */
export function fit(given: readonly Part[], budget: number): Fitted {
  // Escapes lengthen a text, so they are made before it is measured.
  const parts = given.map((part) => ({
    ...part,
    text: escapeControls(part.text),
    mark: part.mark && escapeControls(part.mark),
  }));
  const whole = render(parts);
  if (whole.length <= budget) return { text: whole, omitted: [] };
  const [first, ...optional] = byUsefulness(parts);
  if (!first) return { text: "", omitted: [] };
  const kept = takeWhileRoom(optional, budget - first.text.length, budget);
  for (;;) {
    const shown = new Set([first, ...kept]);
    const omitted = parts.filter((part) => !shown.has(part));
    const body = render(parts.filter((part) => shown.has(part)));
    // Shorten the note on what is left out before dropping one of the most useful lines.
    const onlyEssentials = kept.every(({ rank }) => RANKS.indexOf(rank) <= RANKS.indexOf("lost"));
    const notes = notesOn(omitted).slice(0, onlyEssentials ? 2 : 1);
    const note = notes.find((each) => body.length + each.length <= budget);
    if (note !== undefined) return { text: body + note, omitted };
    if (!kept.pop()) return { text: cutToFit(first, omitted, budget), omitted };
  }
}

/** Within one rank, each section gives its first part before any gives its second. */
function byUsefulness(parts: Part[]): Part[] {
  const groups = groupBy(parts, ({ rank, heading }) => `${rank} ${heading}`);
  const placed = [...groups.values()].flatMap((group) =>
    group.map((part, at) => ({ part, at: part.order ?? at })),
  );
  placed.sort((a, b) => RANKS.indexOf(a.part.rank) - RANKS.indexOf(b.part.rank) || a.at - b.at);
  return placed.map(({ part }) => part);
}

function takeWhileRoom(parts: Part[], room: number, budget: number): Part[] {
  const kept: Part[] = [];
  let left = room;
  for (const part of parts) {
    const cost = part.text.length + 1;
    // One huge item must not take everything less useful with it.
    if (cost > left && cost <= budget / 3) break;
    if (cost > left) continue;
    kept.push(part);
    left -= cost;
  }
  return kept;
}

function render(parts: readonly Part[]): string {
  const blocks = [...groupBy(parts, ({ heading }) => heading)].map(([heading, group]) =>
    [...(heading ? [`## ${heading}`] : []), ...markedLines(group), ""].join("\n"),
  );
  return blocks.join("\n");
}

/** One item has its mark in front. Several have it above them, and then later items need one too. */
function markedLines(parts: Part[]): string[] {
  const groups = [...groupBy(parts, ({ mark }) => mark)];
  return groups.flatMap(([mark, group], at) => {
    const lines = group.map(({ text }) => text);
    const isBelowMark = groups.slice(0, at).some(([other, { length }]) => other && length > 1);
    if (!mark) return isBelowMark ? ["[yours]", ...lines] : lines;
    return lines.length > 1 || isBelowMark
      ? [mark, ...lines]
      : lines.map((line) => `- ${mark} ${line.slice(2)}`);
  });
}

/** A full and a short way to say what was left out. */
function notesOn(omitted: Part[]): string[] {
  if (omitted.length === 0) return [""];
  const counts = [...groupBy(omitted, ({ noun }) => noun)].map(([noun, { length }]) =>
    noun.startsWith("the ") ? noun : plural(length, noun),
  );
  const others = omitted
    .flatMap(({ listedBy }) => listedBy ?? [])
    .slice(0, 1)
    .map((command) => `, and ${command} lists all that is in force`);
  return [
    `\nLeft out to fit the budget: ${counts.join(", ")}. A larger --budget shows more${others.join()}.\n`,
    `(${plural(omitted.length, "item")} left out)\n`,
  ];
}

/** The budget is a hard cap and the next step always stays, so as a last resort it is cut short. */
function cutToFit({ text }: Part, omitted: Part[], budget: number): string {
  const short = notesOn(omitted).at(-1) ?? "";
  const fitting = [`${text}\n${short}`, `${text}\n`].find((each) => each.length <= budget);
  if (fitting) return fitting;
  const note = "(cut short; the rest is left out)\n";
  const ending = budget >= 3 * note.length ? `…\n${note}` : "…\n";
  const start = text.slice(0, Math.max(0, budget - ending.length)).replace(/[\ud800-\udbff]$/, "");
  return (start + ending).slice(-budget);
}
