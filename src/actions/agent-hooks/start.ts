import { currentBranch } from "../../git/head.js";
import type { Repository } from "../../git/repository.js";
import { resume } from "../resume/resume.js";
import { errorText } from "../../support/errors.js";
import { SAVED_NOTES } from "../../agents/saved-notes.js";
import { sessions, updateSession } from "../../agents/sessions.js";
import { spools } from "../../agents/spool.js";
import type { HookOutput, Payload } from "../../agents/payload.js";
import { promptIsOn } from "./settings.js";

// Claude Code's cap is 10,000 characters. Codex's is about 2,500 tokens, at four bytes each.
const MAX_CHARACTERS = 8000;
const MAX_CODEX_BYTES = 8000;

export async function onStart(repo: Repository, payload: Payload): Promise<HookOutput> {
  await noteStart(repo, payload).catch((error: unknown) => repo.reporter.warn(errorText(error)));
  const context = await briefFor(repo, payload);
  if (context === undefined) return {};
  if (payload.agent === "cursor") return { additional_context: context };
  return { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: context } };
}

const goesOn = ({ cause }: Payload): boolean => cause === "compact" || cause === "resume";

async function noteStart(repo: Repository, payload: Payload): Promise<void> {
  const now = Date.now();
  const { cause } = payload;
  const started = cause === "compact" ? {} : { startedAt: now };
  const openedAt =
    sessions.read(repo, payload.sessionId)?.openedAt ?? (goesOn(payload) ? undefined : now);
  const branch = await currentBranch(repo);
  updateSession(repo, payload, { ...started, openedAt, branch, activeAt: now, ended: false });
  for (const files of [sessions, spools]) files.expire(repo);
  if (!promptIsOn(repo)) return;
  await (await import("./prompt.js")).promptAtStart(repo, payload);
}

async function briefFor(repo: Repository, payload: Payload): Promise<string | undefined> {
  for (let budget = MAX_CHARACTERS - SAVED_NOTES.length; ;) {
    const options = { budget, agentSessionId: payload.sessionId, continuing: goesOn(payload) };
    const { brief, empty } = await resume(repo, options);
    if (empty) return undefined;
    const context = SAVED_NOTES + brief;
    const excess = payload.agent === "codex" ? Buffer.byteLength(context) / MAX_CODEX_BYTES : 0;
    if (excess <= 1) return context;
    budget = Math.floor((brief.length / excess) * 0.9);
  }
}
