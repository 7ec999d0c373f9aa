import { createdSecond } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { versionsCommitted } from "../../git/file-history.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { memoised } from "../../support/memoised.js";
import type { Clock } from "../../threads/clock.js";
import { otherWorktreeOf, readPresent, type Present } from "../../worktree/present.js";
import { pathOf } from "../../worktree/rescue/work-tree.js";
import type { FileDrift } from "../resume/drift/verdict.js";
import type { StatusRow } from "./row.js";

type Loss = StatusRow["lost"];

/** Finds the uncommitted work of a branch's last checkpoint that is now nowhere, as `resume` does. */
export class Losses {
  private readonly here = memoised(() => readPresent(this.log.repo).catch(() => null));
  private readonly found = new Map<string, Promise<Loss>>();

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
  ) {}

  /** A detached HEAD is told by its worktree. */
  on(branch: string | null, worktree: string): Promise<Loss> {
    const keys = [key.madeHere, key.branch(branch), ...(branch ? [] : [key.worktree(worktree)])];
    const loss = this.found.get(keys.join()) ?? this.find(branch, keys);
    this.found.set(keys.join(), loss);
    return loss;
  }

  private async find(branch: string | null, keys: string[]): Promise<Loss> {
    const { log, clock } = this;
    const [noted, rescued] = await Promise.all([
      log.first({ keys: [...keys, key.meaningful, key.kind("snapshot")] }),
      log.first({ keys: [...keys, key.hasRescue] }),
    ]);
    const chosen = noted ?? rescued;
    if (!chosen?.git?.worktree) return undefined;
    const later = rescued && (await clock.follows(rescued, chosen)) ? rescued : undefined;
    const mayHaveOther = later ?? (chosen.automatic && rescued);
    // Work that was saved with a clean tree needs no look at the files.
    if (chosen.git.changes.length === 0 && !mayHaveOther) return undefined;
    const present = (await otherWorktreeOf(log.repo, chosen)) ?? (await this.here());
    if (!present) return undefined;
    if (present.status.branch !== branch) return this.leftBehind(present, later ?? chosen);
    const other = mayHaveOther
      ? await (
          await import("../resume/drift/other-loss.js")
        ).findOtherLoss(log, clock, present, chosen)
      : undefined;
    return other?.entry
      ? lossOf(other.entry, other.files)
      : lossOf(chosen, await judge(present, chosen));
  }

  /** The files of a branch that is not checked out are absent by rights, if a later commit has them. */
  private async leftBehind(present: Present, entry: Entry): Promise<Loss> {
    const files = await judge(present, entry);
    if (!lossOf(entry, files)) return undefined;
    const { repo } = this.log;
    const start = entry.git?.head && (await repo.objects.resolve(entry.git.head));
    const since = { allBranches: true, not: start ? [start] : [], since: createdSecond(entry) };
    const versions = await versionsCommitted(repo, { from: [], ...since });
    const committed = new Set(versions.map(({ name }) => pathOf(name)));
    return lossOf(
      entry,
      files.filter(({ path }) => !committed.has(path)),
    );
  }
}

async function judge(present: Present, entry: Entry): Promise<FileDrift[]> {
  const { FileJudge } = await import("../resume/drift/files.js");
  return new FileJudge(present).judge(entry);
}

function lossOf({ id }: Entry, files: readonly FileDrift[]): Loss {
  const lost = files.filter(({ state, stash }) => state === "lost" && !stash);
  if (lost.length === 0) return undefined;
  const restorable = lost.some((file) => file.restorable);
  return { checkpoint: id, paths: lost.map(({ path }) => path), restorable };
}
