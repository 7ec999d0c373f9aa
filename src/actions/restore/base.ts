import { NegativeAnswer } from "../../support/errors.js";
import { missingBase } from "../../worktree/rescue/base-commit.js";
import { isFromElsewhere } from "../../worktree/rescue/carried.js";
import type { Selected } from "./select.js";

/**
 * Files from another clone may build on a commit that HEAD lacks, and this says how to get there.
 * With `required` it refuses while the commit is not even fetched, since nothing could be merged.
 */
export async function checkBase(
  { entry, present: { repo } }: Selected,
  { required }: { required: boolean },
): Promise<void> {
  const missing = isFromElsewhere(repo, entry) && (await missingBase(repo, entry));
  if (!missing) return;
  const { commit, isInClone, commands } = missing;
  const problem = `the files of ${entry.id} build on commit ${commit}, which ${isInClone ? "HEAD" : "this clone"} lacks`;
  const hint = commands.length > 0 ? `to get there, run '${commands.join(" && ")}'` : undefined;
  if (isInClone || !required) return repo.reporter.warn(problem, hint);
  throw new NegativeAnswer(problem, {
    hint: `${hint}; if it was never pushed, --force writes the files without it`,
  });
}
