import { existsSync } from "node:fs";
import { join } from "node:path";
import { openBare } from "../../git/bundles.js";
import { readIncoming } from "../../log/merge.js";
import { LOG_REF } from "../../log/refs.js";
import { UsageError, UserError } from "../../support/errors.js";
import type { Job, Plan, SourceFile } from "./plan.js";

/** True for a git directory, such as the store of a folder that was no repository. */
export const isStore = (path: string): boolean =>
  ["HEAD", "objects", "refs"].every((name) => existsSync(join(path, name)));

/** The records of another git directory's log, which stays as it is. */
export async function planStore(job: Job, { path, label }: SourceFile): Promise<Plan> {
  if (job.options.private !== undefined) {
    throw new UsageError(`the records in the store ${label} are copied unchanged`, {
      hint: "import it without --private or --no-private",
    });
  }
  const store = await openBare(job.repo, path);
  const tip = await store.objects.resolve(LOG_REF);
  if (!tip) {
    throw new UserError(`the git directory ${label} holds no checkpoints`, {
      hint: "name notes, a bundle from 'export', or the store that 'resume' offers",
    });
  }
  return { format: "store", candidates: await readIncoming(store, LOG_REF, tip), passedOver: [] };
}
