import type { Entry } from "../../../entry/schema.js";
import type { Repository } from "../../../git/repository.js";
import { formerNames } from "../../../worktree/branch-moves.js";
import type { Present } from "../../../worktree/present.js";
import { distance, movesOf } from "./graph.js";
import { findMerge } from "./merged.js";

export interface BranchDrift {
  then: string | null;
  now: string | null;
  /** Set when the checkpoint does not say where it was saved. `then` is null, and nothing switched. */
  unknown?: true;
  switched: boolean;
  deleted: boolean;
  /** Set when the current branch is that one under a new name. */
  renamed?: true;
  mergedInto?: string;
  /** How the checkpoint's commit left its branch. `rewritten` is when no reflog says. */
  rewrite?: "amended" | "rebased" | "reset" | "rewritten";
  /** Commits added to the checkpoint's branch, when that is not the current one. */
  added?: number;
}

/** What became of the checkpoint's branch. `toHead` is the distance from its commit to HEAD. */
export async function branchDrift(
  { repo, status }: Present,
  entry: Entry,
  start: string | null,
  toHead: Promise<[number, number]>,
): Promise<BranchDrift> {
  const then = entry.git?.branch ?? null;
  const drift = { then, now: status.branch, switched: then !== status.branch, deleted: false };
  if (then === null)
    return namesNoBranch(entry) ? { ...drift, switched: false, unknown: true } : drift;
  // The branch is in someone else's clone, so we can tell only whether it was merged here.
  if (entry.sharedBy)
    return { ...drift, mergedInto: await findMerge(repo, entry, then, status.branch) };
  const tip = await repo.objects.resolve(`refs/heads/${then}`);
  if (!tip && status.branch && (await formerNames(repo, status.branch)).includes(then)) {
    return { ...drift, switched: false, renamed: true };
  }
  const [[dropped, added], mergedInto] = await Promise.all([
    drift.switched ? distance(repo, start, tip) : toHead,
    findMerge(repo, entry, then, status.branch),
  ]);
  const isRewritten = tip && (dropped > 0 || (entry.git?.head && !start));
  return {
    ...drift,
    deleted: drift.switched && !tip && !!entry.git?.head,
    mergedInto,
    rewrite: isRewritten ? await rewriteOf(repo, then, start, added) : undefined,
    added: drift.switched && added > 0 ? added : undefined,
  };
}

/** A null branch means a detached HEAD only where we read it from git, or a note says so. */
function namesNoBranch({ git, imported, sharedBy }: Entry): boolean {
  if (git?.unavailable?.branch !== undefined) return true;
  // State that we read names its worktree, until a push takes that out.
  return !git?.worktree && (imported ? imported.format === "jsonl" : !sharedBy);
}

async function rewriteOf(
  repo: Repository,
  branch: string,
  start: string | null,
  added: number,
): Promise<BranchDrift["rewrite"]> {
  const moves = await movesOf(repo, `refs/heads/${branch}`);
  const at = moves.findIndex(({ oid }) => oid === start);
  const since = moves.slice(0, Math.max(0, at));
  const did = (what: RegExp): boolean => since.some(({ message }) => what.test(message));
  if (did(/^(rebase|pull)[^:]*(\(finish\)| finished)/)) return "rebased";
  if (did(/^commit \(amend\)/)) return "amended";
  return did(/^reset/) || (start && added === 0) ? "reset" : "rewritten";
}
