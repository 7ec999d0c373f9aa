import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import { uniqueBy } from "../../support/lists.js";
import { documentItems } from "../../threads/conversations/read.js";
import { itemsOf, type InForce, type JudgedItem } from "../../threads/in-force.js";
import type { Item } from "./data.js";
import type { Shown } from "./shown.js";

const MAX_OLDER_ENTRIES = 2000;

export interface StandingItem extends JudgedItem {
  standing: Item["standing"];
}

/**
 * The items of some entries, and the decisions of older ones that are still in force. They come in
 * the order in which they get room on the page: decisions in force first, and the newest first.
 */
export async function judgedItems(
  inForce: InForce,
  entries: readonly Entry[],
  { withPrivate, hasOlder }: { withPrivate: boolean; hasOlder: boolean },
): Promise<StandingItem[]> {
  const { log, reach, place } = inForce;
  const present = new Set(entries.map(({ id }) => id));
  const keys = [key.has("decision"), ...(withPrivate ? [] : [key.shareable])];
  const where = ({ id }: Entry): boolean => !present.has(id);
  const older = await Promise.all(
    (hasOlder ? [[key.pinned], []] : []).map((more) =>
      log.list({ keys: [...keys, ...more], where, limit: MAX_OLDER_ENTRIES }),
    ),
  );
  const stated = [...entries, ...uniqueBy(older.flat(), ({ id }) => id)].flatMap(itemsOf);
  const all = [...stated, ...(await documentItems(log, place.branch))];
  const judged = await inForce.judge(all.filter(({ entry }) => withPrivate || !entry.private));
  const items = await Promise.all(
    judged.map(async (item): Promise<StandingItem> => {
      if (item.retiredBy) return { ...item, standing: "retired" };
      if (await reach.has(item.entry)) return { ...item, standing: "in force" };
      return { ...item, standing: item.retiredElsewhereBy ? "retired" : "elsewhere" };
    }),
  );
  const holds = ({ kind, standing }: StandingItem): boolean =>
    kind === "decision" && standing === "in force";
  return [
    ...items.filter(holds),
    ...items.filter((item) => !holds(item) && present.has(item.entry.id)),
  ];
}

export function toItem(item: StandingItem, shown: Shown, withPrivate: boolean): Item {
  const { kind, text, entry, standing } = item;
  const by = item.retiredBy ?? item.retiredElsewhereBy;
  const imported = entry.imported?.text;
  return {
    ...shown.origin(entry),
    kind,
    text: shown.text(imported ? shown.redactor.excerptsOf([imported])(text) : text),
    standing,
    pinned: entry.pinned || undefined,
    retiredBy: by && (withPrivate || !by.private) ? shown.origin(by) : undefined,
  };
}
