import { unique } from "../support/lists.js";
import { fromRoot, isInWorkTree, LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";
import { rangeArguments, type CommitRange } from "./revisions.js";
import { gitComplaint, type GitResult } from "./run.js";
import type { Version } from "./status.js";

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

// Each batch may cost its reader a git process, so after the first they are left to fill.
const BATCH_MS = 50;

/**
 * The commits up to HEAD that changed a path, newest first, in batches as git finds them. Only the
 * last batch may be empty or have a failure. A caller who stops early stops git.
 */
export async function* commitsOfPath(
  repo: Repository,
  path: string,
  { followRenames }: { followRenames: boolean },
): AsyncGenerator<CommitSearch> {
  const follow = followRenames ? ["--follow"] : [];
  const walk = new AbortController();
  let output = "";
  let wake = (): void => undefined;
  const ending = repo.tryGit(["log", ...follow, "--format=%H", "--no-patch", "HEAD", "--", path], {
    env: { ...LITERAL_PATHS.env, GIT_FLUSH: "1" },
    // The default cache of 96 MB makes this walk no quicker.
    config: ["core.deltaBaseCacheLimit=16m", "log.follow=false"],
    signal: walk.signal,
    onOutput(chunk) {
      output += chunk.toString();
      wake();
    },
  });
  const takeCommits = (): string[] => {
    const lines = output.split("\n");
    output = lines.pop() ?? "";
    return lines.filter(Boolean);
  };
  let result: GitResult | undefined;
  try {
    let pause = new Promise<undefined>((resolve) => (wake = () => resolve(undefined)));
    while (!(result = await Promise.race([ending, pause]))) {
      const commits = takeCommits();
      pause = new Promise((resolve) => setTimeout(resolve, BATCH_MS, undefined).unref());
      if (commits.length > 0) yield { commits };
    }
    yield {
      commits: takeCommits(),
      failure: result.status === 0 ? undefined : gitComplaint(result),
    };
  } finally {
    if (!result) walk.abort();
  }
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

/**
 * The address of whoever first committed some text to a file. It is empty when nobody has, and
 * undefined when git cannot say. The path starts at the top of the work tree.
 */
export async function firstAuthorOf(
  repo: Repository,
  text: string,
  path: string,
): Promise<string | undefined> {
  const { status, stdout } = await repo.tryGit(
    ["log", "--format=%ae", "--reverse", "--no-textconv", `-S${text}`, "--", `:(literal)${path}`],
    { config: ["log.follow=false"] },
  );
  return status === 0 ? stdout.toString().split("\n")[0] : undefined;
}

/** The author date of a file's last commit. Undefined if it has none, or has changed since. */
export async function committedAt(repo: Repository, path: string): Promise<string | undefined> {
  if (!isInWorkTree(repo, path)) return undefined;
  const ask = async (...args: string[]): Promise<string> => {
    const result = await repo.tryGit([...args, "--", fromRoot(repo, path)], LITERAL_PATHS);
    return result.status === 0 ? result.stdout.toString().trim() : "";
  };
  const [changed, date] = await Promise.all([
    ask("status", "--porcelain", "--ignored"),
    ask("log", "-1", "--no-follow", "--format=%aI"),
  ]);
  return changed === "" && date !== "" ? date : undefined;
}
