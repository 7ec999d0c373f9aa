import { createdSecond } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { readCommit, readCommits, type Commit } from "../../git/commits.js";
import { readDiffs } from "../../git/diffs.js";
import { patchIds } from "../../git/patch-ids.js";
import type { Repository } from "../../git/repository.js";
import {
  isAncestor,
  listReadableCommits,
  mergeBase,
  type CommitRange,
} from "../../git/revisions.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { findLinks } from "../../threads/links.js";
import { CLOCK_SKEW_SECONDS, matchedTo, type Match } from "./matched.js";
import { diffsOf, MAX_SQUASHED_COMMITS } from "./relations.js";

/** A commit with the patch ids that a copy of it shares. */
interface Patch {
  commit: Commit;
  ids: string[];
}

/**
 * Whether the history of `top` holds a branch's work up to `tip` as a squash, or as a copy of each
 * commit. Both are hashes. It is false for a true merge, which ancestry shows. The links of `entry`,
 * a checkpoint of the branch, also identify commits that are gone or were never fetched.
 */
export async function wasCopiedInto(
  repo: Repository,
  tip: string,
  top: string,
  entry: Entry,
): Promise<boolean> {
  const last = await readCommit(repo, tip);
  if (!last) return linksShowCopy(repo, tip, top, entry);
  const base = await mergeBase(repo, tip, top);
  if (!base || base === tip || base === top) return false;
  const [whole] = await readDiffs(repo, [{ commit: tip, base }]);
  const path = whole?.files[0]?.path;
  if (!whole || path === undefined) return false;
  // A copy comes later and changes this file too, which spares the diffs of most of a busy history.
  const later = { from: top, not: [base], since: last.committed - CLOCK_SKEW_SECONDS };
  const near = await readPatches(repo, { ...later, paths: [path] });
  if (near.length === 0) return false;
  if (holds(near, patchIds(whole))) return true;
  const own = (await readPatches(repo, { from: tip, not: [base] })).filter(
    ({ ids }) => ids.length > 0,
  );
  if (own.some(({ ids }) => holds(near, ids))) {
    const all = await readPatches(repo, later);
    if (own.every(({ ids }) => holds(all, ids))) return true;
  }
  // The branch may have gone on in another clone before it was squashed.
  return squashes(repo, await matchesIn(await openLog(repo), near), tip, entry);
}

async function linksShowCopy(
  repo: Repository,
  tip: string,
  top: string,
  entry: Entry,
): Promise<boolean> {
  const log = await openLog(repo);
  const links = await findLinks(log, { keys: [key.commit(tip)] });
  if (links.length === 0) return false;
  const since = createdSecond(entry) - CLOCK_SKEW_SECONDS;
  const matches = await matchesIn(log, await readPatches(repo, { from: top, since }));
  if (await squashes(repo, matches, tip, entry)) return true;
  // A cherry-pick copies one commit, while a rebase copies those before it too.
  const earlier = links.flatMap(({ record }) => record.combined?.at(-1)?.entries ?? []);
  return (
    matches.some(({ original }) => original === tip) &&
    earlier.every((id) => matches.some((match) => match.entry.id === id))
  );
}

/** Whether a squash holds the checkpoint, and the branch has no commit that came after it. */
async function squashes(
  repo: Repository,
  matches: Match[],
  tip: string,
  entry: Entry,
): Promise<boolean> {
  for (const { by, original, entry: held } of matches) {
    if (by !== "combined-patch-id" || held.id !== entry.id) continue;
    if (original === tip || !(await isAncestor(repo, original, tip))) return true;
  }
  return false;
}

async function matchesIn(log: Log, patches: Patch[]): Promise<Match[]> {
  return (await Promise.all(patches.map(({ commit, ids }) => matchedTo(log, commit, ids)))).flat();
}

const holds = (patches: Patch[], wanted: string[]): boolean =>
  patches.some(({ ids }) => ids.some((id) => wanted.includes(id)));

/** The newest commits of a range, without merges. */
async function readPatches(repo: Repository, range: CommitRange): Promise<Patch[]> {
  const newest = { ...range, noMerges: true, max: MAX_SQUASHED_COMMITS };
  const commits = await readCommits(repo, await listReadableCommits(repo, newest));
  const diffs = await diffsOf(repo, commits);
  return diffs.map((diff, at) => {
    const commit = commits[at] as Commit;
    return { commit, ids: patchIds(diff, commit) };
  });
}
