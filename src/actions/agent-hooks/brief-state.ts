import { statSync } from "node:fs";
import * as v from "valibot";
import { orElse, readRange } from "../../agents/folders.js";
import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import { SessionFiles } from "../../agents/session-files.js";
import { count, flag, text } from "../../entry/fields/common.js";
import type { Repository } from "../../git/repository.js";
import { storePath } from "../../stores/paths.js";
import { withLock } from "../../support/lock.js";

/** An event as it reached us. */
export interface Delivery extends Payload {
  /** Whether the hook is the user's. One event may run both that and the project's. */
  global: boolean;
}

const stateSchema = v.object({
  sessionId: text,
  /** The last start that was answered. */
  start: v.optional(v.object({ global: flag, cause: v.optional(text), at: v.number() })),
  /** How the model lost the brief, until a request brings it back. */
  owed: v.optional(v.picklist(["start", "compaction"])),
  /** How much of the transcript has been searched for compactions, and the last one's mark. */
  searched: v.optional(count),
  mark: v.optional(text),
});

type State = v.InferOutput<typeof stateSchema>;

export const briefStates = new SessionFiles("agentBriefs", stateSchema);

// An agent may run its hooks one after another, and gives each ten seconds.
const SAME_START_MS = 15_000;
const MAX_SEARCH_BYTES = 16 * 2 ** 20;
// A record may have been half written at the last search.
const OVERLAP_BYTES = 1024;

/** Whether this hook is the one to answer a start. Of the user's and the project's, the first is. */
export async function claimStart(repo: Repository, delivery: Delivery): Promise<boolean> {
  const { global, cause, dropsBrief } = delivery;
  const start = { global, cause, at: Date.now() };
  const isAnswered = ({ start: last }: State): boolean =>
    !!last &&
    last.global !== global &&
    last.cause === cause &&
    Math.abs(start.at - last.at) < SAME_START_MS;
  const [before] = await change(repo, delivery, (state) =>
    isAnswered(state)
      ? state
      : { ...searched(state, delivery), start, owed: dropsBrief ? "start" : undefined },
  );
  return !isAnswered(before) && !dropsBrief;
}

/** Notes that a compaction is about to take the brief from an agent that will not ask for it. */
export async function oweBrief(repo: Repository, payload: Payload): Promise<void> {
  if (!agentNamed(payload.agent).replies.briefAtPrompt) return;
  await change(repo, payload, (state) => ({ ...state, owed: "compaction" }));
}

/** Whether the transcript shows a compaction that no hook has seen. The brief is then owed. */
export async function noticeCompaction(repo: Repository, payload: Payload): Promise<boolean> {
  if (!agentNamed(payload.agent).compactionMark) return false;
  const [before, after] = await change(repo, payload, (state) => {
    const next = searched(state, payload);
    return next.mark === state.mark ? next : { ...next, owed: "compaction" };
  });
  return after.mark !== before.mark;
}

/** Why the brief is owed, if it is. It then no longer is. */
export async function takeOwedBrief(repo: Repository, payload: Payload): Promise<State["owed"]> {
  if (!briefStates.read(repo, payload.sessionId)?.owed) return undefined;
  const [before] = await change(repo, payload, (state) => ({ ...state, owed: undefined }));
  return before.owed;
}

function searched(state: State, { agent, transcriptPath: path }: Payload): State {
  const pattern = agentNamed(agent).compactionMark;
  if (!pattern || !path) return state;
  // It may not have been written yet.
  return orElse(state, () => {
    const { size } = statSync(path);
    const { searched: done = 0 } = state;
    if (size === done) return state;
    const from = Math.max(0, size < done ? 0 : done - OVERLAP_BYTES, size - MAX_SEARCH_BYTES);
    const marks = readRange(path, from, size - from)
      .toString("latin1")
      .match(pattern);
    return { ...state, searched: size, mark: marks?.at(-1) ?? state.mark };
  });
}

function change(
  repo: Repository,
  { sessionId }: Payload,
  next: (state: State) => State,
): Promise<[before: State, after: State]> {
  const work = (): [State, State] => {
    const before = briefStates.read(repo, sessionId) ?? { sessionId };
    const after = next(before);
    if (after !== before) briefStates.write(repo, after);
    return [before, after];
  };
  return withLock(storePath(repo, "agentBriefsLock"), work, { waitMs: 2000 });
}
