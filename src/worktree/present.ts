import { existsSync, realpathSync } from "node:fs";
import type { Entry } from "../entry/schema.js";
import { openRepository, type Repository } from "../git/repository.js";
import { readStatus, type Status } from "../git/status.js";

/** A work tree as it is now. */
export interface Present {
  repo: Repository;
  status: Status;
}

/** Null where there is no work tree to compare with. */
export async function readPresent(repo: Repository): Promise<Present | null> {
  return repo.layout.workTree ? { repo, status: await readStatus(repo) } : null;
}

/** The other worktree of this repository that an entry was saved in, if it is still there. */
export async function otherWorktreeOf(repo: Repository, entry: Entry): Promise<Present | null> {
  const cwd = entry.git?.worktree;
  if (entry.sharedBy || !cwd || cwd === repo.root || !existsSync(cwd)) return null;
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, GIT_COMMON_DIR, ...env } = repo.env;
  try {
    const other = await openRepository({ cwd, env, inHook: repo.inHook });
    const [ours, theirs] = [repo, other].map(({ layout }) => realpathSync(layout.commonDir));
    return ours === theirs && other.root === cwd ? await readPresent(other) : null;
  } catch {
    return null;
  }
}
