import { createdSecond } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { branchRefs } from "../../git/branches.js";
import { type Commit } from "../../git/commits.js";
import type { Diff } from "../../git/diffs.js";
import type { Repository } from "../../git/repository.js";
import { isAncestor } from "../../git/revisions.js";
import type { Log } from "../../log/log.js";
import { memoised } from "../../support/memoised.js";
import { checkpointsOn, NEARBY_SECONDS, pathsOf, unlinked, workOf } from "./relations.js";
import { withoutBystanders } from "./writers.js";

/** Finds what a commit's author saved on top of its parent, for a commit that no hook saw. */
export async function inferenceCandidates(log: Log, commit: Commit): Promise<Entry[]> {
  const [parent, ...others] = commit.parents;
  if (!parent || others.length > 0) return [];
  const before = (await checkpointsOn(log, parent, commit.emails)).filter(
    (entry) => createdSecond(entry) <= commit.committed,
  );
  // A hook's link is better evidence, so checkpoints that have one are left out.
  return unlinked(log, before);
}

/**
 * The candidates that were saved while this commit's changes were being written. `descendant` is a
 * commit that is known to hold this one, which spares a walk for a branch that is there.
 */
export async function inferFrom(
  repo: Repository,
  commit: Commit,
  diff: Diff,
  candidates: Entry[],
  descendant: string | null,
): Promise<Entry[]> {
  const committed = new Set(diff.files.map(({ path }) => path));
  const holdsCommit = memoised((branch: string) =>
    branchHolds(repo, branch, commit.oid, descendant),
  );
  const verdicts = candidates.map(async (entry) => {
    const work = pathsOf(workOf(repo, entry));
    const related =
      work.length > 0
        ? work.some((path) => committed.has(path))
        : commit.committed - createdSecond(entry) <= NEARBY_SECONDS;
    if (!related) return false;
    // Once the branch is deleted, only files in common show the tie.
    return (await holdsCommit(entry.git?.branch ?? "")) ?? work.length > 0;
  });
  const kept = await Promise.all(verdicts);
  const related = candidates.filter((_, at) => kept[at]);
  return withoutBystanders(repo, related, candidates, committed);
}

/** Undefined when no branch has that name, here or on a remote. */
async function branchHolds(
  repo: Repository,
  branch: string,
  commit: string,
  descendant: string | null,
): Promise<boolean | undefined> {
  const refs = await branchRefs(repo, branch);
  if (refs.length === 0) return undefined;
  if (refs.some(({ oid }) => oid === descendant)) return true;
  return (await Promise.all(refs.map(({ oid }) => isAncestor(repo, commit, oid)))).includes(true);
}
