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
import { matchedTo } from "../why/matched.js";
import { patchIds } from "../why/patch-ids.js";
import { findLinks, isCheckpoint, MOST_PER_COMMIT, ownPatchIds } from "../why/relations.js";
import { squashRanges, type Branch, type Range } from "./branch.js";

export type Squash = Range & { branch: string | null; patchIds: string[] };

export interface Ties {
  /** Oldest first. */
  entries: string[];
  /** Of a replaced commit that was itself a match, so that what it matched stays a match. */
  formerPatchIds: string[];
}

export function newLink(
  repo: Repository,
  { commit, diff }: { commit: Commit; diff: Diff },
  { entries, formerPatchIds }: Ties,
  combined: Combined[] = [],
): Link {
  return defined({
    ...newHeader(repo),
    kind: "link",
    commit: commit.oid,
    entries: unique(entries).slice(-MOST_PER_COMMIT),
    // A merge's diff is other commits' work.
    patchIds:
      commit.parents.length > 1
        ? undefined
        : unique([...patchIds(diff, commit), ...formerPatchIds]),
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

/** What a commit takes over from those that it replaces. */
export async function inheritance(log: Log, originals: string[]): Promise<Ties> {
  const commits = await readCommits(log.repo, originals);
  const ties = await Promise.all(commits.map((commit) => tiesOf(log, commit)));
  return {
    entries: ties.flatMap(({ entries }) => entries),
    formerPatchIds: ties.flatMap(({ formerPatchIds }) => formerPatchIds),
  };
}

async function tiesOf(log: Log, commit: Commit): Promise<Ties> {
  const { links, linked, following } = await directlyBehind(log, commit);
  const entries = [...following, ...linked].reverse().map(({ id }) => id);
  const known = ownPatchIds(links) ?? [];
  const matches = await matchedTo(log, commit, known);
  const needed = matches.some(({ entry }) => !entries.includes(entry.id));
  return { entries, formerPatchIds: needed ? known : [] };
}
