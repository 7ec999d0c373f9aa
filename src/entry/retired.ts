import { sha256 } from "../support/hash.js";
import { fold } from "../support/text.js";
import type { Retirement } from "./fields/resume.js";
import { createdTime } from "./record.js";
import type { Entry } from "./schema.js";

export const ITEM_KINDS = ["question", "decision", "lesson", "context"] as const;

/** The kinds of thing that stay in force until they are retired. */
export type ItemKind = (typeof ITEM_KINDS)[number];

export const LIST_OF = {
  question: "questions",
  decision: "decisions",
  lesson: "lessons",
  context: "context",
} as const;

export const RETIRED_AS: Record<ItemKind, string> = {
  question: "resolved",
  decision: "superseded",
  lesson: "retired",
  context: "retired",
};

type Said = Partial<
  Pick<Entry, (typeof LIST_OF)[ItemKind] | "conversations" | "retires" | "retiresNotes">
>;

/** The same for two spellings of an item that differ only in case, accents or spacing. */
export const plainWords = (text: string): string => fold(text).trim().replace(/\s+/g, " ");

export const digestOf = (text: string): string => sha256(plainWords(text)).slice(0, 12);

/** The short name that lists show, and that `--retire` and its kin take: `q-3fa9c`. */
export function handleOf(kind: ItemKind, text: string): string {
  return `${kind.charAt(0)}-${digestOf(text).slice(0, 5)}`;
}

/** An entry's items of a kind, then its threads': the order that an `index` counts in. */
export function statedIn(entry: Said, kind: ItemKind): string[] {
  const list = LIST_OF[kind];
  const own = entry[list] ?? [];
  if (!entry.conversations || list === "lessons" || list === "context") return own;
  return [...own, ...entry.conversations.flatMap((update) => update[list] ?? [])];
}

export function retirementsOf({ retires = [], retiresNotes = [] }: Said): Retirement[] {
  return [...retires, ...retiresNotes];
}

/** The words that a retirement points at in an entry. A pulled one has no digest to go by. */
export function wordsRetired(retirement: Retirement, by: Entry, target: Entry): string | undefined {
  const { kind, index, digest } = retirement;
  const stated = statedIn(target, kind);
  const same = digest && stated.find((text) => digestOf(text) === digest);
  if (same) return same;
  // An amendment since then may have put another item in that place.
  const amended = target.amendedAt ? createdTime({ createdAt: target.amendedAt }) : -Infinity;
  const at = createdTime({ createdAt: by.amendedAt ?? by.createdAt });
  return (digest ? amended < at : amended <= at) ? stated[index] : undefined;
}
