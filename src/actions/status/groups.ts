import { listedTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { KeyFilter } from "../../log/index/lookup.js";
import type { Row } from "../../log/index/row.js";
import { key } from "../../log/keys.js";
import type { Log, Query } from "../../log/log.js";
import { unique } from "../../support/lists.js";
import type { Clock } from "../../threads/clock.js";
import { conversationIdsOf } from "../../threads/conversations/steps.js";
import { GroupCache, type Sample } from "./group-cache.js";

/** Entries that belong together: a conversation's, or one person's on one branch. */
export interface Group extends KeyFilter, Sample {
  name: string;
}

/** The fewest entries that are read in one round trip. */
const MIN_SAMPLE = 8;

/** Each person's work on each branch since a time, and perhaps some from just before it. */
export async function workSince(log: Log, since: number): Promise<Group[]> {
  const cache = new GroupCache(log, since);
  const known = (await cache.read()).map((sample) => ({
    ...workOf(log, sample.member),
    ...sample,
  }));
  const anyOf = [...log.ownKeys, ...Array.from(cache.unknown, key.sharedBy)];
  const found = await groupsSince(log, { anyOf }, since, (member) => [workOf(log, member)]);
  const groups = [...found, ...known];
  cache.save(groups);
  return groups;
}

/** A detached HEAD is told by its worktree. */
function workOf(log: Log, member: Entry): Group {
  const { git, author, sharedBy } = member;
  const keys = [key.branch(git?.branch)];
  if (git?.worktree && !git.branch) keys.push(key.worktree(git.worktree));
  if (sharedBy && !log.isOwn(member)) {
    keys.push(key.sharedBy(sharedBy.authorKey));
    return { name: keys.join("\n"), member, keys };
  }
  // An import may have brought other people's entries into the user's log.
  const address = `<${author.email.toLowerCase()}>`;
  const anyOf = log.authorKeys((name) => name.toLowerCase().endsWith(address));
  return { name: [...keys, address].join("\n"), member, keys, anyOf };
}

export async function conversationsSince(log: Log, since: number): Promise<string[]> {
  const anyOf = log.names("conversation").map(key.conversation);
  const groups = await groupsSince(log, { anyOf }, since, (member) =>
    conversationIdsOf(member).map((name) => ({ name, member, keys: [key.conversation(name)] })),
  );
  return groups.map(({ name }) => name);
}

/** A query for one person's work on a branch. Nobody joins the user's by claiming their address. */
export function within(log: Log, { keys = [], anyOf }: Group, more: string[] = []): Query {
  return { keys: [...keys, ...more], anyOf, where: anyOf && ((entry) => log.isOwn(entry)) };
}

/** The group's latest entry with some keys. A date in the future gains a pulled one nothing. */
export async function latestWith(
  log: Log,
  clock: Clock,
  group: Group,
  keys: string[],
): Promise<Entry | undefined> {
  const isKnown = keys.length === 0 && group.isNewest;
  const first = isKnown ? group.member : await log.first(within(log, group, keys));
  const isDoubtful = first?.sharedBy && clock.timeOf(first) !== listedTime(first);
  return isDoubtful ? clock.latest(within(log, group, keys)) : first;
}

export async function latestOf(log: Log, clock: Clock, group: Group): Promise<Entry> {
  return (await latestWith(log, clock, group, [])) ?? group.member;
}

/**
 * Reads about one entry for each group, however many it has. The index cannot list a row's keys,
 * but once an entry has shown a group, it can say which other rows are in that group too.
 */
async function groupsSince(
  log: Log,
  filter: KeyFilter,
  since: number,
  groupsOf: (entry: Entry) => Group[],
): Promise<Group[]> {
  const groups = new Map<string, Group>();
  const known = new Set<number>();
  for (let left = rowsSince(log, filter, since); left.length > 0;) {
    const sample = sampleOf(left);
    for (const { sequence } of sample) known.add(sequence);
    for (const group of (await log.replay(sample)).flatMap(groupsOf)) {
      if (groups.has(group.name)) continue;
      const rows = rowsSince(log, group, since);
      for (const { sequence } of rows) known.add(sequence);
      const { row } = (await log.provenance(group.member))?.original ?? {};
      groups.set(group.name, { ...group, isNewest: row?.sequence === rows[0]?.sequence });
    }
    left = left.filter(({ sequence }) => !known.has(sequence));
  }
  return [...groups.values()];
}

/** The newest row of each ref, which is its group's latest, and where those are few some others. */
function sampleOf(rows: readonly Row[]): Row[] {
  const newest = new Map<string, Row>();
  for (const row of rows) if (!newest.has(row.ref)) newest.set(row.ref, row);
  const step = Math.ceil(rows.length / MIN_SAMPLE);
  const spread = newest.size < MIN_SAMPLE ? rows.filter((_, at) => at % step === 0) : [];
  return unique([...newest.values(), ...spread]);
}

function rowsSince({ records }: Log, { keys = [], anyOf }: KeyFilter, since: number): Row[] {
  const rows: Row[] = [];
  for (const row of records.rows({ keys: [key.listed, ...keys], anyOf })) {
    if (row.time < since) break;
    rows.push(row);
  }
  return rows;
}
