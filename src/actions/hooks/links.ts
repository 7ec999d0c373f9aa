import type { Combined } from "../../entry/fields/link.js";
import { createdSecond } from "../../entry/record.js";
import type { Entry, Link } from "../../entry/schema.js";
import { readCommits, type Commit } from "../../git/commits.js";
import { readDiffs, type Diff } from "../../git/diffs.js";
import { patchIds } from "../../git/patch-ids.js";
import type { Branch } from "../../git/reflog.js";
import type { Repository } from "../../git/repository.js";
import { newHeader } from "../../log/append.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { defined } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import { findLinks } from "../../threads/links.js";
import { directlyBehind } from "../why/direct.js";
import { matchedTo } from "../why/matched.js";
import {
  isCheckpoint,
  looksBack,
  MAX_PER_COMMIT,
  MAX_SQUASHED_COMMITS,
  ownPatchIds,
  unlinked,
} from "../why/relations.js";
import { squashRanges, type Range } from "./branch.js";

export type Squash = Range & { branch: string | null; patchIds: string[] };

export interface Ties {
  /** Oldest first. */
  entries: string[];
  /** The patch ids of a replaced commit. The checkpoints that they matched must still match. */
  formerPatchIds: string[];
  /** Replaced commits that were made elsewhere, whose links this clone may not have pulled. */
  replaces: string[];
}

export function newLink(
  repo: Repository,
  { commit, diff }: { commit: Commit; diff: Diff },
  { entries, formerPatchIds, replaces }: Ties,
  combined: Combined[],
): Link {
  return defined({
    ...newHeader(repo),
    kind: "link",
    commit: commit.oid,
    entries: unique(entries).slice(-MAX_PER_COMMIT),
    // A merge's diff is other commits' work.
    patchIds:
      commit.parents.length > 1
        ? undefined
        : unique([...patchIds(diff, commit), ...formerPatchIds]),
    authored: commit.authored,
    replaces: replaces.length > 0 ? replaces : undefined,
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

/** What a squash would be tied to. `added` holds the ties of the commits that are being linked now. */
export async function combine(
  log: Log,
  squash: Squash,
  added: Map<string, Ties>,
): Promise<Combined> {
  const { base, commits, patchIds } = squash;
  const linksOn = async (oids: string[]): Promise<Link[]> =>
    (await findLinks(log, { keys: [key.local], anyOf: oids.map(key.commit) }))
      .map(({ record }) => record)
      .reverse();
  const sumsUp = (link: Link): Combined[] => link.combined?.filter((at) => at.base === base) ?? [];
  // The previous commit's link sums up all before it, so a long branch costs no more than a short.
  const latest = commits.slice(0, 2);
  const near = await linksOn(latest);
  const [tip] = await readCommits(log.repo, commits.slice(0, 1));
  const summed =
    tip?.parents.length === 1 &&
    near.some((link) => link.commit !== tip.oid && sumsUp(link).some((sum) => sum.commits));
  const [links, read] = summed ? [near, latest] : [await linksOn(commits), commits];
  const onTop = await log.list({
    keys: [key.madeHere, key.meaningful],
    anyOf: read.map(key.commit),
    where: (entry) => isCheckpoint(entry) && entry.git?.branch === squash.branch,
    limit: MAX_PER_COMMIT,
  });
  const fresh = commits.toReversed().flatMap((oid) => added.get(oid) ?? []);
  const sums = links.flatMap(sumsUp);
  const ids = [
    ...links.flatMap((link) => [...sumsUp(link), link].flatMap(({ entries }) => entries)),
    ...(await stillOnBranch(log, onTop)).map(({ id }) => id).reverse(),
    ...fresh.flatMap(({ entries }) => entries),
  ];
  const others = [
    ...read.filter((oid) => !added.has(oid) && !links.some(({ commit }) => commit === oid)),
    ...[...fresh, ...links].flatMap(({ replaces = [] }) => replaces),
    ...sums.flatMap((sum) => sum.commits ?? []),
  ];
  return {
    base,
    patchIds,
    entries: unique(ids).slice(-MAX_PER_COMMIT),
    commits: unique(others).slice(0, MAX_SQUASHED_COMMITS),
  };
}

/** Leaves out the checkpoints whose work a commit took, since that commit may have been dropped. */
async function stillOnBranch(log: Log, onTop: Entry[]): Promise<Entry[]> {
  const waiting = await unlinked(log, onTop);
  const kept = await Promise.all(
    onTop.map(
      async (entry) => waiting.includes(entry) || looksBack(log, entry, createdSecond(entry)),
    ),
  );
  return onTop.filter((_, at) => kept[at]);
}

/** What a commit takes over from those that it replaces. */
export async function inheritance(log: Log, originals: string[]): Promise<Ties> {
  const commits = await readCommits(log.repo, originals);
  const ties = await Promise.all(commits.map((commit) => tiesOf(log, commit)));
  return {
    entries: ties.flatMap(({ entries }) => entries),
    formerPatchIds: ties.flatMap(({ formerPatchIds }) => formerPatchIds),
    replaces: unique(ties.flatMap(({ replaces }) => replaces)).slice(-MAX_SQUASHED_COMMITS),
  };
}

async function tiesOf(log: Log, commit: Commit): Promise<Ties> {
  const { links, linked, following } = await directlyBehind(log, commit);
  const entries = [...following, ...linked].reverse().map(({ id }) => id);
  const known = ownPatchIds(links) ?? [];
  const matches = await matchedTo(log, commit, known);
  const needed = matches.some(({ entry }) => !entries.includes(entry.id));
  const own = links.flatMap(({ origin, record }) => (origin ? [] : record));
  const isOurs = commit.emails[0] === log.repo.author().email.toLowerCase();
  const isElsewhere = own.length === 0 && (links.length > 0 || !isOurs);
  const replaces = isElsewhere ? [commit.oid] : own.flatMap((link) => link.replaces ?? []);
  return { entries, formerPatchIds: needed ? known : [], replaces };
}
