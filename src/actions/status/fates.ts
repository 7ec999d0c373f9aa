import type { Entry } from "../../entry/schema.js";
import { remoteNames, type BranchRef } from "../../git/branches.js";
import { readCommits } from "../../git/commits.js";
import type { Worktree } from "../../git/worktrees.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { unique } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { Branches, tipOf } from "../../threads/branches.js";
import type { Clock } from "../../threads/clock.js";
import { Reach } from "../../threads/reach.js";
import { formerNames } from "../../worktree/branch-moves.js";
import { MergeCache } from "./merge-cache.js";

/** What the clone has checked out, and its branches here and on remotes, by ref. */
export interface Checkouts {
  worktrees: readonly Worktree[];
  refs: ReadonlyMap<string, string>;
}

const LOCAL = "refs/heads/";

/** Says what became of the branch that a checkpoint was saved on. */
export class Fates {
  private readonly branches: Branches;
  private readonly folders: string[];
  private readonly opened: Reach[] = [];
  private cache: Promise<MergeCache> | undefined;

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
    private readonly checkouts: Checkouts,
  ) {
    this.branches = new Branches(log);
    this.folders = [LOCAL, ...remoteNames(log.repo).map((remote) => `refs/remotes/${remote}/`)];
  }

  /** The commits that a branch is at: here first, and then on each remote. */
  refsOf(branch: string): BranchRef[] {
    return this.folders.flatMap((folder) => {
      const oid = this.checkouts.refs.get(folder + branch);
      return oid ? { oid, isRemote: folder !== LOCAL } : [];
    });
  }

  /** A branch with no commit yet has no ref. */
  exists(branch: string): boolean {
    const { worktrees } = this.checkouts;
    return this.refsOf(branch).length > 0 || worktrees.some((each) => each.branch === branch);
  }

  /** The name that a checkpoint's branch has now. */
  async nameNow(entry: Entry): Promise<string | null> {
    const branch = entry.git?.branch || null;
    if (branch === null || entry.sharedBy || this.exists(branch)) return branch;
    return (await this.renames()).get(branch) ?? branch;
  }

  /** Undefined while the work goes on. Unless `isExact`, a merged branch may count as deleted. */
  async of(
    latest: Entry,
    branch: string | null,
    isExact: boolean,
  ): Promise<"merged" | "deleted" | undefined> {
    if (branch === null) return this.hasLeftDetachedHead(latest) ? "deleted" : undefined;
    if (this.branches.isTrunk(branch)) return undefined;
    const cache = await (this.cache ??= this.readCache());
    const name = [latest.id, ...this.refsOf(branch).map(({ oid }) => oid.slice(0, 12))].join(" ");
    if (cache.get(name)) return "merged";
    const isDeleted = await this.isDeleted(latest, branch);
    if (cache.get(name) === undefined && (isExact || !isDeleted)) {
      cache.set(name, await this.isMerged(latest, branch));
    }
    return cache.get(name) ? "merged" : isDeleted ? "deleted" : undefined;
  }

  /** Saves what took long to work out, for the next command. */
  async finish(): Promise<void> {
    for (const reach of this.opened) reach.finish();
    if (!this.opened.some(({ doubt }) => doubt)) (await this.cache)?.save();
  }

  private hasLeftDetachedHead({ git }: Entry): boolean {
    const path = git?.worktree;
    return !!path && !this.checkouts.worktrees.some((at) => at.path === path && at.branch === null);
  }

  /** Another clone's branch may only be unpushed, unless this one has had it or its work. */
  private async isDeleted(entry: Entry, branch: string): Promise<boolean> {
    if (this.exists(branch)) return false;
    if (!entry.sharedBy && !entry.imported) return true;
    const tip = tipOf(entry);
    if (tip?.own && (await this.log.repo.objects.resolve(tip.oid))) return true;
    return this.branches.wasVisited(branch);
  }

  private async isMerged(entry: Entry, branch: string): Promise<boolean> {
    const { git, kind, sharedBy } = entry;
    const refs = this.refsOf(branch);
    // No merge can have taken the user's edits if they have made no commit since.
    const isEditing = kind !== "commit" && git?.changes.some(({ status }) => status !== "??");
    const here = refs.find(({ isRemote }) => !isRemote);
    if (isEditing && !sharedBy && here?.oid === git?.head) return false;
    // The branch may have gone on without checkpoints.
    const saved = this.clock.timeOf(entry);
    const later = (await readCommits(this.log.repo, unique(refs.map(({ oid }) => oid)))).filter(
      ({ oid, committed }) => oid !== git?.head && committed * 1000 >= saved,
    );
    for (const reach of await this.mainLines()) {
      const holds = await Promise.all(later.map(({ oid }) => reach.hasCommit(oid)));
      if (holds.every(Boolean) && (await reach.hasWorkOf(entry))) return true;
    }
    return false;
  }

  /** The name of the main line at each of its commits, here and on each remote. */
  private readonly trunks = memoised((): Map<string, string> => {
    const { trunks } = this.branches;
    return new Map(trunks.flatMap((name) => this.refsOf(name).map(({ oid }) => [oid, name])));
  });

  private readCache(): Promise<MergeCache> {
    const { repo, records } = this.log;
    const state = {
      tips: [...this.trunks().keys()],
      evidence: `${records.count(key.kind("link"))}`,
    };
    return MergeCache.read(repo, state, async (oid) => isHeld(await this.mainLines(), oid));
  }

  /** The main lines, without the copies that another is ahead of. */
  private readonly mainLines = memoised(async (): Promise<Reach[]> => {
    const { log, clock, opened } = this;
    const tips = await readCommits(log.repo, [...this.trunks().keys()]);
    for (const { oid } of tips.sort((a, b) => b.committed - a.committed)) {
      const branch = this.trunks().get(oid) ?? null;
      if (!(await isHeld(opened, oid))) opened.push(new Reach(log, clock, { branch, tip: oid }));
    }
    return opened;
  });

  /** The present name of each of this clone's branches, by its former ones. */
  private readonly renames = memoised(async (): Promise<Map<string, string>> => {
    const refs = [...this.checkouts.refs.keys()].filter((ref) => ref.startsWith(LOCAL));
    const pairs = refs.map(async (ref) => {
      const name = ref.slice(LOCAL.length);
      return (await formerNames(this.log.repo, name)).map((former) => [former, name] as const);
    });
    return new Map((await Promise.all(pairs)).flat());
  });
}

async function isHeld(lines: readonly Reach[], oid: string): Promise<boolean> {
  const found = lines.map(async ({ ancestry }) => (await ancestry.history()).get(oid));
  return (await Promise.all(found)).some(Boolean);
}
