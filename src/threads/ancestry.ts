import { mergeBase } from "../git/revisions.js";
import type { Log } from "../log/log.js";
import { memoised } from "../support/memoised.js";
import type { Cut } from "../worktree/branch-moves.js";
import { Branches } from "./branches.js";
import type { Clock } from "./clock.js";
import { History, type HistoryCommit } from "./history.js";
import type { Place } from "./place.js";

/** How many branches in a row, each cut from the last, a checkpoint is followed through. */
export const MAX_CUT_DEPTH = 4;

/** Where a place came from: its commits, and the branches that it was cut from. */
export class Ancestry {
  readonly branches: Branches;

  constructor(
    readonly log: Log,
    readonly clock: Clock,
    private readonly place: Place,
  ) {
    this.branches = new Branches(log);
  }

  readonly history = memoised((): Promise<History> =>
    History.read(this.log.repo, this.place.tip ?? ""),
  );

  /** The commit at which the place leaves the main line. Undefined on the main line itself. */
  readonly forkPoint = memoised(async (): Promise<HistoryCommit | undefined> => {
    if (this.branches.isTrunk(this.place.branch) || !this.place.tip) return undefined;
    const history = await this.history();
    return history.latestOf((await Promise.all(this.branches.trunks.map(this.sharedWith))).flat());
  });

  /** The latest commits of a branch, here and on each remote, that the place has too. */
  readonly sharedWith = memoised(async (branch: string): Promise<HistoryCommit[]> => {
    const history = await this.history();
    const found = (await this.branches.refsOf(branch)).map(async ({ oid }) => {
      const held = await history.get(oid);
      const base = held ? null : await mergeBase(this.log.repo, oid, history.tip);
      return base ? history.get(base) : held;
    });
    return (await Promise.all(found)).flatMap((commit) => commit ?? []);
  });

  /** The cuts that lead from the main line to the place. Each passes on only what came before it. */
  readonly cuts = memoised(async (): Promise<Cut[]> => {
    const { branches, place } = this;
    const cuts: Cut[] = [];
    let [branch, limit] = [place.branch, Infinity];
    while (cuts.length < 2 * MAX_CUT_DEPTH) {
      const known = await branches.cutsOf(branch);
      const isPlace = cuts.length === 0;
      // A cut from an unknown branch counts as one from the main line.
      const unnamed =
        known.find(({ from }) => from === undefined) ??
        (known.length === 0 && isPlace ? await this.guessCut() : undefined);
      const fromTrunk = unnamed ? branches.trunks.map((from) => ({ ...unnamed, from })) : [];
      for (const cut of [...known.filter(({ from }) => from), ...fromTrunk]) {
        cuts.push({ ...cut, time: Math.min(cut.time, limit) });
      }
      const [parent] = known;
      if (!parent?.from || branches.isTrunk(parent.from) || parent.from === place.branch) break;
      [branch, limit] = [parent.from, Math.min(limit, parent.time)];
    }
    return cuts;
  });

  /**
   * Whether a commit came to the place after it was cut from a branch. One that it began with is no
   * evidence that the branch's later work was merged.
   */
  async gainedSinceCut(branch: string, commit: HistoryCommit): Promise<boolean> {
    const history = await this.history();
    for (const cut of await this.cuts()) {
      const start = cut.from === branch && cut.commit ? await history.get(cut.commit) : undefined;
      if (start && history.precedes(commit, start)) return false;
    }
    return true;
  }

  /** When nothing recorded the cut, it is dated by the branch's first commit or checkpoint. */
  private async guessCut(): Promise<Cut | undefined> {
    const { branch, tip } = this.place;
    if (this.branches.isTrunk(branch)) return undefined;
    const base = await this.forkPoint();
    const { first } = branch === null ? {} : await this.branches.entriesOf(branch);
    const firstSaved = first ? await this.clock.instantOf(first) : Infinity;
    if (!tip || !base) return { branch, commit: "", time: firstSaved };
    const history = await this.history();
    const authored = history
      .since(base.committed)
      .filter((each) => history.isOnLine(each, tip) && !history.precedes(each, base))
      .map((each) => each.authored + 999);
    return { branch, commit: base.oid, time: Math.min(firstSaved, ...authored) };
  }
}
