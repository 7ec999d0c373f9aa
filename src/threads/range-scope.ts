import type { Entry } from "../entry/schema.js";
import { readCommit } from "../git/commits.js";
import type { LoggedCommit } from "../git/log.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { unique } from "../support/lists.js";
import { SECONDS_IN } from "../support/time.js";
import type { Branches } from "./branches.js";
import { branchMergedBy } from "./merges.js";
import type { End } from "./range-ends.js";

/** The part of the log that can hold a range's checkpoints: some branches, or a stretch of time. */
export interface Scope {
  anyOf?: string[];
  since?: number;
}

interface Stretch {
  from: End;
  to: End;
  commits: readonly LoggedCommit[];
  /** The commits outside the range that it builds on. */
  bases: readonly string[];
}

/** How long before its merge a branch's checkpoints are looked for, when only a squash is left. */
const REVIEW_MS = SECONDS_IN.month * 1000;
const SQUASH = / \([#!]\d+\)$|^Squashed commit|^(?:commit [0-9a-f]{40,64}|See merge request .*)$/m;

/** Any branch may have been merged into the main line. Into another, only those that left a sign. */
export async function scopeOf(log: Log, branches: Branches, stretch: Stretch): Promise<Scope> {
  const { to, commits } = stretch;
  if (branches.isTrunk(to.branch)) return { since: await startOf(log, stretch) };
  const [parents, ...related] = await Promise.all([
    cutFrom(branches, stretch),
    atCommits(log, stretch),
    bySquashedAuthors(log, stretch),
    to.branch === null ? [] : log.list({ keys: [key.cutFrom(to.branch)] }),
  ]);
  const merged = commits.flatMap(({ subject }) => branchMergedBy(subject) ?? []);
  const others = [
    ...merged.flatMap((name) => [name, name.slice(name.indexOf("/") + 1)]),
    ...related.flat().map(({ git }) => git?.branch ?? null),
  ];
  // Merging the base in names it, but brings nothing that the base lacks.
  const isBase = (name: string | null): boolean => name === stretch.from.branch;
  const wasSavedOnBase = related[0].some(({ git }) => isBase(git?.branch ?? null));
  const names = [
    to.branch,
    ...parents,
    ...others.filter((name) => wasSavedOnBase || !isBase(name)),
  ];
  return { anyOf: unique(names.map(key.branch)) };
}

async function startOf({ repo }: Log, { to, commits, bases }: Stretch): Promise<number> {
  const start = await readCommit(repo, bases.at(-1) ?? to.tip ?? "");
  const first = commits.reduce((time, { authored }) => Math.min(time, authored), Infinity);
  return Math.min(first, start?.committed ?? 0) * 1000 - REVIEW_MS;
}

/** The newer end's former names, and the branches between it and the older end. */
async function cutFrom(branches: Branches, { from: older, to }: Stretch): Promise<string[]> {
  const names = new Set(to.branch === null ? [] : [to.branch]);
  for (const name of names) {
    for (const { from } of await branches.cutsOf(name)) {
      if (from && from !== older.branch && !branches.isTrunk(from)) names.add(from);
    }
  }
  return [...names];
}

/** What was saved at the range's commits on other branches than its own. */
function atCommits(log: Log, { to, commits }: Stretch): Promise<Entry[]> {
  const anyOf = commits.map(({ oid }) => key.commit(oid));
  const own = log.records.rows({ keys: [key.branch(to.branch)], anyOf });
  const known = new Set(Array.from(own, ({ sequence }) => sequence));
  const rows = [...log.records.rows({ keys: [key.listed], anyOf })];
  return log.replay(rows.filter(({ sequence }) => !known.has(sequence)));
}

/** A squash names no branch, but it credits its authors, unless the forge hides their addresses. */
async function bySquashedAuthors(log: Log, stretch: Stretch): Promise<Entry[]> {
  const credits = stretch.commits
    .filter(({ subject, body }) => SQUASH.test(`${subject}\n${body}`))
    .map(({ email, body }) => `<${email}> ${body}`.toLowerCase())
    .join();
  if (credits === "") return [];
  const isCredited = (author: string): boolean =>
    credits.includes("noreply") ||
    credits.includes(author.slice(author.lastIndexOf("<")).toLowerCase());
  const since = new Date(await startOf(log, stretch));
  return log.list({ anyOf: log.authorKeys(isCredited), since });
}
