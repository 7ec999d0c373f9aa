import { listRefs } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { listWorktrees } from "../../git/worktrees.js";
import { openLog } from "../../log/log.js";
import { defined } from "../../support/json.js";
import { localTimestamp, SECONDS_IN } from "../../support/time.js";
import { lastPullTime } from "../../threads/last-pull.js";
import { STATES, type StatusRow } from "./row.js";
import { Survey } from "./survey.js";

export const DEFAULT_DAYS = 14;

export interface StatusOptions {
  /** How far back work counts as live. By default, 14 days. */
  since?: Date;
  /** Adds merged and deleted branches, and closed conversations. */
  all?: boolean;
}

export interface TeamStatus {
  /** Lost, interrupted and blocked work first, and then the latest. */
  rows: StatusRow[];
  since: string;
  /** Null when checkpoints were never pulled. */
  lastPull: string | null;
  /** How many rows `all` would add. */
  ended: number;
}

/** Says who is working where, from the user's log and those that were pulled. It never fetches. */
export async function status(repo: Repository, options: StatusOptions = {}): Promise<TeamStatus> {
  const { all = false, since = new Date(Date.now() - DEFAULT_DAYS * SECONDS_IN.day * 1000) } =
    options;
  const [log, worktrees, refs] = await Promise.all([
    openLog(repo),
    listWorktrees(repo),
    listRefs(repo, "refs/heads", "refs/remotes"),
  ]);
  log.records.reportUnreadable();
  const survey = new Survey(log, { worktrees, refs }, since.getTime(), all);
  const cache = log.cacheAs("status");
  const rows = await survey.rows();
  await cache.save();
  const pulled = lastPullTime(log);
  return {
    rows: rows.map((row) => defined(row)).sort(byUrgency),
    since: localTimestamp(since),
    lastPull: pulled ? localTimestamp(pulled) : null,
    ended: survey.ended,
  };
}

function byUrgency(a: StatusRow, b: StatusRow): number {
  const rank = ({ state }: StatusRow): number => STATES.indexOf(state);
  const name = (row: StatusRow): string => `${row.branch} ${row.conversation} ${row.author.email}`;
  const age = Date.parse(b.updatedAt) - Date.parse(a.updatedAt);
  return rank(a) - rank(b) || age || (name(a) < name(b) ? -1 : 1);
}
