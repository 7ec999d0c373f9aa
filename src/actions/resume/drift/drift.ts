import { countChanges } from "../../../entry/describe.js";
import type { GitState } from "../../../entry/fields/git.js";
import type { Entry } from "../../../entry/schema.js";
import { projectionMatcher } from "../../../formats/list.js";
import { operationInProgress } from "../../../git/operation.js";
import type { Repository } from "../../../git/repository.js";
import type { Place } from "../../../threads/place.js";
import { otherWorktreeOf, type Present } from "../../../worktree/present.js";
import { missingBase, type MissingBase } from "../../../worktree/rescue/base-commit.js";
import { isFromElsewhere } from "../../../worktree/rescue/carried.js";
import { FileJudge } from "./files.js";
import type { FileDrift } from "./verdict.js";
import { historyDrift, type HistoryDrift } from "./history.js";

/** What has changed since a checkpoint. */
export interface Drift extends Partial<HistoryDrift> {
  commits: number;
  /** Each file that was dirty. Of another clone's checkpoint, only those that came with it. */
  files: FileDrift[];
  /** Set when files came from another clone, and HEAD lacks the commit that they build on. */
  missingBase?: MissingBase;
  /** Files that are dirty now and were not then. */
  newlyDirty: string[];
  /** Where the repository is now. It lists no files. */
  now?: GitState;
  /** Set when `files` were judged in the other worktree where the checkpoint was saved. */
  worktree?: string;
  /** Set for a branch that no worktree has, so that only its history was compared. */
  notCheckedOut?: true;
  /** Why nothing could be compared. */
  unavailable?: string;
}

export function noDrift(unavailable?: string): Drift {
  return { commits: 0, files: [], newlyDirty: [], unavailable };
}

/** True when the commit is unknown. If we read the state ourselves, no commit means a new branch. */
export const namesNoCommit = ({ git, imported, sharedBy }: Entry): boolean =>
  !git?.head && (!!imported || (!git?.worktree && !sharedBy));

export async function driftSince(present: Present, entry: Entry): Promise<Drift> {
  const { repo } = present;
  if (!entry.git) return noDrift("the checkpoint has no git state");
  if (namesNoCommit(entry)) return noDrift("the checkpoint names no commit");
  const elsewhere = await otherWorktreeOf(repo, entry);
  const [history, files, { newlyDirty: dirty, now }] = await Promise.all([
    historyDrift(present, entry, entry.git),
    new FileJudge(elsewhere ?? present).judge(entry),
    stateNow(present),
  ]);
  const known = new Set(elsewhere ? [] : files.map(({ path }) => path));
  // When the checkpoint's own list was cut short, what is new cannot be told.
  const newlyDirty = entry.git.changesOmitted ? [] : dirty.filter((path) => !known.has(path));
  const came = files.length > 0 && isFromElsewhere(repo, entry);
  const base = came ? await missingBase(repo, entry) : undefined;
  return { ...history, files, newlyDirty, now, worktree: elsewhere?.repo.root, missingBase: base };
}

/** For a branch that is not checked out, which has commits but no files to compare. */
export async function driftOfBranch(
  repo: Repository,
  { branch, tip }: Place,
  entry: Entry,
): Promise<Drift> {
  if (!entry.git || namesNoCommit(entry)) return noDrift("the checkpoint names no commit");
  if (!tip) return noDrift("this clone lacks the branch");
  const status = { branch, head: tip, upstream: null, items: [] };
  const history = await historyDrift({ repo, status }, entry, entry.git);
  const now = { branch, head: tip, subject: null, upstream: null, changes: [] };
  return { ...history, files: [], newlyDirty: [], now, notCheckedOut: true };
}

/** Where the repository is, with every uncommitted file counted as new. */
export async function stateNow({ repo, status }: Present): Promise<Drift> {
  const { branch, head, upstream, items } = status;
  const isProjection = projectionMatcher(repo);
  const newlyDirty = items
    .map(({ path }) => path)
    .filter((path) => !isProjection(path) && !path.endsWith("/"));
  const unlisted = { changes: [], changesOmitted: items.length, counts: countChanges(items) };
  const operation = await operationInProgress(repo);
  return {
    ...noDrift(),
    newlyDirty,
    now: { branch, head, subject: null, upstream, ...unlisted, operation },
  };
}
