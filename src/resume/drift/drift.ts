import { countChanges } from "../../entry/describe.js";
import type { GitState } from "../../entry/fields/git.js";
import type { Entry } from "../../entry/schema.js";
import { operationInProgress } from "../../git/operation.js";
import { projectionMatcher } from "../../projections/paths.js";
import { FileJudge, type FileDrift } from "./files.js";
import { historyDrift, type HistoryDrift } from "./history.js";
import { otherWorktreeOf, type Present } from "./present.js";

/** What has changed since a checkpoint. */
export interface Drift extends Partial<HistoryDrift> {
  commits: number;
  /** Each file that was dirty. A pulled checkpoint has none: they are on another machine. */
  files: FileDrift[];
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

/** A git state that was given with no commit says nothing, while one that we read was unborn. */
export const namesNoCommit = ({ git, imported, sharedBy }: Entry): boolean =>
  !git?.head && (!!imported || (!git?.worktree && !sharedBy));

export async function driftSince(present: Present, entry: Entry): Promise<Drift> {
  const { repo, status } = present;
  if (!entry.git) return noDrift("the checkpoint has no git state");
  if (namesNoCommit(entry)) return noDrift("the checkpoint names no commit");
  const elsewhere = await otherWorktreeOf(repo, entry);
  const [history, files, operation] = await Promise.all([
    historyDrift(present, entry, entry.git),
    new FileJudge(elsewhere ?? present).judge(entry),
    operationInProgress(repo),
  ]);
  const isProjection = projectionMatcher(repo);
  const known = new Set(elsewhere ? [] : files.map(({ path }) => path));
  // When the checkpoint's own list was cut short, what is new cannot be told.
  const dirty = entry.git.changesOmitted ? [] : status.items;
  const newlyDirty = dirty
    .map(({ path }) => path)
    .filter((path) => !known.has(path) && !isProjection(path) && !path.endsWith("/"));
  const worktree = elsewhere?.repo.root;
  const { branch, head, upstream, items } = status;
  const unlisted = { changes: [], changesOmitted: items.length, counts: countChanges(items) };
  const now = { branch, head, subject: null, upstream, ...unlisted, operation };
  return { ...history, files, newlyDirty, now, worktree };
}
