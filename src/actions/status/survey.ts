import { existsSync } from "node:fs";
import type { Entry } from "../../entry/schema.js";
import type { Log } from "../../log/log.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { Clock } from "../../threads/clock.js";
import { readStatus } from "../../threads/conversations/read.js";
import { InForce } from "../../threads/in-force.js";
import { describeConversation, describeWork, lastSaid } from "./describe.js";
import { Fates, type Checkouts } from "./fates.js";
import { conversationsSince, latestOf, workSince, type Group } from "./groups.js";
import { Losses } from "./lost.js";
import { hasEnded, type Found, type StatusRow, type WorkState } from "./row.js";
import { withUnfinished } from "./unfinished.js";

/** Finds the rows of a status: one for each conversation, and for each person on each branch. */
export class Survey {
  /** How many rows were left out because their work is over. */
  ended = 0;
  private readonly visited = new Set<string | null>();
  private readonly clock: Clock;
  private readonly fates: Fates;

  constructor(
    private readonly log: Log,
    private readonly checkouts: Checkouts,
    private readonly since: number,
    private readonly all: boolean,
  ) {
    this.clock = new Clock(log);
    this.fates = new Fates(log, this.clock, checkouts);
  }

  async rows(): Promise<StatusRow[]> {
    const { log, clock, checkouts, since, visited } = this;
    const losses = new Losses(log, clock);
    // Git looks at this worktree's files while the log is read.
    const ownLoss = checkouts.worktrees
      .slice(0, 1)
      .map(({ branch, path }) => losses.on(branch, path));
    const [work, conversations] = await Promise.all([
      this.work(),
      this.conversations(),
      ...ownLoss,
    ]);
    await this.fates.finish();
    const joined = work.map((each) => joinConversation(each, conversations));
    const rows = unique([...conversations, ...joined].map(({ row }) => row));
    const own = joined.filter(({ row }) => row.own && !hasEnded(row.state));
    return withUnfinished({ log, clock, losses, since, visited, ...checkouts }, rows, own);
  }

  private async work(): Promise<Found[]> {
    const { log, clock, fates } = this;
    const finding = (await workSince(log, this.since)).map(async (group) => {
      const latest = await latestOf(log, clock, group);
      const person = log.isOwn(latest) ? latest.author.email : latest.sharedBy?.authorKey;
      const branch = await fates.nameNow(latest);
      return { group, latest, person, branch, time: clock.timeOf(latest) };
    });
    const recent = (await Promise.all(finding))
      .filter(({ latest, branch, time }) => time >= this.since && (branch || !latest.imported))
      .sort((a, b) => b.time - a.time);
    const byPerson = groupBy(recent, ({ person }) => person);
    // A renamed branch has a group under each name.
    const distinct = uniqueBy(recent, (at) => (at.branch ? `${at.branch} ${at.person}` : at));
    const found = distinct.map(async (each) => {
      const { group, latest, person, branch } = each;
      // Only later work shows that another clone has left a detached HEAD.
      const hasMovedOn = !branch && latest.sharedBy && byPerson.get(person)?.[0] !== each;
      return hasMovedOn ? [] : this.workOf(group, latest, branch);
    });
    return (await Promise.all(found)).flat();
  }

  private async workOf(group: Group, latest: Entry, branch: string | null): Promise<Found[]> {
    if (this.log.isOwn(latest)) this.visited.add(branch);
    const fate = await this.fates.of(latest, branch, this.all);
    if (this.isLeftOut(fate)) return [];
    const inForce = await this.inForceOn(branch, latest);
    const said = await lastSaid(inForce, group, latest);
    const row = await describeWork(inForce, group, latest, said);
    return [{ row: this.placed({ ...row, state: fate ?? row.state }, latest), latest, said }];
  }

  private async conversations(): Promise<Found[]> {
    const { log, fates, clock } = this;
    const found = (await conversationsSince(log, this.since)).map(async (id): Promise<Found[]> => {
      const conversation = await readStatus(log, id);
      if (!conversation || clock.timeOf(conversation.latest) < this.since) return [];
      const { latest } = conversation;
      const branch = await fates.nameNow(latest);
      const row = await describeConversation(await this.inForceOn(branch, latest), conversation);
      // What waits for an answer or an event does not end with its branch.
      const fate = row.state === "active" ? await fates.of(latest, branch, this.all) : undefined;
      const state = fate ?? row.state;
      return this.isLeftOut(state) ? [] : [{ row: this.placed({ ...row, state }, latest), latest }];
    });
    return (await Promise.all(found)).flat();
  }

  private isLeftOut(state: WorkState | undefined): boolean {
    const isLeftOut = !this.all && state !== undefined && hasEnded(state);
    if (isLeftOut) this.ended++;
    return isLeftOut;
  }

  private readonly inForceOn = memoised(async (branch: string | null, { git }: Entry) => {
    const [ref] = branch === null ? [] : this.fates.refsOf(branch);
    const tip = ref?.oid ?? (git?.head ? await this.log.repo.objects.resolve(git.head) : null);
    return new InForce(this.log, { branch, tip });
  });

  /** Adds where the row's branch is in this clone. */
  private placed(row: StatusRow, { git }: Entry): StatusRow {
    const worktree = this.checkouts.worktrees.find(
      ({ path, branch }) =>
        row.own && branch === row.branch && (branch !== null || path === (git?.worktree ?? path)),
    );
    const isAbsent = row.branch !== null && !this.fates.exists(row.branch);
    return {
      ...row,
      worktree: worktree?.path,
      worktreeGone: (worktree && !existsSync(worktree.path)) || undefined,
      current: worktree?.path === this.log.repo.root || undefined,
      notFetched: (isAbsent && !hasEnded(row.state)) || undefined,
    };
  }
}

/** When the last thing said on a branch was said in a conversation, that row stands for both. */
function joinConversation(work: Found, conversations: readonly Found[]): Found {
  const { row } =
    conversations.find(({ row, latest }) => latest.id === work.said?.id && !hasEnded(row.state)) ??
    {};
  if (!row) return work;
  row.next = unique([...row.next, ...work.row.next]);
  row.questions = unique([...row.questions, ...work.row.questions]);
  row.moreQuestions ??= work.row.moreQuestions;
  row.updatedAt = work.row.updatedAt;
  return { ...work, row };
}
