import { key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { createdTime, listedTime } from "../../entry/record.js";
import type { Repository } from "../../git/repository.js";
import { SECONDS_IN } from "../../support/time.js";
import { rescueSettings } from "./settings.js";
import type { StoredFile } from "./usage.js";

const DAY_MS = SECONDS_IN.day * 1000;
// Room to spare, so that a full store is not compacted again at the very next save.
const FILLED_TO = 0.9;

/** The lists that no save has needed for `checkpoint.rescueDays`. */
export async function expiredLists(repo: Repository, lists: StoredFile[]): Promise<StoredFile[]> {
  const lifetime = rescueSettings(repo).days * DAY_MS;
  if (lifetime === 0) return lists;
  const olderThan = (cutoff: number): StoredFile[] => lists.filter(({ time }) => time <= cutoff);
  if (olderThan(Date.now() - lifetime).length === 0) return [];
  return olderThan((await trustedTime(repo, lifetime / 2)) - lifetime);
}

/**
 * Spares the lists that only look expired, as their save's clock was behind. The log lists such a
 * save at the time of the one before it. This reads every recent entry, so only a compaction asks.
 */
export async function withoutBackdated(
  repo: Repository,
  expired: StoredFile[],
): Promise<StoredFile[]> {
  const lifetime = rescueSettings(repo).days * DAY_MS;
  if (lifetime === 0 || expired.length === 0) return expired;
  const [now, log] = [Date.now(), await openLog(repo, { pulled: false })];
  const spared = new Set<string | undefined>();
  for await (const entry of log.entries({ keys: [key.madeHere, key.hasRescue] })) {
    const time = listedTime(entry);
    if (time <= now - lifetime) break;
    // A time that is still to come shows that the earlier save had the wrong clock.
    if (time > createdTime(entry) && time <= now) spared.add(entry.rescue?.manifest);
  }
  return expired.filter(({ oid }) => !spared.has(oid));
}

/**
 * A clock that has leapt ahead looks just like a long holiday. So after a gap of more than `maxGap`
 * between saves, time stands still until the new date has lasted for a day.
 */
async function trustedTime(repo: Repository, maxGap: number): Promise<number> {
  const now = Date.now();
  const log = await openLog(repo, { pulled: false });
  const witness = await log.first({ keys: [key.madeHere], until: new Date(now - DAY_MS) });
  const seen = witness ? createdTime(witness) : now;
  return now - seen > maxGap + DAY_MS ? seen : now;
}

/**
 * The oldest lists, which must go for the rest to fit in `limit`. They are at least one if there are
 * others, and never the newest that was saved here, since a `carried` one has a copy elsewhere.
 * `sizeOf` gives the bytes that a list adds to those before it.
 */
export function listsPastLimit(
  lists: StoredFile[],
  limit: number,
  sizeOf: (list: StoredFile) => number,
  carried: ReadonlySet<string>,
): StoredFile[] {
  // A date in the future came from a wrong clock, and must not outrank today's saves.
  const isFuture = ({ time }: StoredFile): number => Number(time > Date.now() + 60_000);
  const byTime = lists.toSorted((a, b) => isFuture(a) - isFuture(b) || b.time - a.time);
  const own = byTime.find(({ oid }) => !carried.has(oid));
  const newestFirst = own ? [own, ...byTime.filter((list) => list !== own)] : byTime;
  let total = 0;
  const fitting = newestFirst.findIndex((list) => (total += sizeOf(list)) > limit * FILLED_TO);
  return newestFirst.slice(Math.max(1, fitting < 0 ? lists.length - 1 : fitting));
}
