import type { Combined } from "../../entry/fields/link.js";
import type { Link } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";

/** A longer branch is linked commit by commit, but not as one squash. */
export const MAX_SQUASHED_COMMITS = 250;

/** The commits of a squash whose checkpoints its link does not name, such as a teammate's. */
export async function otherCommitsOf(
  repo: Repository,
  { commit }: Link,
  { base, commits }: Combined,
): Promise<string[]> {
  if (commits) return commits.slice(0, MAX_SQUASHED_COMMITS);
  // A link that lists none leaves it to the history, for as long as this clone has it.
  const range = [`--max-count=${MAX_SQUASHED_COMMITS}`, commit, `^${base}`];
  const { stdout } = await repo.tryGit(["rev-list", ...range, "--"]);
  return stdout.toString().split("\n").slice(1).filter(Boolean);
}
