import type { Repository } from "../../git/repository.js";
import { sha256 } from "../../support/hash.js";
import { isSubstantive } from "../../transcripts/substance.js";
import type { AgentEvent } from "../names.js";
import { sessions, updateSession, type AgentSession } from "../sessions.js";
import { currentBranch, spools } from "../spool.js";
import type { HookOutput, Payload } from "./payload.js";
import { intervalPassed, promptIsOn } from "./settings.js";

export async function handleEvent(
  repo: Repository,
  event: AgentEvent,
  payload: Payload,
): Promise<HookOutput> {
  await repo.ensureExists();
  if (event === "start") return (await import("./start.js")).onStart(repo, payload);
  if (event === "turn") return onTurn(repo, payload);
  const session = updateSession(repo, payload, { activeAt: Date.now(), ended: event === "end" });
  // Gemini CLI announces a compression before most model calls, and only then sees if one is needed.
  const routine = event === "compact" && payload.agent === "gemini" && payload.cause === "auto";
  if (!routine || intervalPassed(repo, session.savedAt))
    await autoSave(repo, event, payload, session);
  if (event === "compact" && !routine && promptIsOn(repo)) {
    await (await import("./prompt.js")).queueCause(repo, payload, "post-compaction");
  }
  return {};
}

async function onTurn(repo: Repository, payload: Payload): Promise<HookOutput> {
  const spooled = await spoolResponse(repo, payload);
  const session = updateSession(repo, payload, { ...spooled, activeAt: Date.now(), ended: false });
  if (intervalPassed(repo, session.savedAt ?? session.startedAt)) {
    await autoSave(repo, "turn", payload, session);
  }
  if (!payload.stopping || !promptIsOn(repo)) return {};
  return (await import("./prompt.js")).promptIfDue(repo, payload, session);
}

// What an agent says after a hook sent it back is mostly a word about that, not about the work.
const LONGEST_ASIDE = 300;

async function spoolResponse(repo: Repository, payload: Payload): Promise<Partial<AgentSession>> {
  const { agent, sessionId, text: response, continued } = payload;
  if (response === undefined || !isSubstantive(response)) return {};
  if (continued && response.length <= LONGEST_ASIDE && promptIsOn(repo)) return {};
  const responseHash = sha256(response);
  if (sessions.read(repo, sessionId)?.responseHash === responseHash) return {};
  const branch = await currentBranch(repo);
  const at = Date.now();
  spools.write(repo, { agent, sessionId, worktree: repo.root, branch, at, response });
  return { responseHash, respondedAt: at };
}

async function autoSave(
  repo: Repository,
  event: AgentEvent,
  payload: Payload,
  session: AgentSession,
): Promise<void> {
  await (await import("./auto-save.js")).saveIfChanged(repo, event, payload, session);
}
