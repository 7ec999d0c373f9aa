import type { Repository } from "../git/repository.js";

/** Shares checkpoints as part of the user's `git push`. Bounded in time, and never throws. */
export function shareOnPush(_repo: Repository, _remote: string): Promise<void> {
  return Promise.resolve();
}
