import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Repository } from "../../git/repository.js";
import { gitComplaint, type GitResult } from "../../git/run.js";
import { UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { LITERAL_PATHS } from "../../git/commits.js";

/** What `why` was asked about. */
export interface Target {
  /** Newest first. */
  commits: string[];
  /** From the top of the work tree. Undefined when a commit was named. */
  path?: string;
  /** Whether checkpoints of work that is not committed yet belong in the answer. */
  uncommitted: boolean;
  /** What git said, when it could not list all the commits. */
  failure?: string;
}

/** As in git, a name that could be either is a commit unless `asPath` is set. */
export async function resolveTarget(
  repo: Repository,
  typed: string,
  asPath: boolean,
): Promise<Target> {
  const [, file = typed, first, last = first] = /^([^]+):(\d+)(?:[-,](\d+))?$/.exec(typed) ?? [];
  if (!asPath) {
    // `:/text` would take a suffix as part of its text, so it is peeled in a second step.
    const named = await repo.objects.resolve(typed);
    const [commit, head] = await Promise.all([
      named && repo.objects.resolve(`${named}^{commit}`),
      repo.objects.resolve("HEAD"),
    ]);
    if (commit) return { commits: [commit], uncommitted: commit === head };
  }
  if (first === undefined || isOnDisk(repo, typed)) return history(repo, typed);
  return blame(repo, file, Number(first), Number(last));
}

function isOnDisk(repo: Repository, typed: string): boolean {
  try {
    return !!lstatSync(resolve(repo.layout.cwd, typed));
  } catch {
    return false;
  }
}

function fromTop(repo: Repository, typed: string): string {
  let absolute = resolve(repo.layout.cwd, typed);
  if (isAbsolute(typed) && isOnDisk(repo, typed)) {
    absolute = join(realpathSync.native(dirname(absolute)), basename(absolute));
  }
  const path = relative(repo.root, absolute).split(sep).join("/");
  if (path === ".." || path.startsWith("../") || isAbsolute(path)) {
    throw new UserError(`'${typed}' is outside the repository`, { hint: "name a file inside it" });
  }
  return path || ".";
}

async function history(repo: Repository, typed: string): Promise<Target> {
  const path = fromTop(repo, typed);
  const list = (...options: string[]): Promise<GitResult> =>
    repo.tryGit(
      ["log", ...options, "--format=%H", "--no-patch", "HEAD", "--", path],
      // The default cache of 96 MB makes this walk no quicker.
      { ...LITERAL_PATHS, config: ["core.deltaBaseCacheLimit=16m", "log.follow=false"] },
    );
  const result = await list("--follow");
  // Before the first commit git fails too, but then there is no history to miss.
  const failed = result.status !== 0 && !!(await repo.objects.resolve("HEAD"));
  // Looking for a rename takes the contents of old files, which a partial clone may lack.
  const listings = failed ? [result, await list()] : [result];
  const commits = unique(listings.flatMap(({ stdout }) => stdout.toString().match(/\w+/g) ?? []));
  if (typed === "" || (commits.length === 0 && !failed && !isOnDisk(repo, typed))) {
    throw new UserError(`'${typed}' is neither a commit nor a path in this history`, {
      hint: "give a commit, a path or <path>:<line>",
    });
  }
  return { commits, path, uncommitted: true, failure: failed ? gitComplaint(result) : undefined };
}

async function blame(
  repo: Repository,
  typed: string,
  first: number,
  last: number,
): Promise<Target> {
  const path = fromTop(repo, typed);
  if (isOnDisk(repo, typed) && !(await repo.objects.resolve(`HEAD:${path}`))) {
    return { commits: [], path, uncommitted: true };
  }
  const revision = isOnDisk(repo, typed) ? [] : ["HEAD"];
  const range = `${first},${last}`;
  const result = await repo.tryGit(["blame", "--porcelain", "-L", range, ...revision, "--", path]);
  if (result.status !== 0) {
    throw new UserError(`cannot blame '${typed}': ${gitComplaint(result)}`, {
      hint: "check the path and the line number; in a partial clone, run 'git blame' on the file first to fetch its old versions",
    });
  }
  const lines = result.stdout.toString("latin1").split("\n");
  const blamed = unique(lines.flatMap((line) => /^([0-9a-f]{40,64}) \d+ \d/.exec(line)?.[1] ?? []));
  const commits = blamed.filter((commit) => !/^0+$/.test(commit));
  return { commits, path, uncommitted: commits.length < blamed.length };
}
