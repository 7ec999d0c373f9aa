import { key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { createdTime } from "../../entry/record.js";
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
 * The oldest lists, which must go for the rest to fit in `limit`. They are never the newest, and at
 * least one if there are others. `sizeOf` gives the bytes that a list adds to those before it.
 */
export function listsPastLimit(
  lists: StoredFile[],
  limit: number,
  sizeOf: (list: StoredFile) => number,
): StoredFile[] {
  // A date in the future came from a wrong clock, and must not outrank today's saves.
  const isFuture = ({ time }: StoredFile): number => Number(time > Date.now() + 60_000);
  const newestFirst = lists.toSorted((a, b) => isFuture(a) - isFuture(b) || b.time - a.time);
  let total = 0;
  const fitting = newestFirst.findIndex((list) => (total += sizeOf(list)) > limit * FILLED_TO);
  return newestFirst.slice(Math.max(1, fitting < 0 ? lists.length - 1 : fitting));
}
