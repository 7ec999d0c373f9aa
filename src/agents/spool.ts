import * as v from "valibot";
import { text } from "../entry/fields/common.js";
import type { Repository } from "../git/repository.js";
import { SECONDS_IN } from "../support/time.js";
import { SessionFiles } from "./session-files.js";
import { sessions } from "./sessions.js";

const FILE_TIME_STEP_MS = 2000;
/** How long a response may still be taken for part of the work at hand. */
export const FRESH_MS = SECONDS_IN.day * 1000;

const spoolSchema = v.object({
  agent: text,
  sessionId: text,
  worktree: text,
  /** Null when detached, and outside a repository. */
  branch: v.nullable(text),
  /** When the turn ended, in milliseconds. */
  at: v.number(),
  response: text,
});

/** An agent's latest response, which no checkpoint holds yet. */
export type Spool = v.InferOutput<typeof spoolSchema>;

export const spools = new SessionFiles("spool", spoolSchema, true);

/** That session's spool, else the newest in this worktree. */
export function findSpool(repo: Repository, agentSessionId?: string): Spool | undefined {
  const own = agentSessionId === undefined ? undefined : spools.read(repo, agentSessionId);
  return own ?? newestSpool(repo);
}

/** None when another session here has answered since, so that this is no longer the last word. */
export function newestSpool(repo: Repository, since?: number): Spool | undefined {
  for (const spool of spools.newest(repo, since)) {
    if (spool.worktree !== repo.root) continue;
    const active = [...sessions.newest(repo, spool.at - FILE_TIME_STEP_MS)];
    const overtaken = active.some(
      ({ worktree, respondedAt = 0 }) => worktree === repo.root && respondedAt > spool.at,
    );
    return overtaken ? undefined : spool;
  }
  return undefined;
}

/** Deletes a spool that a checkpoint now holds, unless a later turn has replaced it. */
export function clearSpool(repo: Repository, { sessionId, response }: Spool): void {
  if (spools.read(repo, sessionId)?.response === response) spools.remove(repo, sessionId);
}
