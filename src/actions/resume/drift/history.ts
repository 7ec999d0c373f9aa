import type { GitState } from "../../../entry/fields/git.js";
import { createdSecond } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { listSubjects } from "../../../git/log.js";
import { countCommits } from "../../../git/revisions.js";
import type { Present } from "../../../worktree/present.js";
import { branchDrift, type BranchDrift } from "./branch.js";
import { distance } from "./graph.js";

export interface HistoryDrift {
  /** Commits that HEAD has and the checkpoint's commit did not. */
  commits: number;
  /** The newest few of them. */
  newest: { oid: string; subject: string }[];
  /** Commits that the checkpoint had and HEAD lacks. */
  dropped: number;
  /** Set when the checkpoint's commit is not here. Then `commits` counts those made after it. */
  commitMissing?: true;
  branch: BranchDrift;
  upstream?: UpstreamDrift;
}

export interface UpstreamDrift {
  ref: string;
  gone?: true;
  /** Commits that it gained and lost since the checkpoint, as of the last fetch. */
  gained?: number;
  lost?: number;
  /** How HEAD stands to it now. */
  ahead?: number;
  behind?: number;
}

const NEWEST_SHOWN = 5;

/** How commits, the branch and its upstream have moved since a checkpoint. */
export async function historyDrift(
  present: Present,
  entry: Entry,
  git: GitState,
): Promise<HistoryDrift> {
  const { repo, status } = present;
  const { head } = status;
  const start = git.head && (await repo.objects.resolve(`${git.head}^{commit}`));
  const missing = !!git.head && !start;
  const since = missing ? createdSecond(entry) : undefined;
  const range = { from: head ?? [], not: start ? [start] : [], since };
  const moved = head !== null && head !== start;
  const counting: Promise<[number, number]> =
    moved && !start
      ? countCommits(repo, range)
          .catch(() => 0)
          .then((count) => [0, count])
      : distance(repo, start, head);
  const [[dropped, commits], newest, branch, upstream] = await Promise.all([
    counting,
    moved ? listSubjects(repo, { ...range, max: NEWEST_SHOWN }) : [],
    branchDrift(present, entry, start, counting),
    upstreamDrift(present, git),
  ]);
  return { commits, newest, dropped, ...(missing && { commitMissing: true }), branch, upstream };
}

async function upstreamDrift(
  { repo, status }: Present,
  { upstream: then, branch }: GitState,
): Promise<UpstreamDrift | undefined> {
  const ref = then?.ref ?? status.upstream?.ref;
  if (ref === undefined) return undefined;
  const position = status.upstream?.ref === ref && branch === status.branch ? status.upstream : {};
  if (!then?.oid) return { ...position, ref };
  const [from, to] = await Promise.all(
    [then.oid, ref].map((name) => repo.objects.resolve(`${name}^{commit}`)),
  );
  if (!to) return { ref, gone: true };
  const [lost, gained] = await distance(repo, from ?? null, to);
  return { ...position, ref, gained, lost };
}
