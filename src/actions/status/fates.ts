import type { Entry } from "../../entry/schema.js";
import { readCommit, readCommits } from "../../git/commits.js";
import { listRefs } from "../../git/refs.js";
import type { Worktree } from "../../git/worktrees.js";
import type { Log } from "../../log/log.js";
import { unique } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { Branches, tipOf } from "../../threads/branches.js";
import type { Clock } from "../../threads/clock.js";
import { Reach } from "../../threads/reach.js";
import { formerNames } from "../../worktree/branch-moves.js";

/** Says what became of the branch that a checkpoint was saved on. */
export class Fates {
  readonly branches: Branches;
  private opened: Reach[] = [];

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
    private readonly worktrees: readonly Worktree[],
  ) {
    this.branches = new Branches(log);
  }

  /** The name that a checkpoint's branch has now. */
  async nameNow({ git, sharedBy }: Entry): Promise<string | null> {
    const branch = git?.branch ?? null;
    if (branch === null || sharedBy || (await this.exists(branch))) return branch;
    return (await this.renames()).get(branch) ?? branch;
  }

  /** Undefined while the work goes on. Looking for a merge costs more, so a deletion may hide one. */
  async of(latest: Entry, isExact: boolean): Promise<"merged" | "deleted" | undefined> {
    const branch = await this.nameNow(latest);
    if (branch === null) return this.hasLeftDetachedHead(latest) ? "deleted" : undefined;
    if (this.branches.isTrunk(branch)) return undefined;
    const isDeleted = await this.isDeleted(latest, branch);
    if ((isExact || !isDeleted) && (await this.isMerged(latest, branch))) return "merged";
    return isDeleted ? "deleted" : undefined;
  }

  /** Saves what took long to work out, for the next command. */
  finish(): void {
    for (const reach of this.opened) reach.finish();
  }

  /** A branch with no commit yet has no ref. */
  private async exists(branch: string): Promise<boolean> {
    if (this.worktrees.some((each) => each.branch === branch)) return true;
    return (await this.branches.refsOf(branch)).length > 0;
  }

  private hasLeftDetachedHead({ git }: Entry): boolean {
    const path = git?.worktree;
    return !!path && !this.worktrees.some((each) => each.path === path && each.branch === null);
  }

  /** Another clone's branch may only be unpushed, unless this one has had it or its work. */
  private async isDeleted(entry: Entry, branch: string): Promise<boolean> {
    if (await this.exists(branch)) return false;
    if (!entry.sharedBy && !entry.imported) return true;
    const tip = tipOf(entry);
    if (tip?.own && (await this.log.repo.objects.resolve(tip.oid))) return true;
    return this.branches.isKnown(branch);
  }

  private async isMerged(entry: Entry, branch: string): Promise<boolean> {
    const { git, kind, sharedBy } = entry;
    const refs = await this.branches.refsOf(branch);
    const tips = await readCommits(this.log.repo, unique(refs.map(({ oid }) => oid)));
    // No merge can have taken the user's edits if they have made no commit since.
    const isEditing = kind !== "commit" && git?.changes.some(({ status }) => status !== "??");
    const here = refs.find(({ isRemote }) => !isRemote);
    if (isEditing && !sharedBy && here?.oid === git?.head) return false;
    // The branch may have gone on without checkpoints.
    const saved = this.clock.timeOf(entry);
    const later = tips.filter(
      ({ oid, committed }) => oid !== git?.head && committed * 1000 >= saved,
    );
    for (const reach of await this.mainLines()) {
      const holds = await Promise.all(later.map(({ oid }) => reach.hasCommit(oid)));
      if (holds.every(Boolean) && (await reach.hasWorkOf(entry))) return true;
    }
    return false;
  }

  /** The main line here and on each remote, without the copies that another is ahead of. */
  private readonly mainLines = memoised(async (): Promise<Reach[]> => {
    const { log, branches, clock } = this;
    const found = branches.trunks.map(async (branch) => {
      const oids = unique((await branches.refsOf(branch)).map(({ oid }) => oid));
      const commits = await Promise.all(oids.map((oid) => readCommit(log.repo, oid)));
      return commits.flatMap((commit) => (commit ? { branch, commit } : []));
    });
    const tips = (await Promise.all(found)).flat();
    for (const { branch, commit } of tips.sort((a, b) => b.commit.committed - a.commit.committed)) {
      const held = this.opened.map(async ({ ancestry }) =>
        (await ancestry.history()).get(commit.oid),
      );
      if ((await Promise.all(held)).some(Boolean)) continue;
      this.opened.push(new Reach(log, clock, { branch, tip: commit.oid }));
    }
    return this.opened;
  });

  /** The present name of each of this clone's branches, by its former ones. */
  private readonly renames = memoised(async (): Promise<Map<string, string>> => {
    const { repo } = this.log;
    const refs = [...(await listRefs(repo, "refs/heads")).keys()];
    const pairs = refs.map(async (ref) => {
      const name = ref.slice("refs/heads/".length);
      return (await formerNames(repo, name)).map((former) => [former, name] as const);
    });
    return new Map((await Promise.all(pairs)).flat());
  });
}
