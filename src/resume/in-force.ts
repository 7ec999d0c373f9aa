import { digestOf, RetiredItems, statedIn, type RetirableKind } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import type { Log, Query } from "../log/log.js";
import { unique } from "../support/lists.js";

export const ITEM_KINDS = ["question", "decision", "lesson", "context"] as const;
export type ItemKind = (typeof ITEM_KINDS)[number];

/** Something that a checkpoint said, with the latest checkpoint to say it. */
export interface Item {
  kind: ItemKind;
  text: string;
  entry: Entry;
}

export interface Gathered {
  /** Newest first, once each. */
  items: Item[];
  /** True when older entries were left unread. */
  cut: boolean;
}

export interface Scan {
  query: Query;
  kinds: readonly ItemKind[];
  /** Whether an entry's items are wanted. Its retirements count either way. */
  wants?: (entry: Entry) => boolean | Promise<boolean>;
  /** Reading stops once the items found would fill this many characters. */
  room: number;
  mostEntries: number;
}

// Even a short item costs its reader this much, or a brief could be hundreds of lines.
const LEAST_COST = 110;

export const isRetirable = (kind: ItemKind): kind is RetirableKind =>
  kind === "question" || kind === "decision";

export const identityOf = ({ kind, text }: Pick<Item, "kind" | "text">): string =>
  `${kind} ${digestOf(text)}`;

/** Reads entries from the newest back, keeping the items that none of them has retired. */
export async function scanItems(log: Log, scan: Scan): Promise<Gathered> {
  const retired = new RetiredItems();
  const items = new Map<string, Item>();
  let { room, mostEntries } = scan;
  for await (const entry of log.entries(scan.query)) {
    if (room <= 0 || mostEntries-- === 0) return { items: [...items.values()], cut: true };
    const kinds = ((await scan.wants?.(entry)) ?? true) ? scan.kinds : [];
    for (const kind of kinds) {
      for (const text of textsOf(entry, kind)) {
        const identity = identityOf({ kind, text });
        if (items.has(identity) || text.trim() === "") continue;
        if (isRetirable(kind) && retired.has(kind, text, entry)) continue;
        items.set(identity, { kind, text, entry });
        room -= Math.max(Math.min(text.length, scan.room / 8), LEAST_COST);
      }
    }
    retired.add(entry);
  }
  return { items: [...items.values()], cut: false };
}

function textsOf(entry: Entry, kind: ItemKind): string[] {
  if (isRetirable(kind)) return statedIn(entry, kind);
  return kind === "lesson" ? entry.lessons : entry.context;
}

/** The entries that retire an item of any of some others. */
export async function retirersOf(log: Log, ids: readonly string[]): Promise<Entry[]> {
  return ids.length === 0 ? [] : log.list({ anyOf: ids.map(key.retires) });
}

/** Each item once, without those that a checkpoint of another session or thread has retired. */
export async function stillInForce(log: Log, found: readonly Item[]): Promise<Item[]> {
  const ids = unique(found.flatMap(({ kind, entry }) => (isRetirable(kind) ? entry.id : [])));
  const byTarget = new Map<string, RetiredItems>();
  for (const entry of await retirersOf(log, ids)) {
    for (const retirement of entry.retires ?? []) {
      if (!byTarget.has(retirement.entry)) byTarget.set(retirement.entry, new RetiredItems());
      byTarget.get(retirement.entry)?.add({ ...entry, retires: [retirement] });
    }
  }
  const seen = new Set<string>();
  return found.filter((item) => {
    const { kind, text, entry } = item;
    if (seen.size === seen.add(identityOf(item)).size) return false;
    return !isRetirable(kind) || !byTarget.get(entry.id)?.has(kind, text, entry);
  });
}
