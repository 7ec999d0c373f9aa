import { findSpool, type Spool } from "../../agents/spool.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import { UsageError } from "../../support/errors.js";
import { decodeText } from "../../support/text.js";
import { Clock } from "../../threads/clock.js";
import { toLive, type ListedItem } from "../../threads/marks.js";
import type { AgentWork } from "./agent-work.js";
import { writeBrief, writeEmptyBrief } from "./brief/brief.js";
import { chooseCheckpoint, type Choice } from "./choose.js";
import { findCurrentWork } from "./current-work.js";
import type { Drift } from "./drift/drift.js";
import { findOtherLoss } from "./drift/other-loss.js";
import { currentFindings } from "./drift/stale.js";
import { readItems } from "./items.js";
import { readNotes } from "./notes.js";
import { offersFor, storeOffers } from "./offers.js";
import { driftIn, openView } from "./view.js";

export const DEFAULT_BUDGET = 8000;

export interface ResumeOptions {
  /** A conversation, or a checkpoint's id or a unique prefix of it. */
  name?: string;
  /** A branch to brief in place of the current one. It is not checked out. */
  branch?: string;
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
  /** The items in force, the most relevant first. */
  items: ListedItem[];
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
  const opening = openLog(repo);
  const [log, view] = await Promise.all([opening, openView(repo, opening, options.branch)]);
  const { present, isCheckedOut } = view;
  const { branch } = view.place;
  const cache = log.cacheAs("resume");
  const clock = new Clock(log);
  const choice = await chooseCheckpoint(log, clock, { name, agentSessionId, branch });
  const spool =
    name === undefined && isCheckedOut
      ? unsavedResponse(repo, choice, branch, agentSessionId)
      : undefined;
  const finding = findCurrentWork(log, clock, present, choice, {
    ...options,
    branch,
    isCheckedOut,
  });
  const offering = choice ? storeOffers(log) : offersFor(log);
  const base = { log, spool, agentSessionId, budget, branch };
  if (!choice) {
    log.records.reportUnreadable();
    const [currentWork, drift, offers] = await Promise.all([
      finding,
      driftIn(view, undefined),
      offering,
    ]);
    const { text: brief, omitted } = writeEmptyBrief({ ...base, ...currentWork, drift, offers });
    const { work, otherWork } = currentWork;
    return {
      checkpoint: null,
      reason: "there are no checkpoints",
      items: [],
      conversations: [],
      drift,
      brief,
      omitted: omitted.length,
      work,
      spool,
      empty: !spool && !work && otherWork.length === 0,
    };
  }

  const { checkpoint, reason } = choice;
  const reading = readNotes(log, clock, choice);
  const [notes, drift, otherLoss, currentWork, briefItems, current] = await Promise.all([
    reading,
    driftIn(view, checkpoint),
    present && (name === undefined || checkpoint.sharedBy)
      ? findOtherLoss(log, clock, present, checkpoint)
      : undefined,
    finding,
    readItems(log, { view, choice, budget, notes: reading, work: finding }),
    reading.then((found) => currentFindings(present, checkpoint, found)),
  ]);
  const saved = notes.withResponse && !spool ? await log.response(notes.withResponse) : null;
  const response = spool?.response ?? (saved ? decodeText(saved) : undefined);
  const facts = {
    ...base,
    ...currentWork,
    ...choice,
    ...notes,
    ...briefItems,
    offers: await offering,
  };
  const { text: brief, omitted } = writeBrief({ ...facts, drift, otherLoss, response, current });
  await cache.save();
  const conversations = [notes.conversation ?? [], notes.otherConversations]
    .flat()
    .map(({ id, status, leadText: lead, sides }) => ({ id, status, lead, sides: sides.length }));
  return {
    checkpoint,
    reason,
    drift,
    brief,
    omitted: omitted.length,
    items: briefItems.items.map(toLive),
    conversations,
    work: currentWork.work,
    spool,
    empty: false,
  };
}

function unsavedResponse(
  repo: Repository,
  choice: Choice | undefined,
  branch: string | null,
  agentSessionId: string | undefined,
): Spool | undefined {
  const spool = findSpool(repo, agentSessionId);
  if (!spool || !choice) return spool;
  // An agent with work of its own is not told what the one beside it last said.
  if (choice.by === "agent") return spool.sessionId === agentSessionId ? spool : undefined;
  if (choice.by === "elsewhere") return spool.branch === branch ? spool : undefined;
  const isAboutIt =
    choice.by !== "place" || spool.branch === (choice.checkpoint.git?.branch ?? null);
  return isAboutIt && spool.at >= createdTime(choice.checkpoint) ? spool : undefined;
}
