import type { Repository } from "../../git/repository.js";

export const DEFAULTS = { interval: 5, promptTurns: 8, promptMinutes: 45 } as const;

/** How our request for a save begins. */
export const SAVE_CHECK = "[git-checkpoint save check:";

/** A clock that stepped back must not hold things up until it has caught up. */
export function minutesSince(time: number): number {
  return Math.abs(Date.now() - time) / 60_000;
}

export function intervalPassed({ config }: Repository, since = 0): boolean {
  return minutesSince(since) >= config.number("checkpoint.agentInterval", DEFAULTS.interval);
}

export function promptIsForced({ config }: Repository): boolean {
  return config.text("checkpoint.agentPrompt")?.toLowerCase() === "always";
}

export function promptIsOn(repo: Repository): boolean {
  return promptIsForced(repo) || repo.config.boolean("checkpoint.agentPrompt", false);
}
