import type { Topic } from "./topics.js";

/** What a file's path says about it. */
export interface NameHint {
  /** The format to store it under. */
  format: "notes" | "decisions" | "background";
  /** The topic of the lists that no heading describes. */
  topic?: Topic;
  /** True when the whole file is one decision. */
  isRecord?: boolean;
}

const named = (words: string): RegExp =>
  new RegExp(
    String.raw`(?:^|/)(?:[^/]*[-_. ])?(?:${words})(?:[-_ ][^/]*)?(?:\.(?:md|markdown|mdx|txt))?$`,
    "i",
  );

const RECORD_FOLDER = "adrs?|decisions|decision[-_]records|architecture[-_]decisions";
const BANK_FOLDER = "memory[-_]?bank|cline_docs";

const HINTS: [RegExp, NameHint | undefined][] = [
  [named("templates?|readme|index|release[-_ ]?notes"), undefined],
  [
    new RegExp(String.raw`(?:^|/)(?:(?:${RECORD_FOLDER})/\d|adr[-_ ]?\d)[^/]*$`, "i"),
    { format: "decisions", isRecord: true },
  ],
  [named("decision[-_ ]?log|decisions|adrs"), { format: "decisions", topic: "decisions" }],
  [named("to[-_]?dos?|tasks|backlog|next[-_ ]?steps"), { format: "notes", topic: "next" }],
  [named("lessons|learnings|gotchas"), { format: "background", topic: "lessons" }],
  [/(?:^|\/)memory\.md$/i, { format: "notes", topic: "context" }],
  [
    named("active[-_ ]?context|progress|notes|status|plan|work[-_ ]?log|hand-?over"),
    { format: "notes" },
  ],
  [new RegExp(`(?:^|/)(?:${BANK_FOLDER})/[^/]*$`, "i"), { format: "background" }],
];

/** Undefined for a path that does not suggest notes. It has forward slashes. */
export function hintFor(path: string): NameHint | undefined {
  return HINTS.find(([pattern]) => pattern.test(path))?.[1];
}

export const SESSION_NAME = /(?:^|[^a-z])session[-_ ]?memory(?![a-z])/i;
export const HANDOFF_NAME = /(?:^|[^a-z])hand-?off(?![a-z])/i;
export const SNAPSHOT_NAME = /^snapshot(?:-archive)?\.md$/i;

/** True for the name of a file that `import` would take from a folder. */
export function isNoteName(name: string): boolean {
  const isKnown = [SESSION_NAME, HANDOFF_NAME, SNAPSHOT_NAME].some((pattern) => pattern.test(name));
  return (isKnown && /\.(?:md|txt)$/i.test(name)) || !!hintFor(name);
}

/** True for the name of a folder that holds nothing but notes. */
export const isNoteFolder = (name: string): boolean =>
  new RegExp(`^\\.?(?:${RECORD_FOLDER}|${BANK_FOLDER})$`, "i").test(name);
