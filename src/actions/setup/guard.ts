import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { configuredPushHooks } from "../../git/setup.js";
import { runsUs } from "./hook-files.js";
import { lefthookCallsUs } from "./lefthook.js";
import { huskyRuns, huskyStub, PRE_COMMIT_SUFFIX, scriptText, type HookPlace } from "./place.js";
import { CONFIG_GUARD } from "./settings.js";

/** The files that a hook manager changes when it displaces the push guard. */
export function guardFiles(place: HookPlace): string[] {
  const script = join(place.folder, "pre-push");
  return [script, place.husky ? huskyStub(place, "pre-push") : script + PRE_COMMIT_SUFFIX];
}

/** Whether a push from this worktree reaches the push guard, by any of the ways that there are. */
export async function isGuarded(repo: Repository, place: HookPlace): Promise<boolean> {
  if (runsUs(place, "pre-push") && (!place.husky || huskyRuns(place, "pre-push"))) return true;
  if (lefthookCallsUs(repo, scriptText(join(place.folder, "pre-push")))) return true;
  return (await configuredPushHooks(repo))?.includes(CONFIG_GUARD) ?? false;
}
