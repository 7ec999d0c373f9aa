import { findSpool, type Spool } from "../agents/spool.js";
import { createdTime } from "../entry/record.js";
import { handleOf } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { openLog } from "../log/log.js";
import { errorText, UsageError } from "../support/errors.js";
import { decodeText } from "../support/text.js";
import type { AgentWork } from "./agent-work.js";
import { writeBrief, writeEmptyBrief } from "./brief/brief.js";
import { chooseCheckpoint, type Choice } from "./choose.js";
import { driftSince, noDrift, type Drift } from "./drift/drift.js";
import { lossBeside } from "./drift/other-loss.js";
import { stateNow } from "./drift/now.js";
import { readPresent } from "./drift/present.js";
import { isRetirable, type ItemKind } from "./in-force.js";
import { readStory } from "./story.js";
import { workInHand } from "./work-in-hand.js";

export const DEFAULT_BUDGET = 8000;

export interface ResumeOptions {
  /** A conversation, or a checkpoint's id or a unique prefix of it. */
  name?: string;
  /** The most characters that the brief may have. */
  budget?: number;
  /** Prefers that agent session's own work to another's. */
  agentSessionId?: string;
  /** True when that session has just been compacted or resumed, and so needs its own request. */
  continuing?: boolean;
  /** An agent's transcript to take the request from, in place of this worktree's latest. */
  transcript?: string;
}

export interface Resumption {
  /** Null when there are no checkpoints. */
  checkpoint: Entry | null;
  /** Why that checkpoint was taken. */
  reason: string;
  drift: Drift;
  /** Markdown, with every control character spelt out. */
  brief: string;
  /** How many items the budget left out of the brief. */
  omitted: number;
  /** The questions, decisions, lessons and context in force, newest first. */
  items: { kind: ItemKind; text: string; entry: string; handle?: string; pulled?: true }[];
  /** The conversation that was resumed, then the other open ones of its branch. */
  conversations: { id: string; status: string; lead: string; sides: number }[];
  /** What an agent was asked and had done, when the brief shows that. */
  work?: AgentWork;
  /** An agent's last response, when no checkpoint holds it yet. */
  spool?: Spool;
  /** True when there is nothing at all to resume. */
  empty: boolean;
}

/** Says where the work stands, checked against the repository as it is now. It saves nothing. */
export async function resume(repo: Repository, options: ResumeOptions = {}): Promise<Resumption> {
  const { name, agentSessionId, budget = DEFAULT_BUDGET } = options;
  if (!Number.isInteger(budget) || budget < 1) {
    throw new UsageError(`a budget of ${budget} leaves no room`, { hint: "give 1 or more" });
  }
  const [log, found] = await Promise.all([openLog(repo), readPresent(repo).catch(errorText)]);
  const present = typeof found === "string" ? null : found;
  const branch = present ? present.status.branch : await branchOf(repo);
  const choice = await chooseCheckpoint(log, { name, agentSessionId, branch });
  const spool = name === undefined ? unsavedResponse(repo, choice, agentSessionId) : undefined;
  const finding = workInHand(log, present, choice, { ...options, branch, isCheckedOut: true });
  if (!choice) {
    log.records.reportUnreadable();
    const [inHand, drift] = await Promise.all([finding, present ? stateNow(present) : noDrift()]);
    const { text: brief, omitted } = writeEmptyBrief({
      ...inHand,
      log,
      drift,
      spool,
      agentSessionId,
      budget,
    });
    const nothing = { checkpoint: null, reason: "there are no checkpoints", drift };
    const lists = { items: [], conversations: [] };
    const empty = !spool && !inHand.work && inHand.otherWork.length === 0;
    return {
      ...nothing,
      brief,
      omitted: omitted.length,
      ...lists,
      work: inHand.work,
      spool,
      empty,
    };
  }

  const { checkpoint, reason } = choice;
  const [{ thread: conversation, ...story }, drift, otherLoss, inHand] = await Promise.all([
    readStory(log, choice, budget),
    present
      ? driftSince(present, checkpoint)
      : noDrift(typeof found === "string" ? found : "there is no git work tree here"),
    present && name === undefined ? lossBeside(log, present, checkpoint) : undefined,
    finding,
  ]);
  const saved = story.responder && !spool ? await log.response(story.responder) : null;
  const response = spool?.response ?? (saved ? decodeText(saved) : undefined);
  const facts = { ...choice, ...story, log, conversation, drift, otherLoss, spool, response };
  const { text: brief, omitted } = writeBrief({ ...facts, ...inHand, agentSessionId, budget });
  const items = story.items.map(({ kind, text, entry }) => ({
    ...{ kind, text, entry: entry.id },
    ...(isRetirable(kind) && { handle: handleOf(kind, text) }),
    ...(entry.sharedBy && { pulled: true as const }),
  }));
  const conversations = [...(conversation ? [conversation] : []), ...story.otherThreads].map(
    ({ id, status, leadText, sides }) => ({ id, status, lead: leadText, sides: sides.length }),
  );
  const lists = { items, conversations };
  return {
    checkpoint,
    reason,
    drift,
    brief,
    omitted: omitted.length,
    ...lists,
    work: inHand.work,
    spool,
    empty: false,
  };
}

/** Where `git status` cannot run. */
async function branchOf(repo: Repository): Promise<string | null> {
  if (repo.layout.standalone) return null;
  const ref = await repo.git(["symbolic-ref", "--quiet", "HEAD"]).catch(() => "");
  return ref.replace(/^refs\/heads\//, "") || null;
}

function unsavedResponse(
  repo: Repository,
  choice: Choice | undefined,
  agentSessionId: string | undefined,
): Spool | undefined {
  const spool = findSpool(repo, agentSessionId);
  if (!spool || !choice) return spool;
  // An agent with work of its own is not told what the one beside it last said.
  if (choice.by === "agent") return spool.sessionId === agentSessionId ? spool : undefined;
  const isAboutIt =
    choice.by !== "place" || spool.branch === (choice.checkpoint.git?.branch ?? null);
  return isAboutIt && spool.at >= createdTime(choice.checkpoint) ? spool : undefined;
}
