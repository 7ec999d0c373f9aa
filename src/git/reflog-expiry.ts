import { devNull } from "node:os";
import { chunksOf } from "../support/lists.js";
import type { Repository } from "./repository.js";

/** Empties the reflogs of some refs, so that git can prune their old commits. */
export async function clearReflogs(repo: Repository, refs: readonly string[]): Promise<void> {
  const clear = (...names: string[]): Promise<unknown> =>
    repo.git(["reflog", "expire", "--expire=all", ...names], {
      config: [`core.hooksPath=${devNull}`],
    });
  for (const batch of chunksOf(refs, 100)) {
    // Git fails on a ref that has no reflog, as in a mirror.
    await clear(...batch).catch(async () => {
      for (const ref of batch) {
        if ((await repo.tryGit(["reflog", "exists", ref])).status === 0) await clear(ref);
      }
    });
  }
}

/** Drops the entries of a reflog that the ref no longer leads to, or that lack objects. */
export async function pruneReflog(repo: Repository, ref: string): Promise<void> {
  const which = ["--expire=never", "--expire-unreachable=all", "--stale-fix"];
  const { status } = await repo.tryGit(["reflog", "expire", "--rewrite", ...which, ref]);
  // `--stale-fix` reads the user's history too. If that is damaged, the whole reflog goes instead.
  if (status !== 0) await repo.git(["reflog", "expire", "--expire=all", ref]);
}

/** Whether a reflog goes back so many steps, even if the commit there is missing. */
export async function reflogReaches(
  repo: Repository,
  ref: string,
  steps: number,
): Promise<boolean> {
  return (
    (await repo.tryGit(["rev-parse", "--quiet", "--verify", `${ref}@{${steps}}`])).status === 0
  );
}
