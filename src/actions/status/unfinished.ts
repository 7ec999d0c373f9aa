import { modified } from "../../agents/folders.js";
import { sessions } from "../../agents/sessions.js";
import type { Repository } from "../../git/repository.js";
import type { Worktree } from "../../git/worktrees.js";
import type { Log } from "../../log/log.js";
import { uniqueBy } from "../../support/lists.js";
import { localTimestamp } from "../../support/time.js";
import type { Clock } from "../../threads/clock.js";
import { findWork, namedWork, storedWork, type AgentWork } from "../resume/agent-work.js";
import type { Losses } from "./lost.js";
import type { Found, StatusRow } from "./row.js";

interface Surroundings {
  log: Log;
  clock: Clock;
  losses: Losses;
  worktrees: readonly Worktree[];
  since: number;
  /** The branches where the user has checkpoints, also those whose work is over. */
  visited: ReadonlySet<string | null>;
}

/**
 * Adds what only the user's own clone knows, since neither is pushed: the turns that agents have
 * not finished, and the files that are lost. `own` are the user's rows among `rows`.
 */
export async function withUnfinished(
  { log, clock, losses, worktrees, since, visited }: Surroundings,
  rows: readonly StatusRow[],
  own: readonly Found[],
): Promise<StatusRow[]> {
  const { repo } = log;
  const lossAfter = async ({ latest: { git } }: Found): Promise<StatusRow["lost"]> =>
    git?.worktree ? losses.on(git.branch, git.worktree) : undefined;
  const savedAt = ({ path }: Worktree): number => {
    const { said } = own.find(({ row }) => row.worktree === path) ?? {};
    // An entry's time is cut to the second.
    return Math.max(since, said ? clock.timeOf(said) + 999 : 0);
  };
  const [live, lostFiles] = await Promise.all([
    agentsAtWork(repo, worktrees, savedAt),
    Promise.all(own.map(lossAfter)),
  ]);
  const unclaimed = new Set(live);
  const changed = new Map<StatusRow, StatusRow>();
  for (const [at, { row, latest }] of own.entries()) {
    const seen = live.find(({ work, worktree }) => {
      const branch = work.branch ?? worktree.branch;
      return branch === row.branch && (branch !== null || worktree.path === row.worktree);
    });
    if (seen) unclaimed.delete(seen);
    // A transcript is never behind the checkpoint that a hook made from it.
    const work = seen?.work ?? (latest.automatic ? storedWork(latest) : undefined);
    const lost = lostFiles[at];
    changed.set(row, {
      ...(work ? withWork(row, work) : row),
      ...(lost && { lost, state: "lost" }),
    });
  }
  const added = [...unclaimed].flatMap(({ work, worktree: { path, branch } }) => {
    const isOver = work.activity.ending === "finished" && visited.has(branch);
    if (isOver || (work.branch ?? branch) !== branch) return [];
    const { request = "", at } = work.activity;
    const row: StatusRow = {
      ...{ state: "active", branch, worktree: path, current: path === repo.root || undefined },
      ...{ author: repo.author(), own: true, updatedAt: at, title: request },
      ...{ next: [], questions: [] },
    };
    return withWork(row, work);
  });
  return [...rows.map((row) => changed.get(row) ?? row), ...added];
}

function withWork(row: StatusRow, { agent, activity, todos, mayBeRunning }: AgentWork): StatusRow {
  const time = Math.max(Date.parse(row.updatedAt), Date.parse(activity.at));
  const updated = { ...row, agent: agent || row.agent, updatedAt: localTimestamp(new Date(time)) };
  if (activity.ending === "finished") return updated;
  return {
    ...updated,
    state: mayBeRunning ? "running" : "interrupted",
    request: activity.request,
    ...(todos.length > 0 && { next: todos, nextInferred: true }),
  };
}

/**
 * The agent sessions that worked after the last checkpoint of each worktree, the latest first.
 * `savedAt` gives that checkpoint's time. For other worktrees, only what the hooks saw is read.
 */
async function agentsAtWork(
  repo: Repository,
  worktrees: readonly Worktree[],
  savedAt: (worktree: Worktree) => number,
): Promise<{ worktree: Worktree; work: AgentWork }[]> {
  const earliest = Math.min(...worktrees.map(savedAt));
  const seen = worktrees.length > 1 ? [...sessions.newest(repo, earliest)] : [];
  const found = worktrees.map(async (worktree) => {
    const { path, branch } = worktree;
    const since = savedAt(worktree);
    const session = path === repo.root ? undefined : seen.find((each) => each.worktree === path);
    const transcriptPath = session?.transcriptPath;
    const { sessions: all = [] } =
      path === repo.root
        ? await findWork(repo, { branch, prefersOwn: false, since: () => since })
        : transcriptPath && modified(transcriptPath) > since
          ? await namedWork(repo, transcriptPath, branch)
          : {};
    // Some transcripts name only the branch that they began on.
    const later = all
      .filter(({ activity }) => Date.parse(activity.at) >= since)
      .map((work) => ({ ...work, branch: session?.branch ?? work.branch }));
    return uniqueBy(later, (work) => work.branch ?? branch).map((work) => ({ worktree, work }));
  });
  return (await Promise.all(found)).flat();
}
