import { ITEMS, type ItemKind } from "../entry/items.js";
import { handleOf, statedIn } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import type { Person } from "../git/repository.js";
import type { Log } from "../log/log.js";
import { groupBy } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { oneLine, truncate } from "../support/text.js";
import { InForce, itemsOf, placeOfHead, type Item, type JudgedItem } from "./in-force.js";

/** The checkpoint that retired an item. */
export interface RetiredBy {
  entry: string;
  author: Person;
  createdAt: string;
  branch: string | null;
  /** What that checkpoint states of the same kind. */
  replacedBy: string[];
  /** True when the retirement does not hold on this branch. */
  elsewhere?: true;
}

/** An item as `--json` prints it. */
export interface ListedItem {
  kind: ItemKind;
  text: string;
  /** The checkpoint that stated it. */
  entry: string;
  handle?: string;
  pulled?: true;
  pinned?: true;
  private?: true;
  author?: Person;
  createdAt?: string;
  branch?: string | null;
  retired?: RetiredBy;
}

/** What is added to an entry on reading. Each list is absent when it would be empty. */
export interface Marks {
  /** Those of its items that a later checkpoint retired. */
  retired?: ListedItem[];
  /** The earlier items that it retires. */
  closed?: ListedItem[];
}

export function toListed(item: JudgedItem): ListedItem {
  const { kind, text, entry, retiredBy, retiredElsewhereBy } = item;
  const by = retiredBy ?? retiredElsewhereBy;
  return {
    ...{ kind, text, entry: entry.id, handle: handleOf(kind, text) },
    ...(entry.sharedBy && { pulled: true }),
    ...(entry.pinned && { pinned: true }),
    ...(entry.private && { private: true }),
    ...originOf(entry),
    ...(by && {
      retired: {
        entry: by.id,
        ...originOf(by),
        replacedBy: statedIn(by, kind).slice(0, 5),
        ...(!retiredBy && { elsewhere: true }),
      },
    }),
  };
}

/** An item that is in force, whatever other branches have done with it. */
export const toLive = ({ kind, text, entry }: Item): ListedItem => toListed({ kind, text, entry });

function originOf({ author, createdAt, git }: Entry): Omit<RetiredBy, "entry" | "replacedBy"> {
  return { author, createdAt, branch: git?.branch ?? null };
}

/** What goes after a retired item's words, wherever a person reads them. */
export function describeRetirement(
  kind: ItemKind,
  { entry, author, branch, elsewhere, replacedBy }: RetiredBy,
): string {
  const short = (text: string, limit: number): string => truncate(oneLine(text), limit);
  const where = elsewhere ? ` on ${short(branch ?? "another branch", 60)}, not here,` : "";
  const instead =
    replacedBy.length === 1 && kind !== "question" ? `: ${short(replacedBy[0] ?? "", 120)}` : "";
  return `[${ITEMS[kind].retiredAs}${where} in ${entry} by ${short(author.name, 40) || "a teammate"}${instead}]`;
}

/** An entry's items of a kind, each retired one with its mark. */
export function markedItems(entry: Entry & Marks, kind: ItemKind): string[] {
  return entry[ITEMS[kind].name].map((text) => {
    const { retired } =
      entry.retired?.find((item) => item.kind === kind && item.text === text) ?? {};
    return retired ? `${text} ${describeRetirement(kind, retired)}` : text;
  });
}

/** Marks entries as they stand on the current branch. */
export class Marker {
  private readonly inForce = memoised(
    async () => new InForce(this.log, await placeOfHead(this.log)),
  );

  constructor(private readonly log: Log) {}

  /** An entry that has no marks comes back as the same object. */
  async mark<Kind extends Entry>(entries: readonly Kind[]): Promise<(Kind & Marks)[]> {
    const { log } = this;
    if (entries.length === 0 || !log.hasRetirements) return [...entries];
    const inForce = await this.inForce();
    const [judged, closed] = await Promise.all([
      inForce.judge(entries.flatMap(itemsOf)),
      Promise.all(entries.map((entry) => inForce.closedBy(entry))),
    ]);
    inForce.reach.finish();
    const retired = groupBy(
      judged.filter((item) => item.retiredBy ?? item.retiredElsewhereBy),
      ({ entry }) => entry,
    );
    return entries.map((entry, at) => {
      const marks = {
        ...(retired.has(entry) && { retired: retired.get(entry)?.map(toListed) }),
        ...(closed[at]?.[0] && { closed: closed[at].map(toLive) }),
      };
      return Object.keys(marks).length > 0 ? { ...entry, ...marks } : entry;
    });
  }
}
