import { currentAgent } from "../../agents/current.js";
import type { Draft } from "../../agents/draft.js";
import { isAgentEvent } from "../../agents/events.js";
import { sessions } from "../../agents/sessions.js";
import { clearSpool, FRESH_MS, newestSpool, spools } from "../../agents/spool.js";
import type { Spool } from "../../agents/spool.js";
import { strandedSessions, type Stranded } from "../../agents/stranded.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import { currentBranch } from "../../git/head.js";
import type { Repository } from "../../git/repository.js";

export interface SaveContext extends Draft {
  /** The agent sessions that left work unsaved. They are recorded before this save. */
  stranded: Stranded[];
  /** Called once the entry is in the log. It does not throw. */
  onSaved(entry: Entry): void;
}

/** Adds what an agent's environment, transcript and spool know. What the caller gave wins. */
export async function withAgentContext(
  repo: Repository,
  input: EntryInput,
  response: Buffer | undefined,
  transcript: string | undefined,
): Promise<SaveContext> {
  let draft: Draft = { input, response };
  if (transcript !== undefined) {
    draft = await (
      await import("../../agents/from-transcript.js")
    ).withNamedTranscript(repo, draft, transcript);
  }
  const agent = draft.input.agent ?? currentAgent(repo);
  if (agent) draft.input = { ...draft.input, agent };
  const { kind = "snapshot", automatic } = draft.input;
  const takesSpools = kind === "snapshot" && (!automatic || isAgentEvent(automatic));
  const spool = takesSpools ? await spoolFor(repo, draft.input) : undefined;
  const stranded = takesSpools
    ? await strandedSessions(repo, [spool?.sessionId, agent?.sessionId])
    : [];
  if (spool && !draft.response) draft = absorb(draft, spool);
  const onSaved = (entry: Entry): void => {
    try {
      const outdated = (draft.respondedAt ?? 0) > (spool?.at ?? 0) && agent?.sessionId;
      if (spool && (outdated || draft.response?.equals(Buffer.from(spool.response)))) {
        clearSpool(repo, spool);
      }
      noteSave(repo, entry);
    } catch {
      // At worst the same response is saved twice.
    }
  };
  return { ...draft, stranded, onSaved };
}

/** An agent takes only its own. A person takes the newest from the last day's work on the branch. */
async function spoolFor(repo: Repository, { agent }: EntryInput): Promise<Spool | undefined> {
  if (agent) return agent.sessionId === undefined ? undefined : spools.read(repo, agent.sessionId);
  const spool = newestSpool(repo, Date.now() - FRESH_MS);
  return spool && spool.branch === (await currentBranch(repo)) ? spool : undefined;
}

/** Nobody chose to save this response, so it stays on this machine even when the entry leaves. */
function absorb({ input }: Draft, spool: Spool): Draft {
  const { bestAvailable, ...rest } = input;
  return {
    input: {
      agent: { name: spool.agent },
      ...rest,
      responsePrivate: true,
    },
    response: Buffer.from(spool.response),
  };
}

/** Any snapshot restarts the agent session's timers. */
function noteSave(repo: Repository, { agent, automatic, kind }: Entry): void {
  const session = agent?.sessionId === undefined ? undefined : sessions.read(repo, agent.sessionId);
  if (!session || kind !== "snapshot") return;
  const now = Date.now();
  sessions.write(repo, { ...session, savedAt: now, ...(!automatic && { recordedAt: now }) });
}
