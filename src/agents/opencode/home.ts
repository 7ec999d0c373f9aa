import { isAbsolute, join } from "node:path";
import { homeFolder } from "../../git/repository.js";
import type { Environment } from "../../git/run.js";

/** OpenCode follows the XDG layout on every system. */
export function dataFolder(env: Environment): string {
  return join(env.XDG_DATA_HOME || join(homeFolder(env), ".local", "share"), "opencode");
}

export function databasePath(env: Environment): string {
  const name = env.OPENCODE_DB || "opencode.db";
  return isAbsolute(name) ? name : join(dataFolder(env), name);
}
