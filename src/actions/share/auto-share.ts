import type { Repository } from "../../git/repository.js";
import { errorText } from "../../support/errors.js";
import { pushCheckpoints } from "./push.js";
import { chooseRemote } from "./remote.js";

const WITHIN_MS = 5000;

/** Shares checkpoints as part of the user's `git push`. Bounded in time, and never throws. */
export async function shareOnPush(repo: Repository, pushedTo: string): Promise<void> {
  try {
    // Code also goes to forks, mirrors and hosting services, which must not get checkpoints.
    const chosen = repo.config.text("checkpoint.remote") !== undefined;
    if (!chosen && chooseRemote(repo, pushedTo).name !== chooseRemote(repo).name) return;
    await pushCheckpoints(repo, { withinMs: WITHIN_MS });
  } catch (error) {
    repo.reporter.warn(
      `checkpoints were not shared: ${errorText(error)}`,
      "run 'git checkpoint push'",
    );
  }
}
