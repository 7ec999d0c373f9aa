import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./repository.js";

// The first match wins: a rebase that stops on a conflict may leave the later marks too.
const MARKS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["BISECT_LOG", "bisect"],
] as const;

export type Operation = (typeof MARKS)[number][1];

/** The multi-step git command that this worktree is in the middle of. */
export async function operationInProgress(repo: Repository): Promise<Operation | undefined> {
  const reftable = repo.config.text("extensions.refStorage") === "reftable";
  for (const [mark, operation] of MARKS) {
    if (existsSync(join(repo.layout.gitDir, mark))) return operation;
    const keptAsRef = reftable && (operation === "cherry-pick" || operation === "revert");
    if (keptAsRef && (await repo.objects.resolve(mark))) return operation;
  }
  return undefined;
}
