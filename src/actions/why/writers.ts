import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { groupBy } from "../../support/lists.js";
import { pathsOf, workOf } from "./relations.js";

/** The agent whose shell made a commit. */
export interface Committer {
  name: string;
  sessionId?: string;
  /** In milliseconds. Only the agent's hooks can tell. */
  startedAt?: number;
}

/** Tells one agent's session from another. Undefined for a person's checkpoint. */
export const agentOf = ({ agent }: Entry): string | undefined => agent?.sessionId ?? agent?.name;

/**
 * Leaves out the checkpoints of agents that were at work on something else. Each checkpoint lists
 * every dirty file of the worktree, whoever wrote it, so a shared file proves nothing between agents.
 * `seen` holds the checkpoints and any other recent entries of the worktree. Both are newest first.
 */
export function withoutBystanders(
  repo: Repository,
  checkpoints: Entry[],
  seen: Entry[],
  committed: ReadonlySet<string>,
  committer?: Committer,
): Entry[] {
  const byAgent = groupBy(checkpoints, agentOf);
  byAgent.delete(undefined);
  const written = firstSeenBy(seen);
  const wroteIt = (agent?: string): boolean =>
    !!written.get(agent)?.some((path) => committed.has(path));
  const isOther = (path: string): boolean => !committed.has(path);
  const isCommitters = ({ agent }: Entry): boolean =>
    !!committer &&
    (committer.sessionId && agent?.sessionId
      ? agent.sessionId === committer.sessionId
      : agent?.name === committer.name);
  const firstOwn = checkpoints.findLastIndex(isCommitters);

  // An agent that had finished before the committer began has handed its work over.
  const workedAlongside = (latest: Entry): boolean => {
    if (committer?.startedAt) return createdTime(latest) > committer.startedAt;
    if (firstOwn < 0) return false;
    return checkpoints.indexOf(latest) < firstOwn || pathsOf(workOf(repo, latest)).some(isOther);
  };
  const unrelated = [...byAgent].flatMap(([agent, [latest]]) => {
    if (!latest || isCommitters(latest)) return [];
    const wroteOther = !!written.get(agent)?.some(isOther);
    // An agent that worked alongside the committer stays only if it wrote a file of the commit and
    // no other. Any other agent stays unless it wrote only other files and another wrote these.
    const isUnrelated = workedAlongside(latest)
      ? wroteOther || !wroteIt(agent)
      : wroteOther && !wroteIt(agent) && [...byAgent.keys()].some(wroteIt);
    return isUnrelated ? [agent] : [];
  });
  return checkpoints.filter((entry) => !unrelated.includes(agentOf(entry)));
}

/** The files that each agent most likely wrote, because it was the first to record that version. */
function firstSeenBy(entries: Entry[]): Map<string | undefined, string[]> {
  const firsts = new Map<string, { agent: string; path: string }>();
  for (const entry of entries.toReversed()) {
    const agent = agentOf(entry);
    if (agent === undefined) continue;
    for (const [at, { path }] of (entry.git?.changes ?? []).entries()) {
      const version = `${entry.rescue?.marks?.[at] ?? ""} ${path}`;
      if (!firsts.has(version)) firsts.set(version, { agent, path });
    }
  }
  const groups = [...groupBy(firsts.values(), ({ agent }) => agent)];
  return new Map(groups.map(([agent, files]) => [agent, files.map(({ path }) => path)]));
}
