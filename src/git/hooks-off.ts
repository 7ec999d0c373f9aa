import { devNull } from "node:os";
import type { Config } from "./config.js";

// Other commands keep the user's settings, since some are asked where the hooks are.
const RUNS_HOOKS = new Set(["update-ref", "reflog", "fast-import", "init", "fetch", "push"]);
const EVENTS = ["reference-transaction", "pre-push"];

/** The settings that keep a command from running the user's hooks, which are for their own refs. */
export function hooksOff(config: Config, command: string): string[] {
  if (!RUNS_HOOKS.has(command)) return [];
  // Hooks in config ignore core.hooksPath, and git 2.54 can turn them off only by name.
  const names = config.names().flatMap((name) => /^hook\.([^=]+)\.event$/.exec(name)?.[1] ?? []);
  const switches = [...EVENTS, ...names].map((name) => `hook.${name}.enabled=false`);
  return [`core.hooksPath=${devNull}`, ...switches];
}
