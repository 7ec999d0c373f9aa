import type { Environment } from "../../git/run.js";
import { STORES } from "../../stores/list.js";

export const GIT_HOOKS = ["post-commit", "post-rewrite", "pre-push"] as const;

export type GitHook = (typeof GIT_HOOKS)[number];

/** Under the common git directory. It is not in the state folder, which may be deleted. */
export const SCRIPTS_FOLDER = STORES.hookScripts.path.slice(0, -1);

export const OFF_SWITCH = "GIT_CHECKPOINT_HOOKS";
export const OFF_VALUES = ["0", "off", "false", "no"];

export function hooksAreOff(env: Environment): boolean {
  return OFF_VALUES.includes(env[OFF_SWITCH] ?? "");
}
