import { listedTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { fromCheckedJson, toCheckedJson } from "../../log/checked-json.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { originOf } from "../../log/refs.js";
import { readCache, writeCache } from "../../stores/cache.js";
import { groupBy } from "../../support/lists.js";
import { SECONDS_IN } from "../../support/time.js";

/** An entry that stands for one person's work on one branch. */
export interface Sample {
  member: Entry;
  /** True when the index lists no entry of that work before it. */
  isNewest?: boolean;
}

interface Remembered {
  since: number;
  /** By author key. `members` has each sample's id, and whether it is the newest. */
  authors: Record<string, { tips: string; members: Record<string, boolean> } | undefined>;
}

/** What was found for a much longer time would cost more to read than it spares. */
const MAX_EXCESS_MS = SECONDS_IN.week * 1000;

/**
 * Remembers an entry from each of a teammate's recent branches, until their refs move. Finding the
 * branches takes a walk through every recent row of the index.
 */
export class GroupCache {
  /** How many purges there have been, and where each teammate's refs are now. */
  private readonly tips = new Map<string, string>();
  /** The teammates whose work `read` did not give. */
  readonly unknown: Set<string>;

  constructor(
    private readonly log: Log,
    private readonly since: number,
  ) {
    // Purging an imported copy uncovers a teammate's entry, and moves none of their refs.
    const purges = log.records.count(key.purge);
    for (const [ref, tip] of Object.entries(log.index.tips)) {
      const author = originOf(ref)?.authorKey ?? log.ownKey;
      if (author !== log.ownKey) this.tips.set(author, `${this.tips.get(author) ?? purges} ${tip}`);
    }
    this.unknown = new Set(this.tips.keys());
  }

  async read(): Promise<Sample[]> {
    const { log, tips, unknown } = this;
    const authors = this.remembered();
    const reading = [...tips].map(async ([author, now]): Promise<Sample[]> => {
      if (authors[author]?.tips !== now) return [];
      const { members } = authors[author];
      const anyOf = Object.keys(members).map(key.id);
      const rows = log.records.rows({ keys: [key.listed, key.sharedBy(author)], anyOf });
      const entries = await log.replay([...rows]);
      // An import can hide a teammate's entry, and their refs do not show that.
      if (entries.length !== anyOf.length) return [];
      unknown.delete(author);
      return entries.map((member) => ({ member, isNewest: members[member.id] }));
    });
    return (await Promise.all(reading)).flat();
  }

  /** `samples` must be those of everyone's work. */
  save(samples: readonly Sample[]): void {
    const { log, since } = this;
    if (this.unknown.size === 0) return;
    const recent = samples.filter(
      ({ member, isNewest }) => !isNewest || listedTime(member) >= since,
    );
    const byAuthor = groupBy(recent, ({ member }) => member.sharedBy?.authorKey);
    const authors = Array.from(this.tips, ([author, tips]) => {
      const members = byAuthor
        .get(author)
        ?.map((each) => [each.member.id, !!each.isNewest] as const);
      return [author, { tips, members: Object.fromEntries(members ?? []) }] as const;
    });
    const text = toCheckedJson({
      since,
      authors: Object.fromEntries(authors),
    } satisfies Remembered);
    writeCache(log.repo, "recentBranches", text);
  }

  private remembered(): Remembered["authors"] {
    const text = this.tips.size > 0 ? readCache(this.log.repo, "recentBranches") : "";
    const remembered = fromCheckedJson(text) as Remembered | undefined;
    if (!remembered) return {};
    const { since, authors } = remembered;
    return since <= this.since && this.since - since < MAX_EXCESS_MS ? authors : {};
  }
}
