import type { Entry } from "../../entry/schema.js";
import type { KeyFilter } from "../../log/index/lookup.js";
import type { Row } from "../../log/index/row.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { conversationIdsOf } from "../../threads/conversations/steps.js";

/** Entries that belong together: a conversation's, or one person's on one branch. */
export interface Group extends KeyFilter {
  name: string;
  /** One of its entries. */
  member: Entry;
}

const SAMPLE_SIZE = 24;

/** Each person's work on each branch since a time. A detached HEAD is told by its worktree. */
export function workSince(log: Log, since: number): Promise<Group[]> {
  return groupsSince(log, {}, since, (member) => {
    const { git, author, sharedBy } = member;
    const place = git?.branch ? [] : [git?.worktree ? key.worktree(git.worktree) : undefined];
    const keys = [key.branch(git?.branch), ...place.flatMap((name) => name ?? [])];
    if (sharedBy && !log.isOwn(member)) {
      const owner = key.sharedBy(sharedBy.authorKey);
      return [{ name: [...keys, owner].join("\n"), member, keys: [...keys, owner] }];
    }
    // An import may have brought other people's entries into the user's log.
    const address = `<${author.email.toLowerCase()}>`;
    const anyOf = log.authorKeys((name) => name.toLowerCase().endsWith(address));
    return [{ name: [...keys, address].join("\n"), member, keys, anyOf }];
  });
}

export async function conversationsSince(log: Log, since: number): Promise<string[]> {
  const anyOf = log.names("conversation").map(key.conversation);
  const groups = await groupsSince(log, { anyOf }, since, (member) =>
    conversationIdsOf(member).map((name) => ({ name, member, keys: [key.conversation(name)] })),
  );
  return groups.map(({ name }) => name);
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
    const step = Math.ceil(left.length / SAMPLE_SIZE);
    const sample = left.filter((_, at) => at % step === 0);
    for (const { sequence } of sample) known.add(sequence);
    for (const group of (await log.replay(sample)).flatMap(groupsOf)) {
      if (groups.has(group.name)) continue;
      groups.set(group.name, group);
      for (const { sequence } of rowsSince(log, group, since)) known.add(sequence);
    }
    left = left.filter(({ sequence }) => !known.has(sequence));
  }
  return [...groups.values()];
}

function rowsSince({ records }: Log, { keys = [], anyOf }: KeyFilter, since: number): Row[] {
  const rows: Row[] = [];
  for (const row of records.rows({ keys: [key.listed, ...keys], anyOf })) {
    if (row.time < since) break;
    rows.push(row);
  }
  return rows;
}
