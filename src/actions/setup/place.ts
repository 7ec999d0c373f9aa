import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { hasGlobalHooksFolder, hooksFolder } from "../../git/setup.js";
import { readRaw } from "./block.js";

/** Where this repository's hook scripts are. */
export interface HookPlace {
  /** A real path. It may not exist yet. */
  folder: string;
  /** Husky rewrites the folder that git uses, and runs the scripts in the one above it. */
  husky: boolean;
  /** Whether other repositories may run the same scripts. */
  shared: boolean;
}

/** The pre-commit tool moves a hook that it finds to this name, and runs it before its own checks. */
export const PRE_COMMIT_SUFFIX = ".legacy";

/** Null where there is no file, as under `core.hooksPath=/dev/null`. */
export function scriptText(path: string): string | null {
  return existsSync(path) && statSync(path).isFile() ? readRaw(path) : null;
}

/** The file that git runs, and that in turn runs the script in husky's folder. */
export const huskyStub = ({ folder }: HookPlace, hook: string): string => join(folder, "_", hook);

/** A new worktree has no stubs, and `git lfs install --force` overwrites some. */
export function huskyRuns(place: HookPlace, hook: string): boolean {
  return /\/h\b|husky\.sh/.test(scriptText(huskyStub(place, hook)) ?? "");
}

export async function findHookPlace(repo: Repository): Promise<HookPlace> {
  // A home folder kept in git holds the hooks of every repository, so the setting counts too.
  const [path, isGlobal] = await Promise.all([hooksFolder(repo), hasGlobalHooksFolder(repo)]);
  const used = realPath(path);
  const husky =
    basename(used) === "_" && (basename(dirname(used)) === ".husky" || existsSync(join(used, "h")));
  const { commonDir, workTree } = repo.layout;
  const mainWorkTree = basename(commonDir) === ".git" ? dirname(commonDir) : null;
  const own = [commonDir, workTree, mainWorkTree].some((at) => at && isInside(realPath(at), used));
  return { folder: husky ? dirname(used) : used, husky, shared: isGlobal || !own };
}

function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
