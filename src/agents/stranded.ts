import { currentBranch, sameBranchSince } from "../git/head.js";
import type { Repository } from "../git/repository.js";
import { sessions, type AgentSession } from "./sessions.js";
import { FRESH_MS, spools } from "./spool.js";
import { writtenAt as timeOf } from "./transcripts/written.js";

export type Stranded = Pick<
  AgentSession,
  "agent" | "sessionId" | "transcriptPath" | "fromTranscript"
>;

/**
 * The sessions of this worktree and branch that may never save their last response or their last
 * steps, oldest first. A crash leaves no sign, so they are those that have been silent for a day, or
 * since another session started here.
 */
export async function strandedSessions(
  repo: Repository,
  except: readonly (string | undefined)[],
): Promise<Stranded[]> {
  const isHere = ({ worktree }: { worktree: string }): boolean => worktree === repo.root;
  const known = [...sessions.newest(repo)].filter(isHere);
  const unsaved = new Map(
    [...spools.newest(repo)].filter(isHere).map((spool) => [spool.sessionId, spool]),
  );
  const lastStart = Math.max(0, ...known.map(({ startedAt = 0 }) => startedAt));
  const found: (Stranded & { activeAt: number })[] = [];
  // The sessions are a cache, so a spool may outlive its own.
  const all = new Map<string, Partial<AgentSession> & Stranded>([
    ...unsaved,
    ...known.map((each) => [each.sessionId, each] as const),
  ]);
  for (const [sessionId, session] of all) {
    if (except.includes(sessionId)) continue;
    const { agent, transcriptPath, fromTranscript, ended, savedAt = 0 } = session;
    const spool = unsaved.get(sessionId);
    const writtenAt = ended || !transcriptPath ? 0 : await timeOf(transcriptPath);
    if (!spool && writtenAt <= savedAt) continue;
    const activeAt = Math.max(session.activeAt ?? spool?.at ?? 0, Math.floor(writtenAt));
    if (Date.now() - activeAt <= FRESH_MS && lastStart <= activeAt) continue;
    const branch = spool ? spool.branch : session.branch;
    const isOnBranch =
      branch === (await currentBranch(repo)) || (writtenAt > 0 && sameBranchSince(repo, writtenAt));
    if (isOnBranch) found.push({ agent, sessionId, transcriptPath, fromTranscript, activeAt });
  }
  return found.sort((a, b) => a.activeAt - b.activeAt);
}
