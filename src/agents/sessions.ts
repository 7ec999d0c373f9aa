import { resolve } from "node:path";
import * as v from "valibot";
import { flag, text } from "../entry/fields/common.js";
import type { Repository } from "../git/repository.js";
import { SECONDS_IN } from "../support/time.js";
import { SessionFiles } from "./session-files.js";

const time = v.optional(v.number());

const sessionSchema = v.object({
  agent: text,
  sessionId: text,
  worktree: text,
  /** The branch that it was last seen on. */
  branch: v.optional(v.nullable(text)),
  /** When it first started, and when it last started or was resumed. */
  openedAt: time,
  startedAt: time,
  activeAt: time,
  savedAt: time,
  /** When it last saved on purpose. */
  recordedAt: time,
  respondedAt: time,
  /** Of a session that no hook saw start: the latest save by hand that it is known to follow. */
  followsSaveAt: time,
  /** Of the response last spooled, which tells an event delivered twice. */
  responseHash: v.optional(text),
  /** Whether that response was taken from the transcript, as the payload had none. */
  fromTranscript: v.optional(flag),
  transcriptPath: v.optional(text),
  ended: v.optional(flag),
});

/** What the hooks have seen of an agent's session. It is a cache, and holds nobody's words. */
export type AgentSession = v.InferOutput<typeof sessionSchema>;

/** The first release wrote `fromTranscript` as `gleaned`, and a session may outlast an upgrade. */
const storedSchema = v.pipe(
  v.object({ ...sessionSchema.entries, gleaned: v.optional(flag) }),
  v.transform(({ gleaned, ...session }): AgentSession => ({ fromTranscript: gleaned, ...session })),
);

export const sessions = new SessionFiles("agentSessions", storedSchema);

export function updateSession(
  repo: Repository,
  seen: Pick<AgentSession, "agent" | "sessionId" | "transcriptPath">,
  changes: Partial<AgentSession>,
): AgentSession {
  const { agent, sessionId, transcriptPath } = seen;
  const known = sessions.read(repo, sessionId);
  const session = { ...known, agent, sessionId, worktree: repo.root, ...changes };
  if (transcriptPath) session.transcriptPath = resolve(repo.layout.cwd, transcriptPath);
  sessions.write(repo, session);
  return session;
}

/** The session of an agent that is running in this worktree, unless two may be. */
export function soleLiveSession(repo: Repository, agent: string): AgentSession | undefined {
  const live = [...sessions.newest(repo, Date.now() - SECONDS_IN.day * 1000)].filter(
    (session) => session.agent === agent && session.worktree === repo.root && !session.ended,
  );
  const [latest, rival] = live.sort((a, b) => (b.activeAt ?? 0) - (a.activeAt ?? 0));
  // A crashed session never ends, but it has been silent since the next one started.
  return rival && (rival.activeAt ?? 0) > (latest?.startedAt ?? 0) ? undefined : latest;
}
