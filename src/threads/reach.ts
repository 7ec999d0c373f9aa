import { existsSync } from "node:fs";
import { join } from "node:path";
import { isImportedNote } from "../entry/fields/imported.js";
import type { Entry } from "../entry/schema.js";
import type { Log } from "../log/log.js";
import { memoised } from "../support/memoised.js";
import { Ancestry, MAX_CUT_DEPTH } from "./ancestry.js";
import { tipOf } from "./branches.js";
import type { Clock } from "./clock.js";
import type { HistoryCommit } from "./history.js";
import { Merges } from "./merges.js";
import type { Place } from "./place.js";
import type { Position } from "./positions.js";

/** Tells which checkpoints reach a place: by being saved there, by a cut, or by a merge. */
export class Reach {
  readonly ancestry: Ancestry;
  private readonly merges: Merges;
  private hasMissed = false;

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
    readonly place: Place,
  ) {
    this.ancestry = new Ancestry(log, clock, place);
    this.merges = new Merges(this.ancestry);
  }

  /** Says why some merged work may not have been found, with the remedy. */
  get doubt(): string | undefined {
    if (this.hasMissed && existsSync(join(this.log.repo.layout.commonDir, "shallow"))) {
      return "this clone is shallow, so items of branches that were merged earlier may be missing; run 'git fetch --unshallow'";
    }
    return this.merges.isIncomplete
      ? "not every squashed branch was looked for; run 'git checkpoint decisions'"
      : undefined;
  }

  readonly has = memoised(async (entry: Entry): Promise<boolean> => {
    const branch = entry.git?.branch;
    if (entry.pinned || !branch) return true;
    if (entry.conversations?.some(({ id }) => id === this.place.conversation)) return true;
    // Hand-written notes often name a branch that this clone has never had.
    if (isImportedNote(entry) && !(await this.ancestry.branches.isKnown(branch))) return true;
    return this.hasWorkOf(entry);
  });

  /** Whether the code's history alone brings a checkpoint here. A pin counts for nothing. */
  async hasWorkOf(entry: Entry): Promise<boolean> {
    const branch = entry.git?.branch;
    if (!branch) return false;
    if (branch === this.place.branch) return true;
    const reaches = await this.reachesFrom(await this.positionOf(entry, branch), 0);
    this.hasMissed ||= !reaches;
    return reaches;
  }

  /** The commit of this place that holds the work of another branch's checkpoint. */
  async mergedBy(entry: Entry): Promise<HistoryCommit | undefined> {
    const branch = entry.git?.branch;
    if (!branch || !this.place.tip) return undefined;
    return this.merges.evidence(await this.positionOf(entry, branch));
  }

  /** Whether the place has a branch up to one of its commits, also as a squash or a rebase. */
  hasCommit(oid: string): Promise<boolean> {
    return this.merges.hasCommit(oid);
  }

  /** Saves what took long to work out, for the next command. */
  finish(): void {
    this.merges.save();
  }

  private async positionOf(entry: Entry, branch: string): Promise<Position> {
    return { branch, head: tipOf(entry), time: await this.clock.instantOf(entry), entry };
  }

  private async reachesFrom(position: Position, depth: number): Promise<boolean> {
    const { branch, time, entry } = position;
    if (branch === this.place.branch) return true;
    const cuts = await this.ancestry.cuts();
    if (cuts.some((cut) => cut.from === branch && time <= cut.time)) return true;
    if (this.place.tip && (await this.merges.evidence(position))) return true;
    if (depth === MAX_CUT_DEPTH) return false;
    // A branch that was cut from this one took the checkpoint along, and may have been merged.
    for (const cut of await this.ancestry.branches.cutFrom(branch, time)) {
      if (!cut.branch || (cut.isGuess && entry.git?.changes.length === 0)) continue;
      const head = { oid: cut.commit, own: false };
      const child = { branch: cut.branch, head, time: cut.time, entry };
      if (await this.reachesFrom(child, depth + 1)) return true;
    }
    return false;
  }
}
