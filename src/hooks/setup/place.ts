import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { isInside } from "./plan.js";

/** Where this repository's hook scripts are. */
export interface HookPlace {
  /** A real path. It may not exist yet. */
  folder: string;
  /** Husky rewrites the folder that git uses, and runs the scripts in the one above it. */
  husky: boolean;
  /** Whether other repositories may run the same scripts. */
  shared: boolean;
}

export async function findHookPlace(repo: Repository): Promise<HookPlace> {
  const [path, setting] = await Promise.all([
    repo.git(["rev-parse", "--git-path", "hooks"]),
    repo.git(["config", "--show-scope", "core.hooksPath"]).catch(() => ""),
  ]);
  const used = realPath(resolve(repo.root, path));
  const husky =
    basename(used) === "_" && (basename(dirname(used)) === ".husky" || existsSync(join(used, "h")));
  const { commonDir, workTree } = repo.layout;
  const mainWorkTree = basename(commonDir) === ".git" ? dirname(commonDir) : null;
  const own = [commonDir, workTree, mainWorkTree].some((at) => at && isInside(realPath(at), used));
  // A home folder kept in git holds the hooks of every repository.
  const everyones = /^(global|system)\t([~/]|\w:)/.test(setting);
  return { folder: husky ? dirname(used) : used, husky, shared: everyones || !own };
}

function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** Whether a path is among the user's files, as against in the git directory or elsewhere. */
export function isInWorkTree({ layout }: Repository, path: string): boolean {
  return !!layout.workTree && isInside(layout.workTree, path) && !isInside(layout.commonDir, path);
}

/** Whether git tracks a file, here or in the checkout that holds it. */
export async function isTracked(repo: Repository, path: string): Promise<boolean> {
  if (isInside(repo.layout.commonDir, path)) return false;
  const elsewhere = !isInWorkTree(repo, path);
  const { stdout } = await repo.tryGit(
    [...(elsewhere ? ["-C", dirname(path)] : []), "ls-files", "--", path],
    { env: { GIT_LITERAL_PATHSPECS: "1" } },
  );
  return stdout.length > 0;
}
