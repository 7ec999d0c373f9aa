import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Entry, EntryInput } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { observe } from "../../saving/git-state.js";
import { saveIf } from "../../saving/save.js";
import { errorText } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { defined } from "../../support/json.js";
import type { AgentEvent } from "../names.js";
import type { Draft } from "../save-context.js";
import { sessions, type AgentSession } from "../sessions.js";
import { clearSpool, currentBranch, spools, type Spool } from "../spool.js";
import type { Payload } from "./payload.js";

/** The `automatic` of a checkpoint made for a session that did not come back to save its spool. */
const RECOVERED = "spool";

type Origin = Pick<Spool, "agent" | "sessionId"> & Pick<Payload, "model" | "transcriptPath">;
type LastTurn = Pick<AgentSession, "respondedAt" | "responseHash" | "gleaned">;

/** Gives each response a checkpoint of its own session, since that may still be running. */
export async function recover(repo: Repository, stranded: readonly Spool[]): Promise<void> {
  try {
    const current = await currentBranch(repo);
    for (const { agent, sessionId, branch } of stranded) {
      if (branch !== current) continue;
      const { transcriptPath, gleaned } = sessions.read(repo, sessionId) ?? {};
      await saveIfChanged(repo, RECOVERED, { agent, sessionId, transcriptPath }, { gleaned });
    }
  } catch (error) {
    repo.reporter.warn(`cannot save an earlier session's last response: ${errorText(error)}`);
  }
}

/** Saves a private checkpoint of the session, unless it would say nothing new. */
export async function saveIfChanged(
  repo: Repository,
  event: AgentEvent | typeof RECOVERED,
  payload: Origin,
  session: LastTurn,
): Promise<void> {
  const { agent: name, sessionId, model } = payload;
  const plain = { private: true, automatic: event, agent: defined({ name, sessionId, model }) };
  const spool = spools.read(repo, sessionId);
  if (event === RECOVERED && !spool) return;
  const spooled = spool && { respondedAt: spool.at, responseHash: sha256(spool.response) };
  // What came from the transcript is never newer than the transcript.
  const lastTurn = session.gleaned ? {} : (spooled ?? session);
  const [observation, draft] = await Promise.all([
    observe(repo),
    withTranscript(repo, plain, payload, lastTurn).catch((error: unknown): Draft => {
      repo.reporter.warn(`saving without the transcript: ${errorText(error)}`);
      return { input: plain, response: undefined };
    }),
  ]);
  if (!draft) return;
  const response = draft.response ?? (spool && Buffer.from(spool.response));
  await saveIf(repo, draft.input, { response, observation }, saysSomethingNew);
  if (spool) clearSpool(repo, spool);
}

/** Null when the transcript turns out to be a subagent's. */
async function withTranscript(
  repo: Repository,
  given: EntryInput,
  { transcriptPath }: Origin,
  lastTurn: LastTurn,
): Promise<Draft | null> {
  const path = transcriptPath && resolve(repo.layout.cwd, transcriptPath);
  const file = path ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (!path || !file?.isFile() || file.size === 0) return { input: given, response: undefined };
  const { readTranscript } = await import("../../transcripts/read.js");
  const { withTranscriptFacts } = await import("../from-transcript.js");
  // The user is waiting at the end of a turn, and its text has come in the payload.
  const transcript = await readTranscript(path, {
    quick: true,
    glance: given.automatic === "turn" || given.automatic === RECOVERED,
  });
  if (transcript.subagent) return null;
  const input = await withTranscriptFacts(repo, given, transcript);
  const { response, bestAvailable, respondedAt = 0 } = transcript;
  // A transcript lags the end of a turn, and a summary never beats words that we were handed.
  const isLater = !lastTurn.respondedAt || (!bestAvailable && respondedAt > lastTurn.respondedAt);
  if (response === undefined || !(isLater || sha256(response) === lastTurn.responseHash)) {
    return { input, response: undefined };
  }
  return {
    input: bestAvailable ? { ...input, bestAvailable } : input,
    response: Buffer.from(response),
  };
}

const RECENT_ENTRIES = 20;

/** Runs on the log that the entry would follow, so that an event delivered twice saves once. */
async function saysSomethingNew(entry: Entry, log: Log): Promise<boolean> {
  const snapshots = [key.madeHere, key.kind("snapshot")];
  const worktree = entry.git?.worktree;
  const latest = await log.first({
    keys: [...snapshots, ...(worktree ? [key.worktree(worktree)] : [])],
  });
  if (latest?.fingerprint !== entry.fingerprint) return true;
  const own = [...snapshots, key.agentSession(entry.agent?.sessionId)];
  const recent = await log.list({ keys: own, limit: RECENT_ENTRIES });
  // A person's save may have absorbed the spool. Another session's words are its own.
  if (latest && latest.agent?.sessionId === undefined) recent.push(latest);
  const response = entry.responseInfo?.sha256;
  if (response && !recent.some(({ responseInfo }) => responseInfo?.sha256 === response))
    return true;
  const todos = recent.find(({ nextInferred }) => nextInferred)?.next ?? [];
  return entry.next.length > 0 && JSON.stringify(todos) !== JSON.stringify(entry.next);
}
