import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { configuredPushHooks } from "../../git/setup.js";
import { runsUs } from "./hook-files.js";
import { lefthookCallsUs } from "./lefthook.js";
import { planLfsUpload, usesLfs } from "./lfs.js";
import { findHookPlace, huskyRuns, huskyStub, PRE_COMMIT_SUFFIX } from "./place.js";
import { scriptText, type HookPlace } from "./place.js";
import { Plan } from "./plan.js";
import { scrubReceipts } from "./receipt.js";
import { planRunner } from "./runner.js";
import { CONFIG_GUARD } from "./settings.js";

export interface Review {
  /** The review holds until one of these changes. */
  files: string[];
  warnings: string[];
}

const UNGUARDED =
  "git does not run our pre-push hook here, so 'git push --mirror' would publish private checkpoints; run 'git checkpoint init'";

/**
 * Brings what an older `init` wrote up to date, and looks for the push guard. It rewrites only our
 * own scripts and lines: adding a hook or a setting is left to `init`.
 */
export async function reviewInstall(repo: Repository): Promise<Review> {
  const place = await findHookPlace(repo);
  const [scripts, lfs] = [new Plan(repo), new Plan(repo)];
  planRunner(scripts, undefined);
  await planLfsUpload(lfs, place, !place.shared);
  await lfs.apply();
  await scripts.apply();
  scrubReceipts(repo);
  const mended = usesLfs(repo) ? lfs.changes : [];
  const script = join(place.folder, "pre-push");
  return {
    // A hook manager changes one of these when it displaces the push guard.
    files: [script, place.husky ? huskyStub(place, "pre-push") : script + PRE_COMMIT_SUFFIX],
    warnings: [
      ...((await isGuarded(repo, place)) ? [] : [UNGUARDED]),
      ...mended.map(({ path, what }) => `${path} now ${what}`),
      ...lfs.tasks.map(({ message, line }) => (line ? `${message}: ${line}` : message)),
    ],
  };
}

/** Whether a push from this worktree reaches the push guard, by any of the ways that there are. */
async function isGuarded(repo: Repository, place: HookPlace): Promise<boolean> {
  if (runsUs(place, "pre-push") && (!place.husky || huskyRuns(place, "pre-push"))) return true;
  if (lefthookCallsUs(repo, scriptText(join(place.folder, "pre-push")))) return true;
  return (await configuredPushHooks(repo))?.includes(CONFIG_GUARD) ?? false;
}
