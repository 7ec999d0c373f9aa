import { countChanges } from "../entry/describe.js";
import type { Change, Comparison, GitState } from "../entry/fields/git.js";
import { MAX_LISTED_CHANGES } from "../entry/limits.js";
import { readPosition } from "../git/head.js";
import { commitSubject } from "../git/object-format.js";
import { operationInProgress } from "../git/operation.js";
import type { Repository } from "../git/repository.js";
import { aheadBehind } from "../git/revisions.js";
import { readStatus, type Status, type StatusItem } from "../git/status.js";
import { errorText } from "../support/errors.js";
import { defined } from "../support/json.js";
import { chunksOf } from "../support/lists.js";
import { branchOrigin } from "./branch-moves.js";

export interface Observation {
  /** Null outside a repository. */
  git: GitState | null;
  /** Every change, with no limit: tracked files first, and large untracked folders last. */
  items: StatusItem[];
}

/** Reads the repository's state and changes nothing. A part that fails is marked unavailable. */
export function observe(
  repo: Repository,
  compare: readonly string[] = [],
  justRead?: Status,
): Promise<Observation> {
  const reading = readState(repo, compare, justRead);
  // Callers do other work before they wait for it, and that work may fail first.
  reading.catch(() => undefined);
  return reading;
}

async function readState(
  repo: Repository,
  compare: readonly string[],
  justRead: Status | undefined,
): Promise<Observation> {
  if (repo.layout.standalone) return { git: null, items: [] };
  const unavailable: Record<string, string> = {};
  const reading = repo.layout.workTree
    ? Promise.resolve(justRead ?? readStatus(repo))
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
    counts: unavailable.changes ? undefined : countChanges(items),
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
  { upstream, head }: Status,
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
function largeFoldersLast(items: StatusItem[]): StatusItem[] {
  if (items.length <= 200) return items;
  // Git lists tracked files first and sorts by path, so each top folder is one run.
  const loose: StatusItem[] = [];
  const runs: StatusItem[][] = [];
  for (let at = 0; at < items.length;) {
    const item = items[at] as StatusItem;
    const folder = item.status === "??" ? item.path.slice(0, item.path.indexOf("/") + 1) : "";
    const end = folder ? endOfFolder(items, at, folder) : at + 1;
    if (folder) runs.push(items.slice(at, end));
    else loose.push(item);
    at = end;
  }
  runs.sort((a, b) => a.length - b.length);
  // A call takes only so many arguments.
  return [...chunksOf(runs, 10_000)].reduce((ordered, some) => ordered.concat(...some), loose);
}

/** Where the untracked files under a folder end, given one of them. Git lists them last, in order. */
function endOfFolder(items: readonly StatusItem[], inside: number, folder: string): number {
  let [last, beyond] = [inside, items.length];
  while (beyond - last > 1) {
    const middle = (last + beyond) >>> 1;
    if (items[middle]?.path.startsWith(folder)) last = middle;
    else beyond = middle;
  }
  return beyond;
}
