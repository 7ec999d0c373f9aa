import type { Entry } from "../../entry/schema.js";
import type { Present } from "../../worktree/present.js";
import { pathOf } from "../../worktree/rescue/work-tree.js";
import { applySteps } from "./apply.js";
import { safeguard } from "./safeguard.js";
import { isWriting, type Step } from "./step.js";

export interface RestoredFile {
  path: string;
  action: "restored" | "deleted" | "unchanged" | "skipped";
  /** Why it was skipped or left, or what commits since had to do with it. */
  note?: string;
}

/** What `restore` or `rewind` did. */
export interface Written {
  checkpoint: Entry;
  files: RestoredFile[];
  /** The id of the checkpoint that undoes it. Null when nothing was written. */
  undo: string | null;
  dryRun: boolean;
}

export interface WriteOptions {
  dryRun?: boolean;
  /** Called once the undo checkpoint is saved, and before any file is touched. */
  onUndo?: (undo: string, checkpoint: Entry) => void;
}

const ACTIONS = {
  write: "restored",
  delete: "deleted",
  unchanged: "unchanged",
  skip: "skipped",
} as const satisfies Record<Step["action"], RestoredFile["action"]>;

/** Saves an undo checkpoint with this title, and only then applies a plan. */
export async function carryOut(
  present: Present,
  { checkpoint, steps, title }: { checkpoint: Entry; steps: Step[]; title: string },
  { dryRun = false, onUndo }: WriteOptions,
): Promise<Written> {
  const writing = dryRun ? [] : steps.filter(isWriting);
  const undo = writing.length === 0 ? null : (await safeguard(present, title, writing)).id;
  if (undo) onUndo?.(undo, checkpoint);
  const files = (undo ? applySteps(present.repo, steps) : steps).map(({ name, action, note }) => ({
    path: pathOf(name),
    action: ACTIONS[action],
    ...(note !== undefined && { note }),
  }));
  return { checkpoint, files, undo, dryRun };
}
