import { statesNext } from "../../entry/describe.js";
import { isImportedNote } from "../../entry/fields/imported.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { groupBy, unique } from "../../support/lists.js";
import { SECONDS_IN } from "../../support/time.js";
import type { Clock } from "../../threads/clock.js";
import { readStatus, recentConversationIds } from "../../threads/conversations/read.js";
import type { Conversation } from "../../threads/conversations/state.js";
import { conversationIdsOf } from "../../threads/conversations/steps.js";
import type { Choice } from "./choose.js";
import { backlogOf } from "./imported.js";
import { Lineage } from "./lineage.js";

/** What the log says about the work that a checkpoint belongs to. */
export interface Notes {
  /** The latest entry in which someone said what the work was. Often the checkpoint itself. */
  described: Entry;
  /** The latest entry with next steps that someone stated, and a later one with inferred ones. */
  stated?: Entry;
  inferred?: Entry;
  /** An imported note whose steps come after the stated ones. */
  backlog?: Entry;
  /** The latest entry with a response. */
  withResponse?: Entry;
  milestone?: Entry;
  conversation?: Conversation;
  /** Other conversations of this branch that are not closed. */
  otherConversations: Conversation[];
  /** Each teammate's latest note on this branch, if it is recent. */
  teammates: Entry[];
}

const MAX_OTHER_CONVERSATIONS = 5;
const MAX_TEAMMATES = 3;
const MAX_TEAMMATE_AGE_MS = SECONDS_IN.week * 1000;

export async function readNotes(log: Log, clock: Clock, choice: Choice): Promise<Notes> {
  const { checkpoint, by } = choice;
  const lineage = new Lineage(log, clock, choice);
  const described = await lineage.findDescribed();
  if (by === "elsewhere") {
    const ids = await recentConversationIds(log, [key.branch(checkpoint.git?.branch)]);
    return { described, otherConversations: await openConversations(log, ids), teammates: [] };
  }
  const isStated = ({ nextInferred }: Entry): boolean => !nextInferred;
  // The session may go on past the checkpoint, in another worktree, but its own steps come first.
  const findStated = async (): Promise<Entry | undefined> =>
    statesNext(checkpoint) && isStated(checkpoint)
      ? checkpoint
      : lineage.first([key.hasNext], isStated);
  // If the steps were stated in a conversation, it is read to see which of them are done.
  const source = described.conversations?.length ? described : await findStated();
  const own =
    choice.conversationId === undefined
      ? conversationIdsOf(source ?? described)
      : [choice.conversationId];
  const isNamed = by === "conversation" || by === "id";
  const [conversation, stated, newest, withResponse, milestone, others, teammates] =
    await Promise.all([
      own.length === 1 ? lineage.follow(own[0] ?? "") : undefined,
      source === described ? findStated() : source,
      lineage.recent(statesNext),
      lineage.recent(({ responseInfo }) => !!responseInfo),
      lineage.recent((entry) => isMilestone(entry, described)),
      isNamed ? [] : recentConversationIds(log, [key.branch(checkpoint.git?.branch)]),
      isNamed ? [] : teammatesNotes(log, clock, checkpoint),
    ]);
  const otherIds = unique([...own, ...others]).filter((id) => id !== conversation?.id);
  return {
    ...{ described, stated, withResponse, milestone, conversation, teammates },
    backlog: stated && (await backlogOf(log, stated)),
    inferred: newest?.nextInferred ? newest : undefined,
    otherConversations: await openConversations(log, otherIds),
  };
}

async function openConversations(log: Log, ids: string[]): Promise<Conversation[]> {
  const conversations = await Promise.all(
    ids.slice(0, MAX_OTHER_CONVERSATIONS).map((id) => readStatus(log, id)),
  );
  return conversations.flatMap((each) => (each && each.status !== "closed" ? each : []));
}

const isMilestone = (entry: Entry, described: Entry): boolean =>
  entry.id !== described.id &&
  !entry.titleInferred &&
  entry.title !== described.title &&
  // Another file's title is no milestone of this note's.
  (!isImportedNote(entry) || entry.imported?.source === described.imported?.source);

async function teammatesNotes(log: Log, clock: Clock, checkpoint: Entry): Promise<Entry[]> {
  const keys = [key.pulled, key.branch(checkpoint.git?.branch), key.meaningful];
  const since = new Date(Math.min(createdTime(checkpoint), Date.now()) - MAX_TEAMMATE_AGE_MS);
  const byAuthor = groupBy(
    await clock.newestFirst(await log.list({ keys, since, limit: 12 })),
    ({ sharedBy }) => sharedBy?.authorKey,
  );
  byAuthor.delete(log.ownKey);
  byAuthor.delete(checkpoint.sharedBy?.authorKey);
  return [...byAuthor.values()].flatMap(([latest]) => latest ?? []).slice(0, MAX_TEAMMATES);
}
