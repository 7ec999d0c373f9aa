import type { Retirement } from "../entry/fields/resume.js";
import { ITEM_KINDS, type ItemKind } from "../entry/items.js";
import { listedTime } from "../entry/record.js";
import { digestOf, plainWords, retirementsOf, statedIn, wordsRetired } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import { currentBranch } from "../git/head.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { chunksOf, groupBy, unique, uniqueBy } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { SECONDS_IN } from "../support/time.js";
import { Clock } from "./clock.js";
import { placeOfEntry, type Place } from "./place.js";
import { Reach } from "./reach.js";

/** Something that a checkpoint said, and that holds until it is retired. */
export interface Item {
  kind: ItemKind;
  text: string;
  entry: Entry;
}

/** An item, with what has retired it as seen from one place. */
export interface JudgedItem extends Item {
  /** The checkpoint that retired it here. */
  retiredBy?: Entry;
  /** One that retired it somewhere else, when none has here. */
  retiredElsewhereBy?: Entry;
}

interface FoundRetirement {
  by: Entry;
  retirement: Retirement;
}

const MAX_LATEST_RETIRING = 12;

/** A retirement is dated no earlier than this before the item that it retires. */
const CLOCK_SLACK_MS = SECONDS_IN.day * 1000;

export function itemsOf(entry: Entry): Item[] {
  return ITEM_KINDS.flatMap((kind) =>
    statedIn(entry, kind).flatMap((text) => (text.trim() === "" ? [] : { kind, text, entry })),
  );
}

export const identityOf = ({ kind, text }: Pick<Item, "kind" | "text">): string =>
  `${kind} ${plainWords(text)}`;

/** The current branch and its commit. */
export async function placeOfHead({ repo }: Log): Promise<Place> {
  const [branch, tip] = await Promise.all([currentBranch(repo), repo.objects.resolve("HEAD")]);
  return { branch, tip };
}

/**
 * Says what is in force in one place. An item is in force where its checkpoint reaches, unless a
 * retirement of it holds there too.
 */
export class InForce {
  readonly clock: Clock;
  readonly reach: Reach;

  constructor(
    readonly log: Log,
    readonly place: Place,
  ) {
    this.clock = new Clock(log);
    this.reach = new Reach(log, this.clock, place);
  }

  /** Keeps the entries that reach the place and returns their items, retired ones too. */
  async itemsReaching(entries: readonly Entry[]): Promise<JudgedItem[]> {
    const reaches = await Promise.all(entries.map(this.reach.has));
    return this.judge(entries.filter((_, at) => reaches[at]).flatMap(itemsOf));
  }

  /** Finds what retired each item, whether or not it reaches the place. */
  async judge(items: readonly Item[]): Promise<JudgedItem[]> {
    const byIdentity = await this.retirementsNaming(items);
    if (byIdentity.size === 0) return [...items];
    return Promise.all(
      items.map(async (item): Promise<JudgedItem> => {
        let elsewhere: Entry | undefined;
        for (const found of byIdentity.get(`${item.kind} ${digestOf(item.text)}`) ?? []) {
          if (!(await this.closes(found, item))) continue;
          if (await this.holds(found, item)) return { ...item, retiredBy: found.by };
          elsewhere ??= found.by;
        }
        return elsewhere ? { ...item, retiredElsewhereBy: elsewhere } : item;
      }),
    );
  }

  /** The items that an entry retires, as far as this clone has their words. */
  async closedBy(by: Entry): Promise<Item[]> {
    const found = await Promise.all(
      retirementsOf(by).map(async (retirement) => {
        const entry = await this.entry(retirement.entry);
        const text =
          entry && (wordsRetired(retirement, by, entry) ?? awaitedQuestionIn(entry, retirement));
        return text && !(entry.private && by.sharedBy)
          ? [{ kind: retirement.kind, text, entry }]
          : [];
      }),
    );
    return [...groupBy(found.flat(), identityOf).values()].flatMap(
      (same) => same.find(({ entry }) => !entry.private) ?? same.slice(0, 1),
    );
  }

  private readonly entry = memoised((id: string): Promise<Entry | undefined> => this.log.get(id));

  /** The retirements that may name some items, grouped by the kind and digest of the item. */
  private async retirementsNaming(items: readonly Item[]): Promise<Map<string, FoundRetirement[]>> {
    const { log } = this;
    if (items.length === 0 || !log.hasRetirements) return new Map();
    const known = new Map(items.map(({ entry }) => [entry.id, entry]));
    const retiring = await this.entriesRetiring(items);
    // A pulled retirement has no digest, and may point at another entry with the same words.
    const unknown = retiring
      .flatMap(retirementsOf)
      .filter(({ entry, digest }) => !digest && !known.has(entry));
    for (const entry of await this.listAny(unknown.map(({ entry }) => key.id(entry)))) {
      if (!known.has(entry.id)) known.set(entry.id, entry);
    }
    const named: (FoundRetirement & { name: string })[] = [];
    for (const by of retiring) {
      for (const retirement of retirementsOf(by)) {
        const target = known.get(retirement.entry);
        const words = target && wordsRetired(retirement, by, target);
        for (const digest of unique([retirement.digest, words && digestOf(words)])) {
          if (digest) named.push({ name: `${retirement.kind} ${digest}`, by, retirement });
        }
      }
    }
    return groupBy(named, ({ name }) => name);
  }

  /**
   * Every entry that may retire one of some items. Only the latest few can have retired a recent
   * item, so only older items are looked up.
   */
  private async entriesRetiring(items: readonly Item[]): Promise<Entry[]> {
    const { log, clock } = this;
    const latest = await latestRetiring(log);
    const floor =
      latest.length < MAX_LATEST_RETIRING
        ? -Infinity
        : Math.min(Date.now(), ...latest.map(listedTime)) + CLOCK_SLACK_MS;
    const older = items.filter(
      ({ entry }) => clock.timeOf(entry) <= floor || clock.timeOf(entry) > Date.now(),
    );
    const repeated = older
      .map(({ kind, text }) => key.item(kind, text))
      .filter((name) => log.records.count(name) > 1);
    const ids = [...older.map(({ entry }) => entry), ...(await this.listAny(repeated))].map(
      ({ id }) => id,
    );
    const found = await this.listAny(
      [...ids, ...older.map(({ text }) => digestOf(text))].map(key.retires),
    );
    return uniqueBy([...latest, ...found], (entry) => `${entry.id} ${this.authorOf(entry)}`);
  }

  private async listAny(keys: string[]): Promise<Entry[]> {
    const batches = await Promise.all(
      Array.from(chunksOf(unique(keys), 512), (anyOf) => this.log.list({ anyOf })),
    );
    return batches.flat();
  }

  /** A retirement closes the statement that it points at and every earlier one, but no later one. */
  private async closes({ by, retirement }: FoundRetirement, { entry }: Item): Promise<boolean> {
    if (by.id === entry.id || (entry.private && by.sharedBy)) return false;
    return retirement.entry === entry.id || this.clock.follows(by, entry);
  }

  private async holds({ by, retirement }: FoundRetirement, { entry }: Item): Promise<boolean> {
    const isPointedAt = retirement.entry === entry.id;
    if ((entry.pinned && isPointedAt) || (await this.reach.has(by))) return true;
    if (!isPointedAt || this.authorOf(by) !== this.authorOf(entry)) return false;
    if (retirement.everywhere !== undefined) return retirement.everywhere;
    // An older record does not say whether the item reached the branch that it was retired from.
    const there = await placeOfEntry(this.log, by);
    return !(await new Reach(this.log, this.clock, there).has(entry));
  }

  /** The owner of the ref that an entry came from, whatever name it has. Empty for the user. */
  authorOf(entry: Entry): string {
    return this.log.isOwn(entry) ? "" : (entry.sharedBy?.authorKey ?? "");
  }
}

const retiringByLog = new WeakMap<Log, Promise<Entry[]>>();

/** They are the same for every place, and a command may ask about dozens. */
function latestRetiring(log: Log): Promise<Entry[]> {
  const found =
    retiringByLog.get(log) ?? log.list({ keys: [key.hasRetires], limit: MAX_LATEST_RETIRING });
  retiringByLog.set(log, found);
  return found;
}

/** Finds a question that a conversation waited on. It is in none of the entry's lists. */
function awaitedQuestionIn(
  { conversations = [] }: Entry,
  { digest }: Retirement,
): string | undefined {
  const texts = conversations.flatMap(({ lead, items = [] }) =>
    [lead ?? [], items.map(({ subject }) => subject)].flat(),
  );
  return texts.find((text) => digestOf(text) === digest);
}
