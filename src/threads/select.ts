import { basename } from "node:path/posix";
import { ITEM_KINDS } from "../entry/items.js";
import type { Entry } from "../entry/schema.js";
import { filesNamedIn, key } from "../log/keys.js";
import type { Log, Query } from "../log/log.js";
import { groupBy, unique } from "../support/lists.js";
import { identityOf, itemsOf, type InForce, type Item, type JudgedItem } from "./in-force.js";

export interface Selection {
  /** In force, once each, the most relevant first. */
  items: JudgedItem[];
  /** About how many items of older checkpoints were not looked at. */
  unread: number;
}

export interface SelectOptions {
  /** About how many items a brief has room for. */
  room: number;
  /** The files being worked on. It is called only when there are too many items to show them all. */
  files(): Promise<string[]>;
  /** Finds the entries that are tied to some files' commits. */
  behind(paths: string[]): Promise<Entry[]>;
  /** Items that are already known, such as those of the conversation being resumed. */
  given: Item[];
  wants(entry: Entry): boolean | Promise<boolean>;
}

/** A log with up to this many checkpoints that have items is read whole, so its count is exact. */
const MAX_READ_WHOLE = 600;
const MAX_FILES = 40;
const FEW = 8;

/** Past this many items, those of a teammate go behind everybody else's. */
const MAX_PER_TEAMMATE = 12;

/**
 * Ranks the items for a brief: the pinned, then this branch's, then the rest. In the last two groups
 * those about the files being worked on come first, and then the newest.
 */
export async function selectItems(inForce: InForce, options: SelectOptions): Promise<Selection> {
  const { log, place, clock } = inForce;
  const isWhole = log.records.count(key.hasItems) <= MAX_READ_WHOLE;
  const read = isWhole
    ? await log.list({ keys: [key.hasItems] })
    : await readMostRelevant(inForce, options);
  const wanted = await Promise.all(read.map(async (entry) => options.wants(entry)));
  const entries = read.filter((_, at) => wanted[at]);
  const [reaching, given] = await Promise.all([
    inForce.itemsReaching(entries),
    inForce.judge(options.given),
  ]);
  inForce.reach.finish();
  const live = [...given, ...reaching].filter(({ retiredBy }) => !retiredBy);

  const paths = live.length > FEW ? (await options.files()).slice(0, MAX_FILES) : [];
  const behind = new Set(
    isWhole && paths.length > 0 ? (await options.behind(paths)).map(({ id }) => id) : [],
  );
  const names = new Set(paths.map((path) => basename(path)));
  const isAboutFiles = ({ text, entry }: Item): boolean =>
    paths.length > 0 &&
    (behind.has(entry.id) ||
      filesNamedIn(text).some((name) => names.has(name)) ||
      !!entry.git?.changes.some(({ path }) => paths.includes(path)));
  const tierOf = (item: Item): number => {
    const { pinned, git, conversations } = item.entry;
    const isHere =
      (!!git?.branch && git.branch === place.branch) ||
      conversations?.some(({ id }) => id === place.conversation);
    return pinned ? 0 : (isHere ? 1 : 3) + (isAboutFiles(item) ? 0 : 1);
  };
  const newestFirst = await clock.newestFirst(unique(live.map(({ entry }) => entry)));
  const ages = new Map(newestFirst.map((entry, at) => [entry, at]));
  const ranked = live
    .map((item) => ({ item, tier: tierOf(item), age: ages.get(item.entry) ?? 0 }))
    .sort((a, b) => a.tier - b.tier || a.age - b.age)
    .map(({ item }) => item);
  const repeats = groupBy(ranked, identityOf);
  // A teammate who repeats the user's words must not make them theirs.
  const once = [...repeats.values()].flatMap(
    (same) => same.find(({ entry }) => log.isOwn(entry)) ?? same.slice(0, 1),
  );
  const unread = isWhole ? 0 : Math.max(0, countStated(log) - read.flatMap(itemsOf).length);
  return { items: withExcessLast(inForce, once), unread };
}

/**
 * Reads a few entries from each tier of a long log. The user's own, and each kind of item, get a
 * query of their own, so that a large number of others cannot hide them.
 */
async function readMostRelevant({ log, place }: InForce, options: SelectOptions): Promise<Entry[]> {
  const { room } = options;
  const paths = (await options.files()).slice(0, MAX_FILES);
  const found = new Map<string, Entry>();
  const own = log.ownKeys;
  const take = async (queries: Query[]): Promise<void> => {
    const lists = await Promise.all(
      // With nothing pulled, the user's own are all that there is.
      queries
        .filter(({ anyOf }) => anyOf !== own || log.ownKey !== "")
        .map((query) =>
          log.list({
            until: new Date(Date.now() + 2000),
            ...query,
            keys: [key.hasItems, ...(query.keys ?? [])],
          }),
        ),
    );
    for (const entry of lists.flat()) if (!found.has(entry.id)) found.set(entry.id, entry);
  };
  const here = key.branch(place.branch);
  await take([
    { keys: [key.pinned], limit: room },
    { keys: [key.pinned], anyOf: own, limit: FEW },
    { keys: [here], limit: Math.ceil(room / 3) },
    { keys: [here], anyOf: own, limit: FEW },
    { anyOf: paths.flatMap((path) => [key.file(path), key.file(basename(path))]), limit: FEW },
    // Decisions are so common that the other queries find them.
    ...ITEM_KINDS.filter((kind) => kind !== "decision").map((kind) => ({
      keys: [key.has(kind)],
      limit: FEW / 2,
    })),
  ]);
  const lacking = room - [...found.values()].flatMap(itemsOf).length;
  await take([{ limit: Math.max(FEW, lacking) }, { anyOf: own, limit: FEW / 2 }]);
  return [...found.values()];
}

/** The items of every checkpoint, retired or not, less the pushed copies of the user's own. */
function countStated(log: Log): number {
  const { records } = log;
  let total = 0;
  for (const bit of log.names("items").map(Number))
    total += 2 ** bit * records.count(key.itemCount(bit));
  const [all, local] = [records.count(key.hasItems), records.count(key.hasItemsFrom(undefined))];
  const copies = Math.min(local, records.count(key.hasItemsFrom(log.ownKey)));
  return Math.round((total * (all - copies)) / all);
}

function withExcessLast(inForce: InForce, items: JudgedItem[]): JudgedItem[] {
  const counts = new Map<string, number>();
  const first: JudgedItem[] = [];
  const excess: JudgedItem[] = [];
  for (const item of items) {
    const author = inForce.authorOf(item.entry);
    const count = (counts.get(author) ?? 0) + 1;
    counts.set(author, count);
    (author !== "" && count > MAX_PER_TEAMMATE ? excess : first).push(item);
  }
  return [...first, ...excess];
}
