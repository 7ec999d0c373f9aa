import { createdTime } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import type { Log } from "../../../log/log.js";
import { SECONDS_IN } from "../../../support/time.js";
import type { Clock } from "../../../threads/clock.js";
import type { Present } from "../../../worktree/present.js";
import { cameInBundle } from "../../../worktree/rescue/carried.js";
import { rescuedOnBranch } from "../../../worktree/rescue/rescued.js";
import { pathOf } from "../../../worktree/rescue/work-tree.js";
import { FileJudge } from "./files.js";
import type { FileDrift } from "./verdict.js";
import { findOffers, type Offers } from "./offers.js";

/** Work that the branch's other checkpoints hold, and that is not on disk. */
export interface OtherLoss extends Offers {
  /** The checkpoint of this clone that `files` were lost from, if there is one. */
  entry?: Entry;
  files: FileDrift[];
}

const MAX_LOOKED_AT = 4;

export async function findOtherLoss(
  log: Log,
  clock: Clock,
  present: Present,
  chosen: Entry,
): Promise<OtherLoss> {
  const [lost, offers] = await Promise.all([
    findLost(log, clock, present, chosen),
    findOffers(log, present, chosen),
  ]);
  return { files: [], ...lost, ...offers };
}

/**
 * Finds work that was lost from a checkpoint other than the chosen one. It looks at later saves,
 * and at recent earlier ones if a hook saved the chosen one, since the hook may have run after the
 * loss. A pulled checkpoint has none of this clone's files, so then it looks at any date.
 */
async function findLost(
  log: Log,
  clock: Clock,
  present: Present,
  chosen: Entry,
): Promise<Omit<OtherLoss, keyof Offers> | undefined> {
  const superseded = new Set<string>();
  let judge: FileJudge | undefined;
  for await (const { entry, files } of rescuedOnBranch(log, present, MAX_LOOKED_AT)) {
    const isRecent = createdTime(chosen) - createdTime(entry) < SECONDS_IN.day * 1000;
    const onlyLater = !chosen.sharedBy && !(chosen.automatic && isRecent);
    if (onlyLater && !(await clock.follows(entry, chosen))) return undefined;
    if (entry.git?.worktree !== present.repo.root || cameInBundle(log.repo, entry)) continue;
    const own = new Set(
      files.map(({ name }) => pathOf(name)).filter((path) => !superseded.has(path)),
    );
    for (const path of own) superseded.add(path);
    if (entry.id === chosen.id || own.size === 0) continue;
    const drifts = await (judge ??= new FileJudge(present)).judge(entry);
    if (!drifts.some(({ path, state }) => state === "lost" && own.has(path))) continue;
    // A later checkpoint has the other files, so they must not be restored from this one.
    const moved = (file: FileDrift): FileDrift =>
      file.state === "lost" && !own.has(file.path) ? { ...file, state: "changed" } : file;
    return { entry, files: drifts.map(moved) };
  }
  return undefined;
}
