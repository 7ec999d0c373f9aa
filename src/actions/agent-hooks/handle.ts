import { resolve } from "node:path";
import { isSubstantive, MAX_SAVE_CHECK_REPLY } from "../../agents/dialogue/substance.js";
import type { AgentEvent } from "../../agents/events.js";
import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import type { HookOutput } from "../../agents/protocol.js";
import { sessions, updateSession, type AgentSession } from "../../agents/sessions.js";
import { spools } from "../../agents/spool.js";
import { writtenAt } from "../../agents/transcripts/written.js";
import { createdTime } from "../../entry/record.js";
import { currentBranch } from "../../git/head.js";
import type { Repository } from "../../git/repository.js";
import { sha256 } from "../../support/hash.js";
import { noticeCompaction, oweBrief, takeOwedBrief, type Delivery } from "./brief-state.js";
import { isIgnored } from "./ignored.js";
import { intervalPassed, promptIsOn } from "./settings.js";

export async function handleEvent(
  repo: Repository,
  event: AgentEvent,
  payload: Delivery,
): Promise<HookOutput> {
  if (isIgnored(repo, payload)) return {};
  await repo.ensureExists();
  if (event === "start") return (await import("./start.js")).onStart(repo, payload);
  if (event === "prompt") return onPrompt(repo, payload);
  if (event === "turn") return onTurn(repo, payload);
  const session = updateSession(repo, payload, { activeAt: Date.now(), ended: event === "end" });
  if (event === "end") await autoSave(repo, "end", payload, session);
  else if (!payload.tentative) {
    await oweBrief(repo, payload);
    await onCompaction(repo, payload, session);
  } else if (await noticeCompaction(repo, payload)) await onCompaction(repo, payload, session);
  // A notice that came to nothing is still a chance to save in the middle of a long turn.
  else await saveIfDue(repo, payload, session);
  return {};
}

async function autoSave(
  repo: Repository,
  event: AgentEvent,
  payload: Payload,
  session: AgentSession,
): Promise<void> {
  await (await import("../save/auto-save.js")).saveIfChanged(repo, event, payload, session);
}

async function saveIfDue(repo: Repository, payload: Payload, session: AgentSession): Promise<void> {
  const since = session.savedAt ?? session.startedAt ?? (await lastSaveByHand(repo));
  if (intervalPassed(repo, since)) await autoSave(repo, "turn", payload, session);
}

async function onCompaction(
  repo: Repository,
  payload: Payload,
  session: AgentSession,
): Promise<void> {
  await autoSave(repo, "compact", payload, session);
  if (!promptIsOn(repo)) return;
  await (await import("./prompt.js")).queueCause(repo, payload, "post-compaction");
}

/** The user is waiting, so this does nothing that it can leave to another hook. */
async function onPrompt(repo: Repository, payload: Payload): Promise<HookOutput> {
  const { replies } = agentNamed(payload.agent);
  if (!replies.briefAtPrompt) return {};
  await noticeCompaction(repo, payload);
  const owed = await takeOwedBrief(repo, payload);
  if (!owed) return {};
  const brief = await (await import("./start.js")).briefFor(repo, payload, owed === "compaction");
  return brief === undefined ? {} : replies.briefAtPrompt(brief);
}

async function onTurn(repo: Repository, payload: Payload): Promise<HookOutput> {
  const spooled = await spoolResponse(repo, payload);
  const session = updateSession(repo, payload, { ...spooled, activeAt: Date.now(), ended: false });
  if (await noticeCompaction(repo, payload)) await onCompaction(repo, payload, session);
  else await saveIfDue(repo, payload, session);
  if (!payload.stopping || !promptIsOn(repo)) return {};
  return (await import("./prompt.js")).promptIfDue(repo, payload, session);
}

/** Stands in for the start of a session that was running before the hooks were installed. */
async function lastSaveByHand(repo: Repository): Promise<number | undefined> {
  const [{ openLog }, { key }] = await Promise.all([
    import("../../log/log.js"),
    import("../../log/keys.js"),
  ]);
  const log = await openLog(repo, { pulled: false });
  const keys = [key.madeHere, key.kind("snapshot"), key.explicit, key.worktree(repo.root)];
  const latest = await log.first({ keys });
  return latest && createdTime(latest);
}

async function spoolResponse(repo: Repository, payload: Payload): Promise<Partial<AgentSession>> {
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
