import { existsSync } from "node:fs";
import type { Repository } from "../../git/repository.js";
import { storePath } from "../../stores/paths.js";

/** Whether `init` has run in any worktree of a repository. The user's own hooks serve no other. */
export const isInitialised = (repo: Repository): boolean =>
  existsSync(storePath(repo, "hookScripts"));
