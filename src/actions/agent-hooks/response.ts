import { resolve } from "node:path";
import { isSubstantive, MAX_SAVE_CHECK_REPLY } from "../../agents/dialogue/substance.js";
import type { Payload } from "../../agents/payload.js";
import { sessions, type AgentSession } from "../../agents/sessions.js";
import { spools } from "../../agents/spool.js";
import { writtenAt } from "../../agents/transcripts/written.js";
import { currentBranch } from "../../git/head.js";
import type { Repository } from "../../git/repository.js";
import { sha256 } from "../../support/hash.js";
import { promptIsOn } from "./settings.js";

/** Keeps a turn's final text until a checkpoint has it. Gives what the session should note. */
export async function spoolResponse(
  repo: Repository,
  payload: Payload,
): Promise<Partial<AgentSession>> {
  const { agent, sessionId, text, continued } = payload;
  const known = sessions.read(repo, sessionId);
  // An event with no text may follow one that had it, and the transcript may lag behind that one.
  const fromTranscript = text === undefined && known?.fromTranscript !== false;
  const response = fromTranscript
    ? await transcriptResponse(repo, payload)
    : await lastMessage(repo, payload);
  if (response === undefined || !isSubstantive(response)) return {};
  if (continued && response.length <= MAX_SAVE_CHECK_REPLY && promptIsOn(repo)) return {};
  const responseHash = sha256(response);
  if (known?.responseHash === responseHash) return {};
  const branch = await currentBranch(repo);
  const at = Date.now();
  spools.write(repo, { agent, sessionId, worktree: repo.root, branch, at, response });
  return { responseHash, respondedAt: at, fromTranscript };
}

/** When the text is all the messages of the turn, the transcript tells where the last begins. */
async function lastMessage(repo: Repository, payload: Payload): Promise<string | undefined> {
  const { text, textIsJoined } = payload;
  const last = textIsJoined && text ? await transcriptResponse(repo, payload) : undefined;
  return last !== undefined && text?.includes(last.trim()) ? last : text;
}

async function transcriptResponse(
  repo: Repository,
  { transcriptPath }: Payload,
): Promise<string | undefined> {
  const path = transcriptPath && resolve(repo.layout.cwd, transcriptPath);
  if (!path || (await writtenAt(path)) === 0) return undefined;
  const { readTranscript } = await import("../../agents/transcripts/read.js");
  // The next save reads it again, and reports a fault.
  const transcript = await readTranscript(path, { glance: true }).catch(() => undefined);
  return transcript?.bestAvailable ? undefined : transcript?.response;
}
