import type { Entry } from "../entry/schema.js";

export const prefixed = (label: string, items: readonly string[]): string[] =>
  items.map((item) => `${label}: ${item}`);

/** The title, if someone gave it. */
export function titleOf({ title, titleInferred, kind }: Entry): string | undefined {
  return titleInferred || kind === "commit" ? undefined : title;
}

/** The latest next steps among entries given newest first. Those that nobody stated say so. */
export function nextStepsOf(entries: readonly Entry[], label?: string): string[] {
  const { next = [], nextInferred } = entries.find((entry) => entry.next.length > 0) ?? {};
  if (nextInferred) return prefixed("Next (inferred)", next);
  return label ? prefixed(label, next) : next;
}
