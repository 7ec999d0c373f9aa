import { basename } from "node:path/posix";
import type { Entry } from "../entry/schema.js";
import { filesNamedIn, key } from "../log/keys.js";
import type { Log, Query } from "../log/log.js";
import { groupBy, unique } from "../support/lists.js";
import { identityOf, itemsOf, type InForce, type Item, type Judged } from "./in-force.js";

export interface Selection {
  /** In force, once each, the most telling first. */
  items: Judged[];
  /** About how many items of older checkpoints were not looked at. */
  unread: number;
}

export interface SelectOptions {
  /** About how many items a brief has room for. */
  room: number;
  /** The files at hand. It is asked only when there are too many items to show them all. */
  files(): Promise<string[]>;
  /** The entries behind some files' commits. */
  behind(paths: string[]): Promise<Entry[]>;
  /** Items that stand in for those of some entries, as a conversation's do for its checkpoints'. */
  given: Item[];
  wants(entry: Entry): boolean | Promise<boolean>;
}

/** A log with up to this many checkpoints that have items is read whole, so its count is exact. */
const MAX_READ_WHOLE = 600;
const MAX_FILES = 40;
const FEW = 8;

/** Past this many items, those of a teammate go behind everybody else's. */
const FAIR_SHARE = 12;

/** What a brief has to choose from: the pinned; this branch's; those behind the files at hand; the newest. */
export async function selectItems(inForce: InForce, options: SelectOptions): Promise<Selection> {
  const { log, place, clock } = inForce;
  const isWhole = log.records.count(key.hasItems) <= MAX_READ_WHOLE;
  const read = isWhole
    ? await log.list({ keys: [key.hasItems] })
    : await mostTelling(inForce, options);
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
  const isAtHand = ({ text, entry }: Item): boolean =>
    paths.length > 0 &&
    (behind.has(entry.id) ||
      filesNamedIn(text).some((name) => names.has(name)) ||
      !!entry.git?.changes.some(({ path }) => paths.includes(path)));
  const tierOf = (item: Item): number => {
    const { pinned, git, conversations } = item.entry;
    const isHere =
      (!!git?.branch && git.branch === place.branch) ||
      conversations?.some(({ id }) => id === place.conversation);
    return pinned ? 0 : (isHere ? 1 : 3) + (isAtHand(item) ? 0 : 1);
  };
  const recency = new Map(
    (await clock.newestFirst(unique(live.map(({ entry }) => entry)))).map((entry, at) => [
      entry,
      at,
    ]),
  );
  const ranked = live.map((item) => ({
    item,
    tier: tierOf(item),
    age: recency.get(item.entry) ?? 0,
  }));
  ranked.sort((a, b) => a.tier - b.tier || a.age - b.age);
  const repeats = groupBy(
    ranked.map(({ item }) => item),
    identityOf,
  );
  // A teammate who repeats the user's words must not make them theirs.
  const once = [...repeats.values()].flatMap(
    (same) => same.find(({ entry }) => log.isOwn(entry)) ?? same.slice(0, 1),
  );
  const unread = isWhole ? 0 : Math.max(0, countStated(log) - read.flatMap(itemsOf).length);
  return { items: sharedFairly(inForce, once), unread };
}

/** A few from each tier. The user's own, and each kind, are sought alone so that no flood hides them. */
async function mostTelling({ log, place }: InForce, options: SelectOptions): Promise<Entry[]> {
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
    ...(["question", "lesson", "context"] as const).map((kind) => ({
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

function sharedFairly(inForce: InForce, items: Judged[]): Judged[] {
  const counts = new Map<string, number>();
  const { true: excess = [], false: fair = [] } = Object.fromEntries(
    groupBy(items, ({ entry }) => {
      const author = inForce.authorOf(entry);
      counts.set(author, (counts.get(author) ?? 0) + 1);
      return String(author !== "" && (counts.get(author) ?? 0) > FAIR_SHARE);
    }),
  );
  return [...fair, ...excess];
}
