import { createdTime } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { key } from "../../../log/keys.js";
import type { Log } from "../../../log/log.js";
import { SECONDS_IN } from "../../../support/time.js";
import type { Present } from "../../../worktree/present.js";
import { missingBase, type MissingBase } from "../../../worktree/rescue/base-commit.js";
import { BEFORE_RESTORE, carriedOnBranch } from "../../../worktree/rescue/rescued.js";
import { nameOf } from "../../../worktree/rescue/work-tree.js";
import { FileJudge } from "./files.js";
import type { FileDrift } from "./verdict.js";

/** Files that came from another clone, and that `restore` would apply. */
export interface Offer {
  entry: Entry;
  files: FileDrift[];
  missingBase?: MissingBase;
}

export interface Offers {
  /** What came for this branch with other checkpoints than the chosen one, and was never applied. */
  offers: Offer[];
  /** Whether the chosen checkpoint's own files came from another clone and were applied. */
  wasApplied: boolean;
}

const MAX_LOOKED_AT = 5;

export async function findOffers(log: Log, present: Present, chosen: Entry): Promise<Offers> {
  const carried = (await carriedOnBranch(log, present)).map(({ entry }) => entry);
  const offers: Offer[] = [];
  for (const entry of carried.filter(({ id }) => id !== chosen.id).slice(0, MAX_LOOKED_AT)) {
    const judge = new FileJudge(present);
    const files = await judge.judge(entry);
    // Where only commits have changed a file, its author has most likely finished with it.
    const isWaiting = ({ state, stash, path }: FileDrift): boolean =>
      state === "lost" ? !stash : state === "changed" && judge.dirty.has(nameOf(path));
    if (files.some(isWaiting) && !(await wasRestored(log, entry)))
      offers.push({ entry, files, missingBase: await missingBase(log.repo, entry) });
  }
  const came = carried.some(({ id }) => id === chosen.id);
  return { offers, wasApplied: came && (await wasRestored(log, chosen)) };
}

/** Each restore leaves an undo that names its source. The day allows for the other clone's clock. */
async function wasRestored(log: Log, entry: Entry): Promise<boolean> {
  const undo = await log.first({
    keys: [key.local, key.hasRescue, key.worktree(log.repo.root)],
    since: new Date(createdTime(entry) - SECONDS_IN.day * 1000),
    where: ({ automatic, title }) => automatic === BEFORE_RESTORE && title.endsWith(entry.id),
  });
  return undo !== undefined;
}
