import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import type { Log } from "../../log/log.js";
import { isAncestor, type Commit } from "../../git/commits.js";
import type { Diff } from "../../git/diffs.js";
import { checkpointsOn, NEARBY_SECONDS } from "./relations.js";
import { pathsOf, savedAt, unlinked, workOf } from "./relations.js";
import { withoutBystanders } from "./writers.js";

/** For a commit that no hook saw: what its author saved on top of its parent, before making it. */
export async function inferenceCandidates(log: Log, commit: Commit): Promise<Entry[]> {
  const [parent, ...others] = commit.parents;
  if (!parent || others.length > 0) return [];
  const before = (await checkpointsOn(log, parent, commit.emails)).filter(
    (entry) => savedAt(entry) <= commit.committed,
  );
  // Where a hook has placed a checkpoint, it knew better.
  return unlinked(log, before);
}

/** The candidates that were saved while this commit's changes were being written. */
export async function inferFrom(
  repo: Repository,
  commit: Commit,
  diff: Diff,
  candidates: Entry[],
): Promise<Entry[]> {
  const committed = new Set(diff.files.map(({ path }) => path));
  const branches = new Map<string, Promise<boolean | undefined>>();
  const verdicts = candidates.map(async (entry) => {
    const work = pathsOf(workOf(repo, entry));
    const related =
      work.length > 0
        ? work.some((path) => committed.has(path))
        : commit.committed - savedAt(entry) <= NEARBY_SECONDS;
    if (!related) return false;
    const branch = entry.git?.branch ?? "";
    if (!branches.has(branch)) branches.set(branch, branchHolds(repo, branch, commit.oid));
    // Once the branch is deleted, only shared files can speak for the tie.
    return (await branches.get(branch)) ?? work.length > 0;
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
): Promise<boolean | undefined> {
  const remotes = repo.config
    .names()
    .flatMap((name) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? []);
  const places = ["heads", ...remotes.map((remote) => `remotes/${remote}`)];
  const tips = await Promise.all(places.map((at) => repo.objects.resolve(`refs/${at}/${branch}`)));
  const found = tips.filter((tip) => tip !== null);
  if (found.length === 0) return undefined;
  return (await Promise.all(found.map((tip) => isAncestor(repo, commit, tip)))).includes(true);
}
