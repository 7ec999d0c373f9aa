import { sha256 } from "../support/hash.js";
import { fold, singleSpaced } from "../support/text.js";
import type { Retirement } from "./fields/resume.js";
import { ITEMS, type ItemKind, type ItemList } from "./items.js";
import { createdTime } from "./record.js";
import type { Entry } from "./schema.js";

type ItemFields = Partial<Pick<Entry, ItemList | "conversations" | "retires" | "retiresNotes">>;

/** The same for two spellings of an item that differ only in case, accents or spacing. */
export const plainWords = (text: string): string => singleSpaced(fold(text).trim());

export const digestOf = (text: string): string => sha256(plainWords(text)).slice(0, 12);

/** The short name that `--retire`, `--resolve` and `--supersede` take: `q-3fa9c`. */
export function handleOf(kind: ItemKind, text: string): string {
  return `${ITEMS[kind].letter}-${digestOf(text).slice(0, 5)}`;
}

/** An entry's items of a kind, then its conversations': the order that an `index` counts in. */
export function statedIn(entry: ItemFields, kind: ItemKind): string[] {
  const { name, inConversations } = ITEMS[kind];
  const own = entry[name] ?? [];
  if (!entry.conversations || !inConversations) return own;
  return [...own, ...entry.conversations.flatMap((update) => update[name] ?? [])];
}

export function retirementsOf({ retires = [], retiresNotes = [] }: ItemFields): Retirement[] {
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
