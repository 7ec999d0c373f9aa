import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Repository } from "../git/repository.js";
import { STORES, type StoreName } from "./list.js";
import type { Store } from "./store.js";

/** Where a store is. `member` fills the `*` in its path, or else names something in its folder. */
export function storePath({ layout }: Repository, name: StoreName, member = ""): string {
  const { path, perWorktree }: Store = STORES[name];
  const filled = path.includes("*") ? path.replace("*", () => member) : path + member;
  return resolve(perWorktree ? layout.gitDir : layout.commonDir, filled);
}

/** Where a store that each worktree has is, for every worktree. Not all of them need exist. */
export function storePathsOfAllWorktrees(repo: Repository, name: StoreName): string[] {
  return gitDirsOf(repo).map((gitDir) => resolve(gitDir, STORES[name].path));
}

/** The common git directory, and then that of each linked worktree. */
export function gitDirsOf({ layout: { commonDir } }: Repository): string[] {
  const linked = join(commonDir, "worktrees");
  const names = existsSync(linked) ? readdirSync(linked) : [];
  return [commonDir, ...names.map((name) => join(linked, name))];
}
