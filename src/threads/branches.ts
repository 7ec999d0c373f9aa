import { join } from "node:path";
import type { Entry } from "../entry/schema.js";
import { branchRefs, remoteNames } from "../git/branches.js";
import { readReflog, type Move } from "../git/reflog.js";
import type { Repository } from "../git/repository.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { readIfExists } from "../support/files.js";
import { chunksOf, unique } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { cutIn, renamesIn, tipsIn, TRUNKS, visitsIn } from "../worktree/branch-moves.js";
import type { Cut, Tip, Visits } from "../worktree/branch-moves.js";

const MAX_CHILDREN = 8;
const LAST_FEW = 3;

/** What this clone knows of branches, also deleted ones: from refs, reflogs and checkpoints. */
export class Branches {
  private readonly repo: Repository;
  readonly trunks: string[];

  constructor(private readonly log: Log) {
    const { repo } = log;
    this.repo = repo;
    const defaults = remoteNames(repo).flatMap((remote) => {
      const head = readIfExists(join(repo.layout.commonDir, "refs/remotes", remote, "HEAD"));
      return /^ref: refs\/remotes\/[^/]+\/(.+)/.exec(String(head))?.[1] ?? [];
    });
    this.trunks = unique([...TRUNKS, ...defaults, ...repo.config.all("init.defaultBranch")]);
  }

  isTrunk(branch: string | null): boolean {
    return branch !== null && this.trunks.includes(branch);
  }

  readonly refsOf = memoised((branch: string) => branchRefs(this.repo, branch));

  private readonly movesOf = memoised((ref: string): Promise<Move[]> => readReflog(this.repo, ref));

  private readonly visits = memoised(async (): Promise<Visits> =>
    visitsIn(await this.movesOf("HEAD")),
  );

  /** The branch's first entry, and its latest few. */
  readonly entriesOf = memoised(
    async (branch: string): Promise<{ first?: Entry; latest: Entry[] }> => {
      const { log } = this;
      const filter = { keys: [key.branch(branch), key.listed] };
      const [newest = []] = chunksOf(log.records.rows(filter), LAST_FEW);
      const [latest, [first]] = await Promise.all([
        log.replay(newest),
        log.replay(newest.length < LAST_FEW ? newest.slice(-1) : log.records.oldest(filter, 1)),
      ]);
      return { first, latest };
    },
  );

  /** Every commit that a branch is known to have been at, the latest first. */
  readonly tipsOf = memoised(async (branch: string): Promise<Tip[]> => {
    const [refs, moves, { latest }] = await Promise.all([
      this.refsOf(branch),
      this.movesOf(`refs/heads/${branch}`),
      this.entriesOf(branch),
    ]);
    const remembered = moves.length > 0 ? moves : ((await this.visits()).moves.get(branch) ?? []);
    const tips: Tip[] = [
      ...refs,
      ...tipsIn(this.repo, branch, remembered).reverse(),
      ...latest.flatMap((entry) => tipOf(entry) ?? []),
    ];
    const own = new Map<string, boolean | undefined>();
    for (const tip of tips) own.set(tip.oid, own.get(tip.oid) ?? tip.own);
    return Array.from(own, ([oid, isOwn]) => ({ oid, own: isOwn }));
  });

  /** Whether this clone has the branch, or remembers having been on it. */
  async isKnown(branch: string): Promise<boolean> {
    return (await this.refsOf(branch)).length > 0 || this.wasVisited(branch);
  }

  async wasVisited(branch: string): Promise<boolean> {
    return (await this.visits()).moves.has(branch);
  }

  /** Where a branch began, and each name that it has had. Null stands for a detached HEAD. */
  readonly cutsOf = memoised(async (branch: string | null): Promise<Cut[]> => {
    if (branch === null) return [(await this.visits()).detachment ?? []].flat();
    const moves = await this.movesOf(`refs/heads/${branch}`);
    const renames = renamesIn(moves).map((rename) => ({ ...rename, branch }));
    if (this.isTrunk(branch)) return renames;
    const headMoves = await this.movesOf("HEAD");
    const own = cutIn(this.repo, branch, moves, () => headMoves);
    if (own?.from) return [own, ...renames];
    const { first, latest } = await this.entriesOf(branch);
    const recorded = [...latest, ...(first ? [first] : [])].flatMap((entry) => cutOf(entry) ?? []);
    const visited =
      moves.length === 0 ? (await this.visits()).cuts.filter((cut) => cut.branch === branch) : [];
    const [cut] = [...recorded.filter(({ from }) => from), ...visited, ...(own ? [own] : recorded)];
    return [...(cut ? [cut] : []), ...renames];
  });

  /** The first few branches that were cut from one at or after a time. */
  async cutFrom(branch: string, time: number): Promise<Cut[]> {
    const filter = { keys: [key.cutFrom(branch), key.listed] };
    const rows = this.log.records.oldest(filter, 4 * MAX_CHILDREN, time - 1000);
    const [entries, { cuts }] = await Promise.all([this.log.replay(rows), this.visits()]);
    const visited = cuts
      .filter((cut) => cut.from === branch && cut.time >= time)
      .slice(0, MAX_CHILDREN);
    const exact = await Promise.all(visited.map(({ branch: child }) => this.cutsOf(child)));
    const all = [...entries.flatMap((entry) => cutOf(entry) ?? []), ...exact.flat()];
    const byName = new Map(
      all.filter((cut) => cut.from === branch && cut.time >= time).map((cut) => [cut.branch, cut]),
    );
    return [...byName.values()].slice(0, MAX_CHILDREN);
  }
}

export function tipOf({ git, kind }: Entry): Tip | undefined {
  return git?.head
    ? { oid: git.head, own: git.ownHead ?? (kind === "commit" || undefined) }
    : undefined;
}

function cutOf({ git }: Entry): Cut | undefined {
  if (!git?.cut) return undefined;
  const { at, commit, from } = git.cut;
  return { branch: git.branch, from, commit, time: Date.parse(at) };
}
