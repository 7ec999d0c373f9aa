import type { Repository } from "../../git/repository.js";
import { guardFiles, isGuarded } from "./guard.js";
import { planLfsUpload, usesLfs } from "./lfs.js";
import { findHookPlace } from "./place.js";
import { Plan } from "./plan.js";
import { scrubReceipts } from "./receipt.js";
import { planRunner } from "./runner.js";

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
  return {
    files: guardFiles(place),
    warnings: [
      ...((await isGuarded(repo, place)) ? [] : [UNGUARDED]),
      ...mended.map(({ path, what }) => `${path} now ${what}`),
      ...lfs.tasks.map(({ message, line }) => (line ? `${message}: ${line}` : message)),
    ],
  };
}
