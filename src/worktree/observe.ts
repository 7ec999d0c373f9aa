import { countChanges } from "../entry/describe.js";
import type { Change, ChangeCounts, Comparison, GitState } from "../entry/fields/git.js";
import { MAX_LISTED_CHANGES } from "../entry/limits.js";
import { readPosition } from "../git/head.js";
import { commitSubject } from "../git/object-format.js";
import { operationInProgress } from "../git/operation.js";
import type { Repository } from "../git/repository.js";
import { aheadBehind } from "../git/revisions.js";
import { readStatusLines, type Status, type StatusItem } from "../git/status.js";
import { countTracked, endOfRun, linesFrom, type StatusLines } from "../git/status-lines.js";
import { errorText } from "../support/errors.js";
import { defined } from "../support/json.js";
import { branchOrigin } from "./branch-moves.js";

export interface Observation {
  /** Null outside a repository. */
  git: GitState | null;
  /** Every change, with no limit: tracked files first, and large untracked folders last. */
  items: StatusLines;
}

/** Reads the repository's state and changes nothing. A part that fails is marked unavailable. */
export function observe(
  repo: Repository,
  compare: readonly string[] = [],
  justRead?: Status<StatusLines>,
): Promise<Observation> {
  const reading = readState(repo, compare, justRead);
  // Callers do other work before they wait for it, and that work may fail first.
  reading.catch(() => undefined);
  return reading;
}

async function readState(
  repo: Repository,
  compare: readonly string[],
  justRead: Status<StatusLines> | undefined,
): Promise<Observation> {
  if (repo.layout.standalone) return { git: null, items: [] };
  const unavailable: Record<string, string> = {};
  const reading = repo.layout.workTree
    ? Promise.resolve(justRead ?? readStatusLines(repo))
    : Promise.reject(new Error("there is no work tree"));
  repo.objects.start();
  const status = await reading.catch((error: unknown) => {
    unavailable.changes = errorText(error);
    return statusWithoutFiles(repo);
  });
  const { branch, head } = status;
  const [commit, upstream, comparisons, operation] = await Promise.all([
    head ? repo.objects.read(head) : null,
    describeUpstream(repo, status),
    Promise.all(compare.map((ref) => compareWith(repo, head, ref))),
    operationInProgress(repo),
  ]);
  if (head && !commit) unavailable.subject = "the commit is missing";
  if (!head && !branch) unavailable.head = "HEAD cannot be read";
  const items = largeFoldersLast(status.items);
  const git = defined<GitState>({
    branch,
    head,
    subject: commit && commitSubject(commit.content),
    upstream,
    changes: items.slice(0, MAX_LISTED_CHANGES).map(toChange),
    changesOmitted:
      items.length > MAX_LISTED_CHANGES ? items.length - MAX_LISTED_CHANGES : undefined,
    counts: unavailable.changes ? undefined : countsOf(items),
    comparisons: compare.length > 0 ? comparisons : undefined,
    ...branchOrigin(repo, branch, head),
    worktree: repo.layout.workTree ?? undefined,
    operation,
    unavailable: Object.keys(unavailable).length > 0 ? unavailable : undefined,
  });
  return { git, items };
}

function toChange({ status, path, from }: StatusItem): Change {
  return from === undefined ? { status, path } : { status, path, from };
}

async function statusWithoutFiles(repo: Repository): Promise<Status> {
  const { branch, head, upstream } = await readPosition(repo);
  const compared = upstream ? await compareWith(repo, head, upstream) : null;
  return { branch, head, upstream: compared, items: [] };
}

async function describeUpstream(
  repo: Repository,
  { upstream, head }: Status<StatusLines>,
): Promise<Comparison | null> {
  if (!upstream) return null;
  if (!head) return { ref: upstream.ref };
  if (upstream.ahead === undefined)
    return { ref: upstream.ref, error: "the upstream branch is gone" };
  return defined({ ...upstream, oid: (await repo.objects.resolve(upstream.ref)) ?? undefined });
}

async function compareWith(
  repo: Repository,
  head: string | null,
  ref: string,
): Promise<Comparison> {
  // The user's text goes to git on standard input, and only the hash that it names as an argument.
  const oid = await repo.objects.resolve(`${ref}^{commit}`);
  if (!oid) return { ref, error: "no such commit" };
  if (!head) return { ref, oid, error: "HEAD has no commits" };
  try {
    return { ref, oid, ...(await aheadBehind(repo, head, oid)) };
  } catch (error) {
    return { ref, oid, error: errorText(error) };
  }
}

/** A new source file must not be crowded out by an unignored folder of dependencies. */
function largeFoldersLast(items: StatusLines): StatusLines {
  if (items.length <= 200) return items;
  // Git sorts untracked files by path, so each top folder is one run.
  const loose: Run[] = [{ start: 0, end: countTracked(items) }];
  const folders: Run[] = [];
  for (let start = loose[0]?.end ?? 0, end; start < items.length; start = end) {
    const { path } = items.at(start) as StatusItem;
    const folder = path.slice(0, path.indexOf("/") + 1);
    end = folder ? endOfRun(items, start, (item) => item.path.startsWith(folder)) : start + 1;
    (folder ? folders : loose).push({ start, end });
  }
  folders.sort((a, b) => a.end - a.start - (b.end - b.start));
  const order = new Uint32Array(items.length);
  let filled = 0;
  for (const { start, end } of [...loose, ...folders]) {
    for (let at = start; at < end; at++) order[filled++] = at;
  }
  return linesFrom(items.length, (index) => items.at(order[index] as number) as StatusItem);
}

type Run = Record<"start" | "end", number>;

function countsOf(items: StatusLines): ChangeCounts {
  const tracked = countTracked(items);
  return { ...countChanges(items.slice(0, tracked)), untracked: items.length - tracked };
}
