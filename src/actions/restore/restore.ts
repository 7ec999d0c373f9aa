import type { Repository } from "../../git/repository.js";
import { sweepLeftovers } from "./apply.js";
import { checkBase } from "./base.js";
import { carryOut, type WriteOptions, type Written } from "./carry-out.js";
import { otherChanges } from "./others.js";
import { planRestore, type PlanOptions } from "./plan.js";
import { checkKeepable } from "./safeguard.js";
import { select } from "./select.js";

export type { RestoredFile } from "./carry-out.js";

export type RestoreOptions = PlanOptions & WriteOptions;

export interface Restoration extends Written {
  /** The other files that were edited, added or deleted since, which `rewind` would put back too. */
  others: string[];
}

/** Puts a checkpoint's uncommitted files back in the work tree. The index does not change. */
export async function restore(
  repo: Repository,
  options: RestoreOptions = {},
): Promise<Restoration> {
  const selected = await select(repo, options);
  await checkBase(selected, { required: !options.force });
  const { entry: checkpoint, present, files } = selected;
  const names = files.map(({ name }) => name);
  if (!options.dryRun) sweepLeftovers(repo, names);
  const steps = await planRestore(selected, options);
  checkKeepable(steps);
  const others = options.paths?.length || options.staged ? [] : otherChanges(selected);
  const title = `Before restoring ${checkpoint.id}`;
  return { ...(await carryOut(present, { checkpoint, steps, title }, options)), others };
}
