import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { text } from "../entry/fields/common.js";
import type { Repository } from "../git/repository.js";
import { readIfExists } from "../support/files.js";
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

export async function currentBranch(repo: Repository): Promise<string | null> {
  if (repo.layout.standalone) return null;
  const ref = plainHead(repo) ?? (await repo.tryGit(["symbolic-ref", "--quiet", "HEAD"])).stdout;
  return /^refs\/heads\/(.+)/.exec(ref.toString())?.[1] ?? null;
}

/** Whether this worktree has stayed on its branch since a time. False when that cannot be told. */
export function sameBranchSince({ layout }: Repository, time: number): boolean {
  // Reftable keeps HEAD elsewhere, in a file that every move of a ref rewrites.
  const times = ["HEAD", "reftable/tables.list"].map(
    (name) => statSync(join(layout.gitDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
  );
  return Math.max(...times) <= time;
}

/** Spares every turn a git process. Reftable, and a branch that is an alias, are left to git. */
function plainHead({ layout }: Repository): string | undefined {
  const targetOf = (path: string): string | undefined =>
    /^ref: (.+)/.exec(readIfExists(path)?.toString() ?? "")?.[1];
  try {
    const ref = targetOf(join(layout.gitDir, "HEAD"));
    const isPlain = ref && ref !== "refs/heads/.invalid" && !targetOf(join(layout.commonDir, ref));
    return isPlain ? ref : undefined;
  } catch {
    return undefined;
  }
}

/** Deletes a spool that a checkpoint now holds, unless a later turn has replaced it. */
export function clearSpool(repo: Repository, { sessionId, response }: Spool): void {
  if (spools.read(repo, sessionId)?.response === response) spools.remove(repo, sessionId);
}

/** Returns the files that held the text. Half-written ones count too. */
export function deleteSpoolsHolding(
  repo: Repository,
  secret: string,
  { dryRun = false }: { dryRun?: boolean } = {},
): string[] {
  const asStored = JSON.stringify(secret).slice(1, -1);
  const paths = spools.files(repo).map(({ path }) => path);
  const holding = paths.filter((path) => readIfExists(path)?.includes(asStored));
  if (!dryRun) for (const path of holding) rmSync(path, { force: true });
  return holding;
}
