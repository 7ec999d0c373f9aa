import type { AgentEvent } from "../../agents/events.js";
import { clearSpool, spools } from "../../agents/spool.js";
import type { Repository } from "../../git/repository.js";
import { observe } from "../../worktree/observe.js";
import { automaticDraft, saysSomethingNew, type LastTurn, type Origin } from "./automatic-draft.js";
import { saveIf } from "./save.js";

/** Saves a private checkpoint of an agent session, unless it would say nothing new. */
export async function saveIfChanged(
  repo: Repository,
  event: AgentEvent,
  origin: Origin,
  session: LastTurn,
): Promise<void> {
  const spool = spools.read(repo, origin.sessionId);
  const [observation, draft] = await Promise.all([
    observe(repo),
    automaticDraft(repo, event, origin, session, spool),
  ]);
  if (!draft) return;
  await saveIf(repo, draft.input, { response: draft.response, observation }, saysSomethingNew);
  if (spool) clearSpool(repo, spool);
}
