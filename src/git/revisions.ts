import { LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";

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

const revList = (repo: Repository, range: CommitRange, ...options: string[]): Promise<string> =>
  repo.git(["rev-list", ...options, ...rangeArguments(range)], LITERAL_PATHS);

const hashesIn = (output: string): string[] => output.match(/\w+/g) ?? [];

/** The hashes in a range, newest first. Throws if git cannot walk it all. */
export async function listCommits(repo: Repository, range: CommitRange): Promise<string[]> {
  return hashesIn(await revList(repo, range));
}

/** The same, but in a damaged or partial history it gives as many as git could list. */
export async function listReadableCommits(repo: Repository, range: CommitRange): Promise<string[]> {
  const { stdout } = await repo.tryGit(["rev-list", ...rangeArguments(range)], LITERAL_PATHS);
  return hashesIn(stdout.toString("latin1"));
}

/** The commits in a range, newest first, each with its parents. Throws if git cannot walk it. */
export async function listParents(
  repo: Repository,
  range: CommitRange,
): Promise<{ oid: string; parents: string[] }[]> {
  return (await revList(repo, range, "--parents")).split("\n").flatMap((line) => {
    const [oid, ...parents] = line.split(" ");
    return oid ? { oid, parents } : [];
  });
}

/** Throws if git cannot walk the range. */
export async function countCommits(repo: Repository, range: CommitRange): Promise<number> {
  return Number(await revList(repo, range, "--count"));
}

/** How many commits only `ours` has, and how many only `theirs`. Throws if git cannot tell. */
export async function aheadBehind(
  repo: Repository,
  ours: string,
  theirs: string,
): Promise<{ ahead: number; behind: number }> {
  const counts = await revList(repo, { from: `${ours}...${theirs}` }, "--left-right", "--count");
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

/** Both are hashes. A commit counts as its own ancestor, and a missing one as nobody's. */
export async function isAncestor(repo: Repository, older: string, newer: string): Promise<boolean> {
  if (older === newer) return true;
  return (await repo.tryGit(["merge-base", "--is-ancestor", older, newer])).status === 0;
}

/** Whether the repository has every object of a commit and of its history. */
export async function hasAllObjects(repo: Repository, commit: string): Promise<boolean> {
  return (await repo.tryGit(["rev-list", "--objects", "--quiet", commit, "--"])).status === 0;
}

export async function isShallow(repo: Repository): Promise<boolean> {
  return (await repo.git(["rev-parse", "--is-shallow-repository"])) === "true";
}
