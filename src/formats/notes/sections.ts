import type { EntryInput } from "../../entry/schema.js";
import { headings, type Heading } from "../../markdown/outline.js";
import { oneLine } from "../../support/text.js";
import { contentOf } from "./items.js";
import { plainSpaces } from "./note.js";

export interface Section extends Heading {
  /** What stands between it and the next heading of any depth. */
  body: string;
}

export function sectionsIn(written: string): Section[] {
  const text = plainSpaces(written);
  const all = [...headings(text)];
  return all.map((each, at) => ({ ...each, body: text.slice(each.end, all[at + 1]?.start) }));
}

// The first match wins: "Open questions for next orchestrator" holds questions.
const FIELDS = [
  ["questions", /\b(?:questions?|blockers?|unresolved)\b/],
  [
    "lessons",
    /\b(?:lessons?|hazards?|gotchas?|pitfalls?|dead ends?|failed|did(?: not|n.t) work)\b/,
  ],
  [
    "next",
    /^(?:next|to.?dos?|remaining|what.s (?:next|left))\b|\bnext (?:steps?|actions?)\b|start here/,
  ],
  ["decisions", /\bdecisions?\b/],
  ["findings", /^(?:tl;?dr|summary|evidence|results?|what (?:was done|worked))\b|\bfindings?\b/],
  ["changed", /^what changed\b/],
  ["issues", /^issues\b/],
  ["routing", /\brouting\b/],
  ["cost", /^token (?:cost|spend)\b/],
  ["patterns", /^workflow patterns\b/],
  ["status", /^(?:current (?:work|state|status)|status)\b/],
  [
    "context",
    /\b(?:context|constraints?|requirements?|preferences?)\b(?!.*\bnotes\b)|^(?:objective|goal)s?$/,
  ],
] as const;

type Field = (typeof FIELDS)[number][0];

/** A heading without its number, emoji, emphasis or letter case. */
export function plainHeading({ text }: Heading): string {
  return oneLine(text.slice(0, 200))
    .toLowerCase()
    .replace(/^\P{L}+|[*_:]/gu, "");
}

/** The fields that sections with known headings fill. A subsection goes with its parent. */
export function fieldsFrom(sections: readonly Section[]): EntryInput {
  const fields: EntryInput = {};
  let parent: { depth: number; field: Field } | undefined;
  for (const section of sections) {
    const name = plainHeading(section);
    if (parent && section.depth <= parent.depth) parent = undefined;
    const own = FIELDS.find(([, pattern]) => pattern.test(name))?.[0];
    if (own) parent ??= { depth: section.depth, field: own };
    const field = own ?? parent?.field;
    if (field) fill(fields, field, section.body);
  }
  return fields;
}

function fill(fields: EntryInput, field: Field, body: string): void {
  const { items, rows } = contentOf(body);
  if (items.length === 0) return;
  if (field === "status") fields.status ??= items.map(oneLine).join("; ");
  else if (field === "cost") fields.cost ??= items.join("\n");
  else if (field === "changed") {
    const layers = rows.map(([layer = "", ...state]) => ({ layer, state: state.join(" — ") }));
    const changed = rows.length > 0 ? layers : items.map((layer) => ({ layer }));
    for (const row of changed) (fields.changed ??= []).push(row);
  } else if (field === "patterns") {
    for (const use of items.flatMap(usesOf)) (fields.patterns ??= []).push(use);
  } else {
    for (const item of items) (fields[field] ??= []).push(item);
  }
}

/** `Review: 2x` is two uses. A count in words stays in the original text alone. */
function usesOf(item: string): string[] {
  const [, name = "", count = "0"] = /^([^:\n]{1,100}):[* ]{0,4}(\d{1,2}) ?[x×]/i.exec(item) ?? [];
  return Array.from({ length: Number(count) }, () => name.replaceAll("*", "").trim());
}
