import type { Conversation } from "../../threads/conversations/state.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { groupBy, unique } from "../../support/lists.js";
import { SECONDS_IN } from "../../support/time.js";
import type { Clock } from "../../threads/clock.js";
import { glanceAtThread, recentThreadIds, threadIdsOf } from "../../threads/conversations/items.js";
import type { Choice } from "./choose.js";
import { Lineage } from "./lineage.js";

/** What the log says about the work that a checkpoint belongs to. */
export interface Notes {
  /** The latest entry in which someone said what the work was. Often the checkpoint itself. */
  anchor: Entry;
  /** The latest entry with next steps that someone stated, and a later one with inferred ones. */
  stated?: Entry;
  inferred?: Entry;
  /** The latest entry with a response. */
  responder?: Entry;
  milestone?: Entry;
  thread?: Conversation;
  /** Other conversations of this branch that are not closed. */
  otherThreads: Conversation[];
  /** Each teammate's latest note on this branch, if it is recent. */
  teammates: Entry[];
}

const MAX_OTHER_THREADS = 5;
const MAX_TEAMMATES = 3;
const TEAM_NEWS_MS = SECONDS_IN.week * 1000;

export async function readNotes(log: Log, clock: Clock, choice: Choice): Promise<Notes> {
  const { checkpoint, by } = choice;
  const lineage = new Lineage(log, clock, choice);
  const anchor = await lineage.findAnchor();
  if (by === "elsewhere") {
    const open = await openThreads(
      log,
      await recentThreadIds(log, [key.branch(checkpoint.git?.branch)]),
    );
    return { anchor, otherThreads: open, teammates: [] };
  }
  const isStated = ({ nextInferred }: Entry): boolean => !nextInferred;
  // The session may go on past the checkpoint, in another worktree, but its own steps come first.
  const findStated = async (): Promise<Entry | undefined> =>
    checkpoint.next.length > 0 && isStated(checkpoint)
      ? checkpoint
      : lineage.first([key.hasNext], isStated);
  // Only its thread knows whether a step that was stated in one is done.
  const threaded = anchor.conversations?.length ? anchor : await findStated();
  const own = choice.thread === undefined ? threadIdsOf(threaded ?? anchor) : [choice.thread];
  const isNamed = by === "conversation" || by === "id";
  const [thread, stated, newest, responder, milestone, others, teammates] = await Promise.all([
    own.length === 1 ? lineage.follow(own[0] ?? "") : undefined,
    threaded === anchor ? findStated() : threaded,
    lineage.recent(({ next }) => next.length > 0),
    lineage.recent(({ responseInfo }) => !!responseInfo),
    lineage.recent((entry) => isMilestone(entry, anchor)),
    isNamed ? [] : recentThreadIds(log, [key.branch(checkpoint.git?.branch)]),
    isNamed ? [] : teammatesNotes(log, clock, checkpoint),
  ]);
  const otherIds = unique([...own, ...others]).filter((id) => id !== thread?.id);
  return {
    ...{ anchor, stated, responder, milestone, thread, teammates },
    inferred: newest?.nextInferred ? newest : undefined,
    otherThreads: await openThreads(log, otherIds),
  };
}

async function openThreads(log: Log, ids: string[]): Promise<Conversation[]> {
  const threads = await Promise.all(
    ids.slice(0, MAX_OTHER_THREADS).map((id) => glanceAtThread(log, id)),
  );
  return threads.flatMap((each) => (each && each.status !== "closed" ? each : []));
}

const isMilestone = (entry: Entry, anchor: Entry): boolean =>
  entry.id !== anchor.id && !entry.titleInferred && entry.title !== anchor.title;

async function teammatesNotes(log: Log, clock: Clock, checkpoint: Entry): Promise<Entry[]> {
  const keys = [key.pulled, key.branch(checkpoint.git?.branch), key.meaningful];
  const since = new Date(Math.min(createdTime(checkpoint), Date.now()) - TEAM_NEWS_MS);
  const byAuthor = groupBy(
    await clock.newestFirst(await log.list({ keys, since, limit: 12 })),
    ({ sharedBy }) => sharedBy?.authorKey,
  );
  byAuthor.delete(log.ownKey);
  byAuthor.delete(checkpoint.sharedBy?.authorKey);
  return [...byAuthor.values()].flatMap(([latest]) => latest ?? []).slice(0, MAX_TEAMMATES);
}
