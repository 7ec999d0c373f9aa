import type { Entry } from "../../entry/schema.js";
import type { Worktree } from "../../git/worktrees.js";
import type { Log } from "../../log/log.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { Clock } from "../../threads/clock.js";
import { readStatus } from "../../threads/conversations/read.js";
import { InForce } from "../../threads/in-force.js";
import { describeConversation, describeWork, lastSaid, latestIn } from "./describe.js";
import { Fates } from "./fates.js";
import { conversationsSince, workSince, type Group } from "./groups.js";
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
    private readonly worktrees: readonly Worktree[],
    private readonly since: number,
    private readonly all: boolean,
  ) {
    this.clock = new Clock(log);
    this.fates = new Fates(log, this.clock, worktrees);
  }

  async rows(): Promise<StatusRow[]> {
    const [work, conversations] = await Promise.all([this.work(), this.conversations()]);
    this.fates.finish();
    // A conversation's row stands for the branch's, if that has nothing newer to say.
    const speaksFor = ({ said }: Found): StatusRow | undefined =>
      conversations.find(({ row, latest }) => latest?.id === said?.id && !hasEnded(row.state))?.row;
    const rows = [...conversations, ...work.filter((each) => !speaksFor(each))].map(
      ({ row }) => row,
    );
    const own = work
      .filter(({ row }) => row.own && !hasEnded(row.state))
      .map((each) => ({ ...each, row: speaksFor(each) ?? each.row }));
    const { log, clock, worktrees, since, visited } = this;
    return withUnfinished({ log, clock, worktrees, since, visited }, rows, own);
  }

  private async work(): Promise<Found[]> {
    const { log, clock, fates } = this;
    const finding = (await workSince(log, this.since)).map(async (group) => {
      const latest = (await latestIn(log, clock, group)) ?? group.member;
      return { group, latest, time: clock.timeOf(latest), branch: await fates.nameNow(latest) };
    });
    const recent = (await Promise.all(finding))
      .filter(({ latest, time }) => time >= this.since && !(latest.imported && !latest.git?.branch))
      .sort((a, b) => b.time - a.time);
    const personOf = ({ sharedBy, author }: Entry): string =>
      `${sharedBy && sharedBy.authorKey !== log.ownKey ? sharedBy.authorKey : author.email}`;
    const newest = groupBy(recent, ({ latest }) => personOf(latest));
    // A renamed branch has a group under each name, and a teammate leaves a detached HEAD unseen.
    const distinct = uniqueBy(recent, ({ latest, branch, group }) =>
      branch === null ? group : `${branch} ${personOf(latest)}`,
    ).filter(
      (each) =>
        each.branch !== null ||
        !each.latest.sharedBy ||
        newest.get(personOf(each.latest))?.[0] === each,
    );
    const found = distinct.map(({ group, latest, branch }) => this.workOf(group, latest, branch));
    return (await Promise.all(found)).flat();
  }

  private async workOf(group: Group, latest: Entry, branch: string | null): Promise<Found[]> {
    if (this.log.isOwn(latest)) this.visited.add(branch);
    const fate = await this.fates.of(latest, this.all);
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
      const inForce = await this.inForceOn(await fates.nameNow(latest), latest);
      const row = await describeConversation(inForce, conversation);
      // What waits for an answer or an event does not end with its branch.
      const fate = row.state === "active" ? await fates.of(latest, this.all) : undefined;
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
    const [ref] = branch === null ? [] : await this.fates.branches.refsOf(branch);
    const tip = ref?.oid ?? (git?.head ? await this.log.repo.objects.resolve(git.head) : null);
    return new InForce(this.log, { branch, tip });
  });

  private placed(row: StatusRow, latest?: Entry): StatusRow {
    const worktree = this.worktrees.find(
      ({ path, branch }) =>
        row.own && branch === row.branch && (branch !== null || path === latest?.git?.worktree),
    );
    const current = worktree?.path === this.log.repo.root || undefined;
    return { ...row, worktree: worktree?.path, current };
  }
}
