import { sessions } from "../../agents/sessions.js";
import { statesNext } from "../../entry/describe.js";
import { isImportedNote } from "../../entry/fields/imported.js";
import { createdTime, listedTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import { matches, type Log, type Query } from "../../log/log.js";
import { unique } from "../../support/lists.js";
import type { Clock } from "../../threads/clock.js";
import { MAX_CONVERSATION_ENTRIES, readRecent } from "../../threads/conversations/read.js";
import type { Conversation } from "../../threads/conversations/state.js";
import { conversationIdsOf } from "../../threads/conversations/steps.js";
import type { Choice } from "./choose.js";
import { MAX_NOTE_GAP_MS } from "./imported.js";

const EXPLICIT_NOTES = [key.explicit, key.meaningful, key.kind("snapshot")];

const LAST_FEW = 8;
const LOOK_BACK = 200;

/** The entries that lead up to a checkpoint: its session, or the conversation that was named. */
export class Lineage {
  private scopes: string[];
  /** The checkpoint that an agent's session took over from. */
  private handOver: Entry | undefined;
  private conversationId: string | undefined;
  private lastFew: Promise<Entry[]> | undefined;

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
    private readonly choice: Choice,
  ) {
    const { checkpoint, conversationId } = choice;
    this.scopes = [
      conversationId === undefined
        ? key.session(checkpoint, checkpoint.sharedBy)
        : key.conversation(conversationId),
    ];
    // A note with no steps of its own takes them from one beside it, such as a TODO.md.
    if (isImportedNote(checkpoint) && conversationId === undefined)
      this.addSessionOf({ ...checkpoint, session: undefined });
  }

  /** Finds the latest entry in which someone described the work. Automatic saves do not count. */
  async findDescribed(): Promise<Entry> {
    const { checkpoint, by } = this.choice;
    const namesTheWork = (entry: Entry): boolean =>
      !entry.titleInferred || !!entry.conversations?.[0];
    const isExplicit = !checkpoint.automatic && (checkpoint.kind === "snapshot" || by === "id");
    if (by === "conversation") return checkpoint;
    const isDescribed = isExplicit && namesTheWork(checkpoint);
    if (by !== "id" && !(isDescribed && statesNext(checkpoint))) await this.addOtherClone();
    const isByAgent = checkpoint.agent?.sessionId !== undefined;
    if (isByAgent && !(isDescribed && statesNext(checkpoint))) await this.addHandOver();
    if (isDescribed) return checkpoint;
    const inSession =
      (await this.first(EXPLICIT_NOTES, namesTheWork)) ??
      (await this.first(EXPLICIT_NOTES, () => true));
    if (inSession || !checkpoint.automatic || isByAgent) return inSession ?? checkpoint;
    return (await this.addHandOver()) ?? checkpoint;
  }

  /** Adds the session of the branch's last explicit save before this work began. */
  private async addHandOver(): Promise<Entry | undefined> {
    const { log } = this;
    const { checkpoint } = this.choice;
    const agentSession = checkpoint.agent?.sessionId;
    const scope =
      agentSession === undefined ? this.scopes : [key.local, key.agentSession(agentSession)];
    const oldest = log.records.oldest({ keys: [key.listed, ...scope] }, 1);
    const [start = checkpoint] = await log.replay(oldest);
    const openedAt =
      agentSession === undefined ? undefined : sessions.read(log.repo, agentSession)?.openedAt;
    const until = new Date(Math.min(openedAt ?? Infinity, createdTime(start)));
    const keys = [key.branch(checkpoint.git?.branch), ...EXPLICIT_NOTES];
    const before = async (anyOf?: string[]): Promise<Entry | undefined> => {
      for (const entry of await log.list({ keys, anyOf, until, limit: 4 })) {
        if (entry.id !== start.id && !(await this.clock.follows(entry, start))) return entry;
      }
      return undefined;
    };
    // A teammate's hand-over is the plan only where the user has none of their own.
    this.handOver = (await before(log.ownKeys)) ?? (await before());
    if (this.handOver) this.addSessionOf(this.handOver);
    return this.handOver;
  }

  /** Adds the user's latest session on this branch from another clone, since the work carries over. */
  private async addOtherClone(): Promise<void> {
    const { log, clock } = this;
    const { checkpoint } = this.choice;
    if (log.ownKey === "" || !log.isOwn(checkpoint)) return;
    const keys = [key.branch(checkpoint.git?.branch), ...EXPLICIT_NOTES];
    const other = await (checkpoint.sharedBy
      ? clock.latest({ keys: [key.local, ...keys] })
      : clock.latestFromOtherClone(keys));
    if (other) this.addSessionOf(other);
  }

  private addSessionOf(entry: Entry): void {
    this.scopes = unique([...this.scopes, key.session(entry, entry.sharedBy)]);
    this.lastFew = undefined;
  }

  /** Reads a conversation. From then on, the session's entries in other conversations are left out. */
  follow(id: string): Promise<Conversation | undefined> {
    this.conversationId = id;
    return readRecent(this.log, id, MAX_CONVERSATION_ENTRIES, (entry) => this.isInTime(entry));
  }

  /** The latest entry that says something and passes a test, among the last few. */
  async recent(test: (entry: Entry) => boolean): Promise<Entry | undefined> {
    this.lastFew ??= this.log
      .list({ ...this.query([key.meaningful]), limit: LAST_FEW })
      .then((found) => this.clock.newestFirst(found));
    for (const entry of await this.lastFew) {
      if (test(entry) && (await this.includes(entry))) return entry;
    }
    return undefined;
  }

  /** Like `recent`, but it looks further back, among the entries with some keys. */
  async first(keys: string[], test: (entry: Entry) => boolean): Promise<Entry | undefined> {
    const found = await this.recent((entry) => matches(entry, { keys }) && test(entry));
    if (found || (await this.lastFew)?.length !== LAST_FEW) return found;
    let left = LOOK_BACK;
    for await (const entry of this.log.entries(this.query(keys))) {
      if (test(entry) && (await this.includes(entry))) return entry;
      if (--left === 0) break;
    }
    return undefined;
  }

  private query(keys: string[]): Query {
    const { checkpoint, by } = this.choice;
    const until = by === "id" ? new Date(listedTime(checkpoint)) : undefined;
    // An agent's session may move to another branch, but its title and next steps do not.
    const onBranch = by === "conversation" ? [] : [key.branch(checkpoint.git?.branch)];
    return { keys: [...keys, ...onBranch], anyOf: this.scopes, until };
  }

  private async includes(entry: Entry): Promise<boolean> {
    const ids = conversationIdsOf(entry);
    if (this.conversationId && ids.length > 0 && !ids.includes(this.conversationId)) return false;
    const { by, checkpoint } = this.choice;
    if (isImportedNote(entry) && listedTime(checkpoint) - listedTime(entry) > MAX_NOTE_GAP_MS)
      return false;
    // Two agents that began from one person's session share it, but only up to the hand-over.
    if (
      by === "agent" &&
      ![undefined, checkpoint.agent?.sessionId].includes(entry.agent?.sessionId)
    ) {
      return !!this.handOver && !(await this.clock.follows(entry, this.handOver));
    }
    return this.isInTime(entry);
  }

  private async isInTime(entry: Entry): Promise<boolean> {
    return this.choice.by !== "id" || !(await this.clock.follows(entry, this.choice.checkpoint));
  }
}
