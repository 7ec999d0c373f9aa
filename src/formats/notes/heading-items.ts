import { truncate } from "../../support/text.js";
import { contentOf, withoutCode } from "./items.js";
import { splitLabel } from "./labels.js";
import { isInformal, type Part } from "./outline.js";
import { holdsBox } from "./progress.js";
import type { Scope } from "./scope.js";
import { isWork, topicOf } from "./topics.js";

const MAX_DETAILS_LENGTH = 500;

/** A subheading is a group when a plain list follows it, and else an item with its details. */
export function isOneItem({ title, body, children }: Part, { topic, isFirm }: Scope): boolean {
  if (!hasItemHeadings(topic) || topicOf(title)?.isExact) return false;
  if ([body, ...children.map((child) => child.body)].some(holdsBox)) return false;
  if (children.some((child) => !isInformal(child) && !topicOf(child.title))) return false;
  if (/^\W*(?:step |task )?\d+[.):]\s/i.test(title)) return true;
  const { items } = contentOf(body);
  // A word or two with nothing under it is a group that is empty.
  if (items.length === 0) return body.trim() === "" && title.split(" ").length > 2;
  if (items.every(({ isListed }) => !isListed)) return isFirm || !isWork(topic);
  return !isWork(topic) && items.every(({ text }) => splitLabel(text));
}

export const hasItemHeadings = (topic: Scope["topic"]): boolean =>
  isWork(topic) || ["decisions", "questions", "lessons", "faults"].includes(topic ?? "");

/** A part under an item is one of its details, unless it opens another of the note's lists. */
export function endsItem({ title }: Part): boolean {
  const named = topicOf(title);
  return !!named?.isExact && ["next", "remaining", "done", "questions"].includes(named.topic);
}

/** The heading with the start of its details. Their code and their rest stay in the original text. */
export function asItem({ title, body, children }: Part): string {
  const below = children.filter((child) => !endsItem(child) && !child.afterRule);
  const text = [
    body,
    ...below.map((child) => `${child.title && `${child.title}:`}\n${child.body}`),
  ].join("\n");
  const lines = withoutCode(text)
    .split("\n")
    .filter((line) => line.trim() !== "");
  const name = title.replace(/^\d+[.)]\s+/, "");
  if (lines.length === 0) return name;
  const gap = /^\s*[-*+\d]/.test(lines[0] ?? "") ? "\n" : " ";
  return `${name}${/[.?!:]$/.test(name) ? "" : ":"}${gap}${truncate(lines.join("\n"), MAX_DETAILS_LENGTH)}`;
}
