import type { Combined } from "../entry/fields/link.js";
import type { Link } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { newHeader } from "../log/append.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { defined } from "../support/json.js";
import { unique } from "../support/lists.js";
import { readCommits, type Commit } from "../why/commits.js";
import { readDiffs, type Diff } from "../why/diffs.js";
import { directlyBehind } from "../why/direct.js";
import { patchIds } from "../why/patch-ids.js";
import { findLinks, isCheckpoint, MOST_PER_COMMIT } from "../why/relations.js";
import { squashRanges, type Branch, type Range } from "./branch.js";

export type Squash = Range & { branch: string | null; patchIds: string[] };

export function newLink(
  repo: Repository,
  { commit, diff }: { commit: Commit; diff: Diff },
  entries: string[],
  combined: Combined[] = [],
): Link {
  return defined({
    ...newHeader(repo),
    kind: "link",
    commit: commit.oid,
    entries: unique(entries).slice(-MOST_PER_COMMIT),
    // A merge's diff is other commits' work.
    patchIds: commit.parents.length > 1 ? undefined : patchIds(diff, commit),
    authored: commit.authored,
    combined: combined.length > 0 ? combined : undefined,
  });
}

/** The diffs of some commits, and of each squash that could end at `tip`, from one git process. */
export async function readChanges(
  repo: Repository,
  branch: Branch,
  tip: string,
  commits: Commit[],
): Promise<{ diffs: Diff[]; squashes: Squash[] }> {
  const all = await squashRanges(repo, branch, tip).catch(() => []);
  const ranges = all.filter((range) => range.commits.length > 1);
  const diffs = await readDiffs(repo, [
    ...commits.map(({ oid, parents }) => ({ commit: oid, base: parents[0] })),
    ...ranges.map(({ base }) => ({ commit: tip, base })),
  ]);
  const squashes = diffs.splice(commits.length).map((diff, at) => ({
    ...(ranges[at] as Range),
    branch: branch.name,
    patchIds: patchIds(diff),
  }));
  return { diffs, squashes };
}

/** What a squash would be tied to: the checkpoints of all its commits, and `added`. */
export async function combine(log: Log, squash: Squash, added: string[]): Promise<Combined> {
  const { base, commits, patchIds } = squash;
  const linksOn = async (oids: string[]): Promise<Link[]> =>
    (await findLinks(log, { keys: [key.local], anyOf: oids.map(key.commit) }))
      .map(({ record }) => record)
      .reverse();
  const sumsUp = (link: Link): Combined[] => link.combined?.filter((at) => at.base === base) ?? [];
  // The previous commit's link sums up all before it, so a long branch costs no more than a short.
  const latest = commits.slice(0, 2);
  const near = await linksOn(latest);
  const summed = near.some((link) => link.commit !== commits[0] && sumsUp(link).length > 0);
  const [links, read] = summed ? [near, latest] : [await linksOn(commits), commits];
  const onTop = await log.list({
    keys: [key.madeHere, key.meaningful],
    anyOf: read.map(key.commit),
    where: (entry) => isCheckpoint(entry) && entry.git?.branch === squash.branch,
    limit: MOST_PER_COMMIT,
  });
  const ids = [
    ...links.flatMap((link) => [...sumsUp(link), link].flatMap(({ entries }) => entries)),
    ...onTop.map(({ id }) => id).reverse(),
    ...added,
  ];
  return { base, patchIds, entries: unique(ids).slice(-MOST_PER_COMMIT) };
}

/** The ids of the checkpoints behind commits that are being replaced, oldest first. */
export async function checkpointsOf(log: Log, originals: string[]): Promise<string[]> {
  const commits = await readCommits(log.repo, originals);
  const found = await Promise.all(commits.map((commit) => directlyBehind(log, commit)));
  return found.flatMap(({ linked, following }) =>
    [...following, ...linked].reverse().map(({ id }) => id),
  );
}
