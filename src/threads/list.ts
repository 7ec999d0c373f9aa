import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import { chunksOf, unique } from "../support/lists.js";
import { documentItems } from "./conversations/read.js";
import { identityOf, type InForce, type JudgedItem } from "./in-force.js";

export interface ListOptions {
  /** Adds the items that were retired here, after those in force. */
  all?: boolean;
  /** Narrows it to these entries, which must be newest first. */
  among?: readonly Entry[];
  wants?: (item: JudgedItem) => boolean;
}

const FIRST_BATCH = 24;
const MAX_BATCH = 512;

/** Yields each item in force once: the pinned, then this branch's, then the rest, newest first. */
export async function* listInForce(
  inForce: InForce,
  { all, among, wants = () => true }: ListOptions = {},
): AsyncGenerator<JudgedItem> {
  const seen = new Set<string>();
  const retired: JudgedItem[] = [];
  function* unseen(items: JudgedItem[]): Generator<JudgedItem> {
    for (const item of items) {
      if (seen.has(identityOf(item))) continue;
      seen.add(identityOf(item));
      yield item;
    }
  }
  function* inForceAmong(found: JudgedItem[]): Generator<JudgedItem> {
    const items = found.filter(wants);
    for (const item of items) if (all && item.retiredBy) retired.push(item);
    yield* unseen(items.filter(({ retiredBy }) => !retiredBy));
  }
  try {
    for await (const entries of among ? chunksOf(among, MAX_BATCH) : batchesOf(inForce)) {
      yield* inForceAmong(await inForce.itemsReaching(entries));
    }
    yield* inForceAmong(
      await inForce.judge(await documentItems(inForce.log, inForce.place.branch)),
    );
    yield* unseen(retired);
  } finally {
    inForce.reach.finish();
  }
}

async function* batchesOf({ log, place, clock }: InForce): AsyncGenerator<Entry[]> {
  const tiers = [[key.pinned], ...(place.branch === null ? [] : [[key.branch(place.branch)]]), []];
  const tierOf = ({ pinned, git }: Entry): number =>
    pinned ? 0 : place.branch !== null && git?.branch === place.branch ? 1 : tiers.length - 1;
  let size = FIRST_BATCH;
  for (const [tier, keys] of tiers.entries()) {
    let batch: Entry[] = [];
    const undated: Entry[] = [];
    for await (const entry of log.entries({ keys: unique([key.hasItems, ...keys]) })) {
      if (tierOf(entry) !== tier) continue;
      (clock.timeOf(entry) === 0 ? undated : batch).push(entry);
      if (batch.length < size) continue;
      yield await clock.newestFirst(batch);
      [batch, size] = [[], Math.min(Math.ceil(size * 1.5), MAX_BATCH)];
    }
    yield await clock.newestFirst([...batch, ...undated]);
  }
}
