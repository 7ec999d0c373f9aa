import type { Entry } from "../entry/schema.js";
import { findEntry } from "../log/find.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { threadIdsOf } from "./threads.js";

export interface Choice {
  checkpoint: Entry;
  /** Why this one, as words that follow its id. */
  reason: string;
  by: "conversation" | "id" | "agent" | "place" | "recency";
  /** The conversation that was named. */
  thread?: string;
}

export interface Wish {
  name?: string;
  agentSessionId?: string;
  /** The current branch. Null on a detached HEAD, and outside a repository. */
  branch: string | null;
}

/** The checkpoint to resume from. Undefined when there is none at all. */
export async function chooseCheckpoint(log: Log, wish: Wish): Promise<Choice | undefined> {
  const { name, agentSessionId, branch } = wish;
  if (name !== undefined) {
    const checkpoint = await findEntry(log, name);
    const reason = "the latest of the conversation that you named";
    return threadIdsOf(checkpoint).includes(name)
      ? { checkpoint, by: "conversation", reason, thread: name }
      : { checkpoint, by: "id", reason: "the one that you named" };
  }
  const { workTree, standalone } = log.repo.layout;
  const onBranch = [key.branch(branch)];
  const here = [key.local, ...onBranch, ...(workTree ? [key.worktree(workTree)] : [])];
  const forHere = `the latest for this ${standalone ? "folder" : "worktree and branch"}`;
  const atAll = "the latest of all, as this branch has no notes";
  const ofAgent = [key.local, key.agentSession(agentSessionId), key.meaningful];
  const meant = [...onBranch, key.meaningful];
  const forBranch = "the latest for this branch";
  // An entry whose git state was given may name no worktree, and then it is every worktree's.
  const latest = branch ? await log.first({ keys: [key.local, ...meant] }) : undefined;
  const rules: [when: boolean, keys: string[], by: Choice["by"], reason: string][] = [
    [!!agentSessionId, ofAgent, "agent", "the latest of this agent session"],
    [!!latest && !latest.git?.worktree, [key.local, ...meant], "place", forBranch],
    [true, [...here, key.meaningful], "place", forHere],
    [!!branch, meant, "place", forBranch],
    [true, [...here, key.explicit], "place", forHere],
    [true, [key.local, key.meaningful], "recency", atAll],
    [true, [key.meaningful], "recency", atAll],
    [true, here, "place", forHere],
    [true, [], "recency", "the latest of all, as this branch has none"],
  ];
  for (const [when, keys, by, reason] of rules) {
    const checkpoint = when && (await log.first({ keys }));
    if (checkpoint) return { checkpoint, by, reason };
  }
  return undefined;
}
