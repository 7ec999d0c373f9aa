import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import type { HookOutput } from "../../agents/protocol.js";
import { SAVED_NOTES } from "../../agents/saved-notes.js";
import { sessions, updateSession } from "../../agents/sessions.js";
import { spools } from "../../agents/spool.js";
import { currentBranch } from "../../git/head.js";
import type { Repository } from "../../git/repository.js";
import { errorText } from "../../support/errors.js";
import { resume } from "../resume/resume.js";
import { briefStates, claimStart, type Delivery } from "./brief-state.js";
import { promptIsOn } from "./settings.js";

// The lowest cap that an agent has in characters is 10,000.
const MAX_CHARACTERS = 8000;

export async function onStart(repo: Repository, payload: Delivery): Promise<HookOutput> {
  const warn = (error: unknown): void => repo.reporter.warn(errorText(error));
  await noteStart(repo, payload).catch(warn);
  // Where nothing can be written, two briefs are better than none.
  if (!(await claimStart(repo, payload).catch(() => true))) return {};
  const context = await briefFor(repo, payload, goesOn(payload));
  return context === undefined ? {} : agentNamed(payload.agent).replies.brief(context);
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
  for (const files of [sessions, spools, briefStates]) files.expire(repo);
  if (!promptIsOn(repo)) return;
  await (await import("./prompt.js")).promptAtStart(repo, payload);
}

export async function briefFor(
  repo: Repository,
  payload: Payload,
  continuing: boolean,
): Promise<string | undefined> {
  const { maxBriefBytes = Infinity } = agentNamed(payload.agent);
  for (let budget = MAX_CHARACTERS - SAVED_NOTES.length; ;) {
    const options = { budget, agentSessionId: payload.sessionId, continuing };
    const { brief, empty } = await resume(repo, options);
    if (empty) return undefined;
    const context = SAVED_NOTES + brief;
    const excess = Buffer.byteLength(context) / maxBriefBytes;
    if (excess <= 1) return context;
    budget = Math.floor((brief.length / excess) * 0.9);
  }
}
