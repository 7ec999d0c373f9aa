import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { memoised } from "../../support/memoised.js";
import type { Clock } from "../../threads/clock.js";
import { otherWorktreeOf, readPresent } from "../../worktree/present.js";
import type { StatusRow } from "./row.js";

/** Finds the uncommitted work of a branch's last checkpoint that is now nowhere, as `resume` does. */
export function lossFinder(log: Log, clock: Clock): (latest: Entry) => Promise<StatusRow["lost"]> {
  const { repo } = log;
  const here = memoised(() => readPresent(repo).catch(() => null));
  return async (latest) => {
    const { branch, worktree } = latest.git ?? {};
    if (latest.sharedBy || latest.imported || !worktree) return undefined;
    const keys = [key.local, key.branch(branch), ...(branch ? [] : [key.worktree(worktree)])];
    const [noted, rescued] = await Promise.all([
      log.first({ keys: [...keys, key.meaningful, key.kind("snapshot")] }),
      log.first({ keys: [...keys, key.hasRescue] }),
    ]);
    const chosen = noted ?? rescued;
    if (!chosen) return undefined;
    // Work that was saved with a clean tree needs no look at the files.
    const mayHaveOther = rescued && (chosen.automatic || (await clock.follows(rescued, chosen)));
    if (!chosen.git?.changes.length && !mayHaveOther) return undefined;
    const [present, { FileJudge }, { findOtherLoss }] = await Promise.all([
      otherWorktreeOf(repo, chosen).then((other) => other ?? here()),
      import("../resume/drift/files.js"),
      import("../resume/drift/other-loss.js"),
    ]);
    if (!present) return undefined;
    const other =
      mayHaveOther && present.status.branch === branch
        ? await findOtherLoss(log, clock, present, chosen)
        : undefined;
    const entry = other?.entry ?? chosen;
    const files = other?.entry ? other.files : await new FileJudge(present).judge(chosen);
    const lost = files.filter(({ state, stash }) => state === "lost" && !stash);
    if (lost.length === 0) return undefined;
    const restorable = lost.some((file) => file.restorable);
    return { checkpoint: entry.id, paths: lost.map(({ path }) => path), restorable };
  };
}
