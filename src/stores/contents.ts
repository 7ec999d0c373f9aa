import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Repository } from "../git/repository.js";
import { errorCode } from "../support/errors.js";
import { finalName } from "../support/owner.js";
import { STORES, type StoreName } from "./list.js";
import { gitDirsOf } from "./paths.js";
import type { Store } from "./store.js";

export const STORE_NAMES = Object.keys(STORES) as StoreName[];

/** A store's files or folders that exist, in every worktree, with what a killed write left. */
export function rootsOf(repo: Repository, name: StoreName): string[] {
  const { path, perWorktree }: Store = STORES[name];
  const [start = "", end] = basename(path).split("*");
  const matches = (found: string): boolean =>
    end === undefined ? found === start : found.startsWith(start) && found.endsWith(end);
  return (perWorktree ? gitDirsOf(repo) : [repo.layout.commonDir])
    .flatMap((gitDir) => childrenOf(join(gitDir, dirname(path))))
    .filter((child) => matches(finalName(basename(child))));
}

/** What is in our folders under the git directories and belongs to no store. */
export function strayPaths(repo: Repository): string[] {
  const folders = gitDirsOf(repo).map((gitDir) => join(gitDir, basename(repo.stateDir)));
  const found = folders.flatMap(childrenOf);
  const known = new Set(STORE_NAMES.flatMap((name) => rootsOf(repo, name)));
  // A running command may have renamed its temporary file between the two listings.
  return found.filter((path) => !known.has(path) && lstatSync(path, { throwIfNoEntry: false }));
}

/** The regular files at or under a path. A link is followed only if it is `path` itself. */
export function filesAt(path: string): string[] {
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile()) return [path];
  const isLink = (child: string): boolean =>
    !!lstatSync(child, { throwIfNoEntry: false })?.isSymbolicLink();
  return childrenOf(path).flatMap((child) => (isLink(child) ? [] : filesAt(child)));
}

export function childrenOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return [];
    throw error;
  }
}
