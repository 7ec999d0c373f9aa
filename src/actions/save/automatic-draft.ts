import { resolve } from "node:path";
import type { Draft } from "../../agents/draft.js";
import type { AgentEvent } from "../../agents/events.js";
import type { Payload } from "../../agents/payload.js";
import type { AgentSession } from "../../agents/sessions.js";
import type { Spool } from "../../agents/spool.js";
import { writtenAt } from "../../agents/transcripts/written.js";
import type { Activity } from "../../entry/fields/activity.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { errorText } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { defined } from "../../support/json.js";

/** The `automatic` of an entry for an agent session that did not come back to save its work. */
export const RECOVERED = "spool";

export type Origin = Pick<Spool, "agent" | "sessionId"> & Pick<Payload, "model" | "transcriptPath">;
export type LastTurn = Pick<AgentSession, "respondedAt" | "responseHash" | "fromTranscript">;

/** Drafts a private entry from an agent session's transcript and spool. A subagent gets none. */
export async function automaticDraft(
  repo: Repository,
  event: AgentEvent | typeof RECOVERED,
  origin: Origin,
  session: LastTurn,
  spool: Spool | undefined,
): Promise<Draft | null> {
  const { agent: name, sessionId, model } = origin;
  const plain = { private: true, automatic: event, agent: defined({ name, sessionId, model }) };
  const spooled = spool && { respondedAt: spool.at, responseHash: sha256(spool.response) };
  // What came from the transcript is never newer than the transcript.
  const lastTurn = session.fromTranscript ? {} : (spooled ?? session);
  const draft = await withTranscript(repo, plain, origin, lastTurn, spool).catch(
    (error: unknown): Draft => {
      repo.reporter.warn(`saving without the transcript: ${errorText(error)}`);
      return { input: plain, response: undefined };
    },
  );
  return draft && { ...draft, response: draft.response ?? (spool && Buffer.from(spool.response)) };
}

/** Null when the transcript turns out to be a subagent's. */
async function withTranscript(
  repo: Repository,
  given: EntryInput,
  { transcriptPath }: Origin,
  lastTurn: LastTurn,
  spool: Spool | undefined,
): Promise<Draft | null> {
  const path = transcriptPath && resolve(repo.layout.cwd, transcriptPath);
  if (!path || (await writtenAt(path)) === 0) return { input: given, response: undefined };
  const { readSessionFile, transcriptOf } = await import("../../agents/transcripts/read.js");
  const { withActivity, withTranscriptFacts } = await import("../../agents/from-transcript.js");
  // The user is waiting at the end of a turn, and its text has come in the payload.
  const session = await readSessionFile(path, {
    quick: true,
    glance: given.automatic === "turn" || given.automatic === RECOVERED,
  });
  const transcript = transcriptOf(session);
  if (transcript.subagent) return null;
  const input = await withTranscriptFacts(
    repo,
    withActivity(repo, given, session, spool),
    transcript,
  );
  const { response, bestAvailable, respondedAt = 0 } = transcript;
  // A transcript lags the end of a turn, and the payload's own text is better than a summary.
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

/** A turn that only says thanks is not worth a checkpoint, so a finished one counts by its work. */
function progressMark(activity: Activity | undefined): string {
  if (!activity || (activity.ending === "finished" && activity.steps.length === 0)) return "";
  const { request, additions, steps, ending } = activity;
  return JSON.stringify([request, additions, steps, ending]);
}

/** Runs on the log that the entry would follow, so that an event delivered twice saves once. */
export async function saysSomethingNew(entry: Entry, log: Log): Promise<boolean> {
  const snapshots = [key.madeHere, key.kind("snapshot")];
  const worktree = entry.git?.worktree;
  const latest = await log.first({
    keys: [...snapshots, ...(worktree ? [key.worktree(worktree)] : [])],
  });
  if (latest?.fingerprint !== entry.fingerprint) return true;
  const own = [...snapshots, key.agentSession(entry.agent?.sessionId)];
  const recent = await log.list({ keys: own, limit: RECENT_ENTRIES });
  // A person's save may have absorbed the spool. Another agent session's response does not count.
  if (latest && latest.agent?.sessionId === undefined) recent.push(latest);
  const response = entry.responseInfo?.sha256;
  if (response && !recent.some(({ responseInfo }) => responseInfo?.sha256 === response))
    return true;
  const { activity } = entry;
  const before = recent.find((each) => each.activity)?.activity;
  const mark = progressMark(activity);
  // The log must not go on saying that a request is under way once it has been answered.
  const hasFinished = activity?.ending === "finished" && !!before && before.ending !== "finished";
  if (hasFinished || (mark !== "" && mark !== progressMark(before))) return true;
  const todos = recent.find(({ nextInferred }) => nextInferred)?.next ?? [];
  return entry.next.length > 0 && JSON.stringify(todos) !== JSON.stringify(entry.next);
}
