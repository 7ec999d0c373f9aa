import { statesNext } from "../entry/describe.js";
import type { Entry } from "../entry/schema.js";
import { unique } from "../support/lists.js";

export const prefixed = (label: string, items: readonly string[]): string[] =>
  items.map((item) => `${label}: ${item}`);

/** The title, if someone gave it. */
export function titleOf({ title, titleInferred, kind }: Entry): string | undefined {
  return titleInferred || kind === "commit" ? undefined : title;
}

/** The latest next steps among entries given newest first. Those that nobody stated say so. */
export function nextStepsOf(entries: readonly Entry[], label?: string): string[] {
  const { next = [], nextInferred, finished } = entries.find(statesNext) ?? {};
  if (finished && next.length === 0) return ["All the stated steps are finished"];
  if (nextInferred) return prefixed("Next (inferred)", next);
  return label ? prefixed(label, next) : next;
}

/** `Label: value` for the first value among entries given newest first. Empty when none has one. */
export function latestLine(
  label: string,
  entries: readonly Entry[],
  valueOf: (entry: Entry) => string | undefined,
): string[] {
  return prefixed(label, entries.flatMap((entry) => valueOf(entry) || []).slice(0, 1));
}

/** The items of entries given newest first. They come oldest first, and once each. */
export function gathered(
  entries: readonly Entry[],
  itemsOf: (entry: Entry) => readonly string[] | undefined,
): string[] {
  return unique(entries.toReversed().flatMap((entry) => itemsOf(entry) ?? []));
}
