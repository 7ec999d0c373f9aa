import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { blameLines, commitsOfPath, type CommitSearch } from "../../git/file-history.js";
import { fromRoot } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { listCommits } from "../../git/revisions.js";
import type { Log } from "../../log/log.js";
import { UserError } from "../../support/errors.js";
import { collect } from "../../support/lists.js";
import type { Place } from "../../threads/place.js";
import { looksLikeRange, resolveRange } from "../../threads/range-ends.js";

/** What `why` was asked about. */
export interface Target {
  /** Newest first. There is at least one batch, and a path's come while git is still looking. */
  batches: Iterable<CommitSearch> | AsyncIterable<CommitSearch>;
  /** From the top of the work tree. Undefined when a commit was named. */
  path?: string;
  /** Whether checkpoints of work that is not committed yet belong in the answer. */
  uncommitted: boolean;
  /** Whether HEAD is known to hold every commit. */
  isUnderHead?: boolean;
  /** Where that work is, when it is not at HEAD. */
  top?: Place;
}

/** As in git, a name that could be either is a commit unless `asPath` is set. */
export async function resolveTarget(
  repo: Repository,
  opening: Promise<Log>,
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
    if (commit) return { batches: [{ commits: [commit] }], uncommitted: commit === head };
    const isRange = looksLikeRange(typed) && !isOnDisk(repo, typed) && !isOnDisk(repo, file);
    if (isRange) return range(await opening, typed);
  }
  if (first === undefined || isOnDisk(repo, typed)) return history(repo, typed);
  return blame(repo, file, Number(first), Number(last));
}

async function range(log: Log, typed: string): Promise<Target> {
  const { from, to, isSymmetric } = await resolveRange(log, typed);
  const [start, end] = [from?.tip, to.tip];
  const revisions =
    start && end && isSymmetric
      ? { from: `${start}...${end}` }
      : { from: end ?? [], not: start ? [start] : [] };
  const commits = end ? await listCommits(log.repo, revisions) : [];
  return {
    batches: [{ commits }],
    uncommitted: !to.isPast && (start !== end || from?.branch !== to.branch),
    top: to,
  };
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
  const path = fromRoot(repo, absolute);
  if (path === ".." || path.startsWith("../") || isAbsolute(path)) {
    throw new UserError(`'${typed}' is outside the repository`, { hint: "name a file inside it" });
  }
  return path || ".";
}

function history(repo: Repository, typed: string): Target {
  const path = fromTop(repo, typed);
  const unknown = (): UserError =>
    new UserError(`'${typed}' is neither a commit nor a path in this history`, {
      hint: "give a commit, a path or <path>:<line>",
    });
  if (typed === "") throw unknown();
  async function* batches(): AsyncGenerator<CommitSearch> {
    const seen = new Set<string>();
    for await (const { commits, failure } of commitsOfPath(repo, path, { followRenames: true })) {
      for (const commit of commits) seen.add(commit);
      // Before the first commit git fails too, but then there is no history to miss.
      const failed = failure !== undefined && !!(await repo.objects.resolve("HEAD"));
      if (seen.size === 0 && !failed && !isOnDisk(repo, typed)) throw unknown();
      if (!failed) {
        yield { commits };
        continue;
      }
      // Looking for a rename takes the contents of old files, which a partial clone may lack.
      const rest = await collect(commitsOfPath(repo, path, { followRenames: false }));
      const more = rest.flatMap((batch) => batch.commits).filter((commit) => !seen.has(commit));
      yield { commits: [...commits, ...more], failure };
    }
  }
  return { batches: batches(), path, uncommitted: true, isUnderHead: true };
}

async function blame(
  repo: Repository,
  typed: string,
  first: number,
  last: number,
): Promise<Target> {
  const path = fromTop(repo, typed);
  if (isOnDisk(repo, typed) && !(await repo.objects.resolve(`HEAD:${path}`))) {
    return { batches: [{ commits: [] }], path, uncommitted: true };
  }
  const lines = { first, last, onDisk: isOnDisk(repo, typed) };
  const { commits, hasUncommitted, failure } = await blameLines(repo, path, lines);
  if (failure !== undefined) {
    throw new UserError(`cannot blame '${typed}': ${failure}`, {
      hint: "check the path and the line number; in a partial clone, run 'git blame' on the file first to fetch its old versions",
    });
  }
  return { batches: [{ commits }], path, uncommitted: hasUncommitted };
}
