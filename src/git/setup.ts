import { resolve } from "node:path";
import type { Repository } from "./repository.js";

// How git itself is installed and set up: its version, programs, hooks and help.

/** The shell command that git would use, from `git var`. Empty when there is none. */
export function gitVariable(repo: Repository, name: "GIT_PAGER" | "GIT_EDITOR"): Promise<string> {
  return repo.git(["var", name]).catch(() => "");
}

/** Such as `2.39.5`. */
export async function gitVersion(repo: Repository): Promise<string> {
  return /\d+\.\d+(\.\d+)?/.exec(await repo.git(["version"]))?.[0] ?? "0";
}

/** The folder that git runs hooks from. It may not exist. */
export async function hooksFolder(repo: Repository): Promise<string> {
  return resolve(repo.root, await repo.git(["rev-parse", "--git-path", "hooks"]));
}

/** Whether the user's or the system's config gives every repository the same hooks folder. */
export async function hasGlobalHooksFolder(repo: Repository): Promise<boolean> {
  const setting = await repo.git(["config", "--show-scope", "core.hooksPath"]).catch(() => "");
  return /^(global|system)\t([~/]|\w:)/.test(setting);
}

/** The names of the pre-push hooks that git runs. Undefined where git has no hooks in its config. */
export async function configuredPushHooks(repo: Repository): Promise<string[] | undefined> {
  const { status, stdout } = await repo.tryGit(["hook", "list", "pre-push"]);
  return status === 0 || status === 1 ? stdout.toString().split("\n") : undefined;
}

/** The folder that `git help` opens pages from. */
export async function htmlHelpFolder(repo: Repository): Promise<string> {
  return repo.config.text("help.htmlPath") ?? repo.git(["--html-path"]);
}
