import { LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";
import { GitError } from "./run.js";

/** A part of the history. Its commits and refs must be ours or hashes, never a user's text. */
export interface CommitRange {
  from: string | readonly string[];
  /** Also starts from every local branch. */
  allBranches?: boolean;
  /** Leaves out these commits and their ancestors. */
  not?: readonly string[];
  /** Leaves out what any remote-tracking branch has. */
  notOnRemotes?: boolean;
  /** Keeps only the commits that change one of these paths. */
  paths?: readonly string[];
  /** Keeps only the commits made since this time, in seconds. */
  since?: number;
  /** Keeps only so many of the newest. */
  max?: number;
  firstParent?: boolean;
  noMerges?: boolean;
}

/** What ends the command line of `git rev-list` or `git log`. Run it with `LITERAL_PATHS`. */
export function rangeArguments(range: CommitRange): string[] {
  const { from, not = [], paths = [], since, max = Infinity } = range;
  return [
    ...(max < Infinity ? [`--max-count=${max}`] : []),
    ...(since === undefined ? [] : [`--max-age=${since}`]),
    ...(range.firstParent ? ["--first-parent"] : []),
    ...(range.noMerges ? ["--no-merges"] : []),
    ...(range.allBranches ? ["--branches"] : []),
    ...[from].flat(),
    ...not.map((commit) => `^${commit}`),
    ...(range.notOnRemotes ? ["--not", "--remotes"] : []),
    "--",
    ...paths,
  ];
}

/** The hashes in a range, newest first. Throws if git cannot walk it all. */
export async function listCommits(repo: Repository, range: CommitRange): Promise<string[]> {
  const result = await repo.tryGit(["rev-list", ...rangeArguments(range)], LITERAL_PATHS);
  if (result.status !== 0) throw new GitError("rev-list", result);
  return hashesIn(result.stdout);
}

/** The same, but in a damaged or partial history it gives as many as git could list. */
export async function listReadableCommits(repo: Repository, range: CommitRange): Promise<string[]> {
  const { stdout } = await repo.tryGit(["rev-list", ...rangeArguments(range)], LITERAL_PATHS);
  return hashesIn(stdout);
}

const hashesIn = (output: Buffer): string[] => output.toString("latin1").match(/\w+/g) ?? [];

/** The commits in a range, newest first, each with its parents. Throws if git cannot walk it. */
export async function listParents(
  repo: Repository,
  range: CommitRange,
): Promise<{ oid: string; parents: string[] }[]> {
  const listing = await repo.git(
    ["rev-list", "--parents", ...rangeArguments(range)],
    LITERAL_PATHS,
  );
  return listing.split("\n").flatMap((line) => {
    const [oid, ...parents] = line.split(" ");
    return oid ? { oid, parents } : [];
  });
}

/** Throws if git cannot walk the range. */
export async function countCommits(repo: Repository, range: CommitRange): Promise<number> {
  return Number(await repo.git(["rev-list", "--count", ...rangeArguments(range)], LITERAL_PATHS));
}

/** How many commits only `ours` has, and how many only `theirs`. Throws if git cannot tell. */
export async function aheadBehind(
  repo: Repository,
  ours: string,
  theirs: string,
): Promise<{ ahead: number; behind: number }> {
  const counts = await repo.git([
    "rev-list",
    "--left-right",
    "--count",
    `${ours}...${theirs}`,
    "--",
  ]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  return { ahead, behind };
}

/** The best common ancestor of a commit and any of the others. Null when git finds none. */
export async function mergeBase(
  repo: Repository,
  commit: string,
  ...others: string[]
): Promise<string | null> {
  const { status, stdout } = await repo.tryGit(["merge-base", commit, ...others]);
  return status === 0 ? stdout.toString().trim() : null;
}

export async function isShallow(repo: Repository): Promise<boolean> {
  return (await repo.git(["rev-parse", "--is-shallow-repository"])) === "true";
}
