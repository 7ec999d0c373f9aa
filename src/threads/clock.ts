import { statSync } from "node:fs";
import { join } from "node:path";
import { createdTime, listedTime } from "../entry/record.js";
import { retirementsOf } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { newestFirst } from "../log/index/row.js";
import { key } from "../log/keys.js";
import { matches, type Log, type Query } from "../log/log.js";
import { readCache, writeCache } from "../stores/cache.js";
import { isObject, tryParseJson } from "../support/json.js";
import { chunksOf } from "../support/lists.js";

const LAST_FEW = 4;
const MAX_OWN_COPIES = 16;
const MAX_ARRIVALS = 2000;
/** Two correct clocks may differ by this much. */
const TOLERANCE_MS = 2000;

function readArrivals(repo: Repository): Record<string, unknown> {
  const stored = tryParseJson(readCache(repo, "arrivals"));
  return isObject(stored) ? stored : {};
}

/** Records when a pull brought the entries that are dated in the future or that retire items. */
export function noteArrivalTimes(repo: Repository, entries: readonly Entry[]): void {
  const now = Date.now();
  const noted = entries.filter(
    (entry) => listedTime(entry) > now || retirementsOf(entry).length > 0,
  );
  if (noted.length === 0) return;
  const all = [...Object.entries(readArrivals(repo)), ...noted.map(({ id }) => [id, now] as const)];
  writeCache(repo, "arrivals", JSON.stringify(Object.fromEntries(all.slice(-MAX_ARRIVALS))));
}

/** Orders entries from many machines, so that a date in the future gains a pulled one nothing. */
export class Clock {
  private arrivals: Record<string, unknown> | undefined;

  constructor(private readonly log: Log) {}

  /** When a pull brought it, if that was noted. */
  arrivalOf({ id, sharedBy }: Entry): number | undefined {
    const time = sharedBy && (this.arrivals ??= readArrivals(this.log.repo))[id];
    return typeof time === "number" ? time : undefined;
  }

  /** An entry's time, but no later than its arrival. A future date with no known arrival gives 0. */
  timeOf(entry: Entry): number {
    const claimed = listedTime(entry);
    if (!entry.sharedBy) return claimed;
    const arrival = this.arrivalOf(entry);
    if (arrival !== undefined) return Math.min(claimed, Math.floor(arrival / 1000) * 1000);
    return claimed > Date.now() + TOLERANCE_MS ? 0 : claimed;
  }

  /** An entry's time to the millisecond. It stores seconds, so the rest is read off its loose commit. */
  async instantOf(entry: Entry): Promise<number> {
    if (entry.sharedBy) return this.timeOf(entry) || listedTime(entry);
    const second = createdTime(entry);
    const oid = (await this.log.provenance(entry))?.original.row.commit ?? "";
    const path = join(this.log.repo.layout.commonDir, "objects", oid.slice(0, 2), oid.slice(2));
    const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return written >= second && written < second + 5000 ? written : second;
  }

  /** Sorts entries newest first. Within one log, their places settle a tie. */
  async newestFirst(entries: readonly Entry[]): Promise<Entry[]> {
    const placed = await Promise.all(
      entries.map(async (entry) => ({
        entry,
        time: this.timeOf(entry),
        row: (await this.log.provenance(entry))?.original.row,
      })),
    );
    const byPlace = (a: (typeof placed)[0], b: (typeof placed)[0]): number =>
      a.row && b.row ? newestFirst({ ...a.row, time: 0 }, { ...b.row, time: 0 }) : 0;
    return placed.sort((a, b) => b.time - a.time || byPlace(a, b)).map(({ entry }) => entry);
  }

  /** The latest entry that a query finds. Entries dated in the future must not hide the others. */
  async latest(query: Query): Promise<Entry | undefined> {
    const first = await this.log.list({ ...query, limit: LAST_FEW });
    const now = Date.now();
    const areAllFuture =
      first.length === LAST_FEW && first.every((entry) => listedTime(entry) > now);
    const past = areAllFuture
      ? await this.log.list({
          ...query,
          where: (entry) => listedTime(entry) <= now,
          until: new Date(now),
          limit: 1,
        })
      : [];
    return (await this.newestFirst([...first, ...past]))[0];
  }

  /**
   * The user's latest entry from another clone. Their own ref mostly holds copies of this clone's,
   * which must be read to be told apart, so only its newest rows are looked at.
   */
  async latestFromOtherClone(keys: string[]): Promise<Entry | undefined> {
    const { log } = this;
    if (log.ownKey === "") return undefined;
    const all = log.records.rows({ keys: [key.listed, key.sharedBy(log.ownKey), ...keys] });
    const [rows = []] = chunksOf(all, MAX_OWN_COPIES);
    const found = (await log.replay(rows)).filter((entry) => matches(entry, { keys }));
    return (await this.newestFirst(found))[0];
  }

  async follows(entry: Entry, other: Entry): Promise<boolean> {
    return entry.id !== other.id && (await this.newestFirst([other, entry]))[0] === entry;
  }
}
