import { unique } from "../support/lists.js";
import { LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";
import { rangeArguments, type CommitRange } from "./revisions.js";
import { gitComplaint } from "./run.js";
import type { Version } from "./status.js";

/** The commits of a range with their subjects, newest first. Empty when git cannot walk it. */
export async function listSubjects(
  repo: Repository,
  range: CommitRange,
): Promise<{ oid: string; subject: string }[]> {
  const args = ["log", "--format=%H %s", ...rangeArguments(range)];
  const lines = (await repo.git(args, LITERAL_PATHS).catch(() => "")).matchAll(/^(\w+) ([^\n]*)/gm);
  return Array.from(lines, ([, oid = "", subject = ""]) => ({ oid, subject }));
}

export interface LoggedCommit {
  oid: string;
  parents: string[];
  /** In seconds. */
  committed: number;
  authored: number;
  email: string;
  subject: string;
  body: string;
  /** True when `base` has it and the tip does not. */
  isDropped: boolean;
}

/**
 * The newest commits of a tip, or those in which it differs from `base`. Undefined when git cannot
 * list them, as when `base` has been pruned.
 */
export async function logCommits(
  repo: Repository,
  { tip, base, max }: { tip: string; base?: string; max: number },
): Promise<LoggedCommit[] | undefined> {
  const { status, stdout } = await repo.tryGit([
    ...["rev-list", `--max-count=${max}`, "--no-commit-header", "--encoding=UTF-8"],
    "--format=%x1e%m%x1f%ct%x1f%H%x1f%P%x1f%at%x1f%ae%x1f%s%x1f%b",
    ...(base ? ["--left-right", `${base}...${tip}`] : [tip]),
    "--",
  ]);
  if (status !== 0) return undefined;
  const texts = stdout.toString().split("\x1e");
  return texts.flatMap((text) => {
    const [side, committed, oid = "", parents, authored, email = "", subject = "", body = ""] =
      text.split("\x1f");
    if (!/^[0-9a-f]{40,64}$/.test(oid)) return [];
    return {
      oid,
      parents: parents ? parents.split(" ") : [],
      committed: Number(committed),
      authored: Number(authored),
      email,
      subject,
      body,
      isDropped: side === "<",
    };
  });
}

/** A version of a file that some commit introduced. */
export interface CommittedVersion {
  /** Latin-1, so that any bytes survive. */
  name: string;
  /** Null for a deletion. */
  version: Version | null;
}

const MAX_COMMITS_WITH_FILES = 200;

/** What the newest commits of a range did to files, newest first, as far as git can read them. */
export async function versionsCommitted(
  repo: Repository,
  range: CommitRange,
): Promise<CommittedVersion[]> {
  const { stdout } = await repo.tryGit(
    [
      ...["log", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--root"],
      ...["--full-history", "--diff-merges=first-parent", "--format="],
      ...rangeArguments({ max: MAX_COMMITS_WITH_FILES, ...range }),
    ],
    { ...LITERAL_PATHS, config: ["log.follow=false"] },
  );
  const lines = stdout.toString("latin1").matchAll(/:\d+ (\d+) \w+ (\w+) [A-Z]\0([^\0]*)\0/g);
  return Array.from(lines, ([, mode = "", oid = "", name = ""]) => ({
    name,
    version: mode === "000000" ? null : { mode, oid },
  }));
}

/** Commits that git found, and what it said if it could not finish. */
export interface CommitSearch {
  commits: string[];
  failure?: string;
}

/** The commits up to HEAD that changed a path, newest first. */
export async function commitsOfPath(
  repo: Repository,
  path: string,
  { followRenames }: { followRenames: boolean },
): Promise<CommitSearch> {
  const result = await repo.tryGit(
    [
      "log",
      ...(followRenames ? ["--follow"] : []),
      "--format=%H",
      "--no-patch",
      "HEAD",
      "--",
      path,
    ],
    // The default cache of 96 MB makes this walk no quicker.
    { ...LITERAL_PATHS, config: ["core.deltaBaseCacheLimit=16m", "log.follow=false"] },
  );
  const commits = result.stdout.toString().match(/\w+/g) ?? [];
  return { commits, failure: result.status === 0 ? undefined : gitComplaint(result) };
}

/** The commits that last changed some lines of a file, as it is on disk or else at HEAD. */
export async function blameLines(
  repo: Repository,
  path: string,
  { first, last, onDisk }: { first: number; last: number; onDisk: boolean },
): Promise<CommitSearch & { hasUncommitted: boolean }> {
  const range = ["-L", `${first},${last}`, ...(onDisk ? [] : ["HEAD"])];
  const result = await repo.tryGit(["blame", "--porcelain", ...range, "--", path]);
  const lines = result.stdout.toString("latin1").split("\n");
  const blamed = unique(lines.flatMap((line) => /^([0-9a-f]{40,64}) \d+ \d/.exec(line)?.[1] ?? []));
  const commits = blamed.filter((commit) => !/^0+$/.test(commit));
  const failure = result.status === 0 ? undefined : gitComplaint(result);
  return { commits, failure, hasUncommitted: commits.length < blamed.length };
}
