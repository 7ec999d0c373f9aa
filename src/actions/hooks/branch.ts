import { existsSync } from "node:fs";
import { join } from "node:path";
import { readBranchSteps, type Branch, type BranchStep } from "../../git/reflog.js";
import type { Repository } from "../../git/repository.js";
import { listParents, mergeBase } from "../../git/revisions.js";
import { unique } from "../../support/lists.js";
import { MAX_SQUASHED_COMMITS } from "../why/relations.js";

/** The current branch, with as many moves as a squash of it can hold. */
export const readBranch = (repo: Repository): Promise<Branch> =>
  readBranchSteps(repo, MAX_SQUASHED_COMMITS);

/** Whether a rebase made the latest commit, and not the user while the rebase had stopped. */
export function isReplaying({ layout }: Repository, { steps }: Branch): boolean {
  const marks = ["rebase-merge", "rebase-apply"];
  if (!marks.some((mark) => existsSync(join(layout.gitDir, mark)))) return false;
  return !steps[0]?.action.startsWith("commit");
}

export function creationOf({ steps }: Branch): BranchStep | undefined {
  return steps.find(({ action }) => /^branch: (Created from|Reset to) /.test(action));
}

/** The commits that a squash of the branch would hold. */
export interface Range {
  base: string;
  /** Newest first. */
  commits: string[];
}

/** Where the branch may be squashed from: where it left the main line, and where it was created. */
export async function squashRanges(
  repo: Repository,
  branch: Branch,
  tip: string,
): Promise<Range[]> {
  const names = unique([
    ...["main", "master", "trunk", "develop"],
    ...repo.config.all("init.defaultBranch"),
  ]);
  const refs = [
    ...names.flatMap((name) => (name === branch.name ? [] : `refs/heads/${name}`)),
    ...["origin", "upstream"]
      .filter((remote) => repo.config.text(`remote.${remote}.url`))
      .flatMap((remote) => ["HEAD", ...names].map((name) => `refs/remotes/${remote}/${name}`)),
  ];
  const resolved = await Promise.all(refs.map((ref) => repo.objects.resolve(ref)));
  const trunks = unique(resolved.filter((oid) => oid !== null));
  const creation = creationOf(branch);
  const since = creation ? branch.steps.slice(0, branch.steps.indexOf(creation)) : [];
  const onlyCommits = since[0]?.oid === tip && since.every(({ action }) => /^commit:/.test(action));
  // The usual case needs no walk, since the reflog lists the commits.
  const own = creation &&
    onlyCommits && { base: creation.oid, commits: since.map(({ oid }) => oid) };
  if (own && trunks.includes(own.base)) return [own];
  const stacked = creation && !names.includes(branch.name ?? "") && !trunks.includes(creation.oid);
  const ranges = await Promise.all([
    trunks.length > 0 && rangeAfter(repo, tip, trunks),
    stacked && (own || rangeAfter(repo, tip, [creation.oid])),
  ]);
  const found = ranges.filter((range) => !!range);
  return found.filter(({ base }, at) => at === 0 || base !== found[0]?.base);
}

async function rangeAfter(repo: Repository, tip: string, stops: string[]): Promise<Range | null> {
  const listed = await listParents(repo, { from: tip, not: stops, max: MAX_SQUASHED_COMMITS + 1 });
  const commits = listed.map(({ oid }) => oid);
  const edges = unique(listed.flatMap(({ parents }) => parents)).filter(
    (oid) => !commits.includes(oid),
  );
  if (edges[0] === undefined || commits.length > MAX_SQUASHED_COMMITS) return null;
  // The main line was merged in, and a forge diffs from the latest such merge.
  const base = edges.length > 1 ? await mergeBase(repo, tip, ...stops) : edges[0];
  return base ? { base, commits } : null;
}
