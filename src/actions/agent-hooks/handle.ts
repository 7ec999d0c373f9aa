import type { AgentEvent } from "../../agents/events.js";
import type { Payload } from "../../agents/payload.js";
import type { HookOutput } from "../../agents/protocol.js";
import { updateSession, type AgentSession } from "../../agents/sessions.js";
import { createdTime } from "../../entry/record.js";
import type { Repository } from "../../git/repository.js";
import { noticeCompaction, oweBrief, type Delivery } from "./brief-state.js";
import { isIgnored } from "./ignored.js";
import { awaitTranscript } from "./late-transcript.js";
import { spoolResponse } from "./response.js";
import { intervalPassed, promptIsOn } from "./settings.js";

export async function handleEvent(
  repo: Repository,
  event: AgentEvent,
  payload: Delivery,
): Promise<HookOutput> {
  if (isIgnored(repo, payload)) return {};
  await repo.ensureExists();
  if (event === "start") return (await import("./start.js")).onStart(repo, payload);
  if (event === "prompt") return (await import("./request.js")).onRequest(repo, payload);
  await awaitTranscript(payload);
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
  const since = session.savedAt ?? session.startedAt ?? (await standInStart(repo, session));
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

async function onTurn(repo: Repository, payload: Payload): Promise<HookOutput> {
  const spooled = await spoolResponse(repo, payload);
  const session = updateSession(repo, payload, { ...spooled, activeAt: Date.now(), ended: false });
  if (await noticeCompaction(repo, payload)) await onCompaction(repo, payload, session);
  else await saveIfDue(repo, payload, session);
  if (!payload.stopping || !promptIsOn(repo)) return {};
  return (await import("./prompt.js")).promptIfDue(repo, payload, session);
}

/** For a session that was running before the hooks were installed. It seldom opens the log. */
async function standInStart(repo: Repository, session: AgentSession): Promise<number | undefined> {
  const known = session.followsSaveAt;
  if (known !== undefined && !intervalPassed(repo, known)) return known;
  const followsSaveAt = await lastSaveByHand(repo);
  if (followsSaveAt !== known) updateSession(repo, session, { followsSaveAt });
  return followsSaveAt;
}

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
