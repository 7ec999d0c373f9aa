import { dirname, resolve } from "node:path";
import { isInside, isInWorkTree, isTracked, LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";

// Only installing and uninstalling ask git these things.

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

/** Sets a value in the repository's own config file, however many values the name had. */
export async function replaceConfig(repo: Repository, name: string, value: string): Promise<void> {
  await repo.git(["config", "--local", "--replace-all", name, value]);
}

/** The folder that `git help` opens pages from. */
export async function htmlHelpFolder(repo: Repository): Promise<string> {
  return repo.config.text("help.htmlPath") ?? repo.git(["--html-path"]);
}

/** Whether git tracks a file, here or in another checkout that holds it. */
export async function isTrackedAnywhere(repo: Repository, path: string): Promise<boolean> {
  if (isInside(repo.layout.commonDir, path)) return false;
  if (isInWorkTree(repo, path)) return isTracked(repo, path);
  const listing = await repo.tryGit(["-C", dirname(path), "ls-files", "--", path], LITERAL_PATHS);
  return listing.stdout.length > 0;
}
