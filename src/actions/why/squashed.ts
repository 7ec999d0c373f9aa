import type { Combined } from "../../entry/fields/link.js";
import type { Link } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { listReadableCommits } from "../../git/revisions.js";

/** A longer branch is linked commit by commit, but not as one squash. */
export const MAX_SQUASHED_COMMITS = 250;

/** The commits of a squash whose checkpoints its link does not name, such as a teammate's. */
export async function otherCommitsOf(
  repo: Repository,
  { commit }: Link,
  { base, commits }: Combined,
): Promise<string[]> {
  if (commits) return commits.slice(0, MAX_SQUASHED_COMMITS);
  // When the link lists none, they are read from the history, if this clone still has it.
  const range = { from: commit, not: [base], max: MAX_SQUASHED_COMMITS };
  return (await listReadableCommits(repo, range)).slice(1);
}
