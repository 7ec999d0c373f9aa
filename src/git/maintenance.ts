import { startInBackground } from "../support/background.js";
import { programPath } from "../support/programs.js";
import type { Config } from "./config.js";
import type { Repository } from "./repository.js";

/** Whether the user lets upkeep outlive the command that started it. */
export function mayDetach(config: Config): boolean {
  return config.boolean("maintenance.autoDetach", config.boolean("gc.autoDetach", true));
}

/**
 * Lets git pack its objects if it finds that due, as it does after a commit. Never throws, and
 * waits only where the user has turned detaching off, which a hook answers by not asking.
 */
export async function offerMaintenance(repo: Repository): Promise<void> {
  const { config, layout } = repo;
  try {
    // Git leaves these two settings to whoever calls `maintenance run`.
    if (!config.boolean("maintenance.auto", !/^(0|-)/.test(config.text("gc.auto") ?? ""))) return;
    const args = ["maintenance", "run", "--auto", "--quiet"];
    // A prune must keep what the real index holds, and a hook may have been given another.
    const env = { GIT_DIR: layout.gitDir, GIT_INDEX_FILE: undefined };
    if (mayDetach(config)) {
      const place = { cwd: repo.root, env: { ...repo.env, ...env } };
      startInBackground(programPath("git", repo.env), args, place);
    } else if (!repo.inHook) await repo.tryGit(args, { env });
  } catch {
    // The save has succeeded, and git reports a bad setting at the next commit.
  }
}
