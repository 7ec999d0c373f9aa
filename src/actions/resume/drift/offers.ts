import type { Entry } from "../../../entry/schema.js";
import type { Log } from "../../../log/log.js";
import type { Clock } from "../../../threads/clock.js";
import type { Present } from "../../../worktree/present.js";
import { missingBase, type MissingBase } from "../../../worktree/rescue/base-commit.js";
import { carriedOnBranch } from "../../../worktree/rescue/rescued.js";
import { FileJudge, type FileDrift } from "./files.js";

/** Files that came from another clone, and that `restore` would apply. */
export interface Offer {
  entry: Entry;
  files: FileDrift[];
  missingBase?: MissingBase;
}

const MAX_OFFERS = 3;

/** What came for this branch with other checkpoints than the chosen one, and is not on disk. */
export async function findOffers(
  log: Log,
  clock: Clock,
  present: Present,
  chosen: Entry,
): Promise<Offer[]> {
  const offers: Offer[] = [];
  for (const { entry } of (await carriedOnBranch(log, present)).slice(0, MAX_OFFERS)) {
    if (entry.id === chosen.id) continue;
    // The user has moved on from their own files once they save here again.
    const isPast =
      log.isOwn(entry) &&
      !chosen.sharedBy &&
      !chosen.automatic &&
      (await clock.follows(chosen, entry));
    if (isPast) continue;
    const files = await new FileJudge(present).judge(entry);
    if (files.some(({ state, stash }) => state === "lost" && !stash))
      offers.push({ entry, files, missingBase: await missingBase(log.repo, entry) });
  }
  return offers;
}
