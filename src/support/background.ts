import { spawn, type SpawnOptions } from "node:child_process";

/** Starts upkeep that nobody waits for. If it fails to start, a later command tries again. */
export function startInBackground(
  program: string,
  args: readonly string[],
  { cwd, env }: Pick<SpawnOptions, "cwd" | "env">,
): void {
  // With none of our pipes and a session of its own, no agent or hook waits for it.
  spawn(program, args, { cwd, env, detached: true, stdio: "ignore", windowsHide: true })
    .on("error", () => undefined)
    .unref();
}
