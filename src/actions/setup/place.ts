import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { readRaw } from "./block.js";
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
