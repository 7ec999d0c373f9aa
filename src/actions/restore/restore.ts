import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { pathOf } from "../../worktree/rescue/work-tree.js";
import { applySteps } from "./apply.js";
import { checkBase } from "./base.js";
import { planRestore, type PlanOptions, type Step } from "./plan.js";
import { checkKeepable, safeguard } from "./safeguard.js";
import { select } from "./select.js";

export interface RestoreOptions extends PlanOptions {
  dryRun?: boolean;
}

export interface RestoredFile {
  path: string;
  action: "restored" | "deleted" | "unchanged" | "skipped";
  /** Why it was skipped, or what commits since had to do with it. */
  note?: string;
}

export interface Restoration {
  checkpoint: Entry;
  files: RestoredFile[];
  /** The id of the checkpoint that undoes this restore. Null when nothing was written. */
  undo: string | null;
  dryRun: boolean;
}

const ACTIONS = {
  write: "restored",
  delete: "deleted",
  unchanged: "unchanged",
  skip: "skipped",
} as const satisfies Record<Step["action"], RestoredFile["action"]>;

/** Puts a checkpoint's uncommitted files back in the work tree. The index does not change. */
export async function restore(
  repo: Repository,
  options: RestoreOptions = {},
): Promise<Restoration> {
  const selected = await select(repo, options);
  await checkBase(selected, { required: !options.force });
  const { entry, present } = selected;
  const { dryRun = false } = options;
  const planned = await planRestore(selected, options);
  const writing = planned.filter(({ action }) => action === "write" || action === "delete");
  checkKeepable(present, writing);
  const undo = dryRun || writing.length === 0 ? null : await safeguard(present, entry, writing);
  const files = (undo ? applySteps(repo, planned) : planned).map(({ name, action, note }) => ({
    path: pathOf(name),
    action: ACTIONS[action],
    ...(note !== undefined && { note }),
  }));
  return { checkpoint: entry, files, undo: undo?.id ?? null, dryRun };
}
