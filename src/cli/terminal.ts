import { spawn } from "node:child_process";
import type { Repository } from "../git/repository.js";
import { gitVariable } from "../git/setup.js";
import { programPath } from "../support/programs.js";
import type { Output } from "./output.js";

/** Git's own precedence, with `NO_COLOR` between the settings and the terminal. */
export function wantsColour({ config, env }: Repository, onScreen: boolean): boolean {
  const setting = (config.text("color.checkpoint") ?? config.text("color.ui"))?.toLowerCase();
  if (setting === "always") return true;
  if (setting !== undefined && /^(never|false|no|off|0)$/.test(setting)) return false;
  if (env.NO_COLOR && (setting === undefined || setting === "auto")) return false;
  if (env.GIT_PAGER_IN_USE && !config.boolean("color.pager", true)) return false;
  return onScreen && env.TERM !== "dumb";
}

/** Sends the output through the user's pager. Returns what waits for the pager to close. */
export async function startPager(
  repo: Repository,
  out: Output,
): Promise<(() => Promise<void>) | undefined> {
  if (/^(false|no|off|0)$/i.test(repo.config.text("pager.checkpoint") ?? "")) return undefined;
  const command = await gitVariable(repo, "GIT_PAGER");
  if (command === "" || command === "cat") return undefined;
  // The pager is a shell command from the user's own settings. Without one, the text still shows.
  const script = /^[\w./-]+$/.test(command)
    ? `command -v ${command} >/dev/null || exec cat; ${command}`
    : command;
  const pager = spawn(programPath("sh", repo.env), ["-c", script], {
    env: { LESS: "FRX", LV: "-c", ...repo.env },
    stdio: ["pipe", "inherit", "inherit"],
  });
  const closed = new Promise((resolve) => pager.on("close", resolve).on("error", resolve));
  if (pager.pid === undefined) return undefined;
  pager.stdin.on("error", () => undefined);
  // Ctrl-C belongs to the pager, and leaving before it would wreck the terminal.
  process.on("SIGINT", () => pager.stdin.destroy());
  out.sendTo(pager.stdin);
  return async () => {
    pager.stdin.end();
    await closed;
  };
}
