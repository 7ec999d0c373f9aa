import { byList, type ListName } from "../../entry/items.js";
import type { Entry } from "../../entry/schema.js";
import { markedItems, type Marks } from "../../threads/marks.js";

const LISTS_SHOWN: readonly ListName[] = ["decisions", "findings", "lessons"];

/** The lists of an entry that explain a change, with each retired item marked. */
export function reasonsIn(
  entry: Entry & Marks,
): { name: ListName; label: string; items: string[] }[] {
  const lists = byList((list) => ({
    name: list.name,
    label: list.label,
    items: list.staysInForce ? markedItems(entry, list.singular) : entry[list.name],
  }));
  return LISTS_SHOWN.map((name) => lists[name]);
}
