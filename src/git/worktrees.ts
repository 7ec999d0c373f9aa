import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { uniqueBy } from "../support/lists.js";
import { currentBranch } from "./head.js";
import type { Repository } from "./repository.js";

export interface Worktree {
  /** Its top folder. */
  path: string;
  /** Null when its HEAD is detached. */
  branch: string | null;
}

/** The clone's work trees, this one first. Outside a repository, the folder counts as one. */
export async function listWorktrees(repo: Repository): Promise<Worktree[]> {
  const hasLinked = existsSync(join(repo.layout.commonDir, "worktrees"));
  const [branch, listing] = await Promise.all([
    currentBranch(repo),
    hasLinked ? repo.git(["worktree", "list", "--porcelain"]) : "",
  ]);
  const others = listing.matchAll(/^worktree (.*)\nHEAD \w+(?:\nbranch refs\/heads\/(.*))?/gm);
  const listed = Array.from(others, ([, path = "", name = null]) => ({ path, branch: name }));
  return uniqueBy([{ path: repo.root, branch }, ...listed], ({ path }) => path);
}

/** The top folder of each of the clone's work trees. */
export async function worktreeRoots(repo: Repository): Promise<string[]> {
  return (await listWorktrees(repo)).map(({ path }) => path);
}

/** The top folder of the clone's main work tree, or of this one when there is no main one. */
export async function mainCheckout(repo: Repository): Promise<string> {
  if (repo.layout.gitDir === repo.layout.commonDir) return repo.root;
  const listing = await repo.git(["worktree", "list", "--porcelain"]);
  const main = /^worktree (.+)\n(?!bare\b)/.exec(listing)?.[1];
  // A bare repository has no main checkout, and git cannot name one that is kept apart from it.
  return main && existsSync(join(main, ".git")) ? realpathSync.native(main) : repo.root;
}

/** The name of the main work tree's folder, which its linked worktrees share. */
export function projectName({ layout, root }: Repository): string | undefined {
  if (layout.standalone) return undefined;
  const { commonDir, gitDir, workTree } = layout;
  if (workTree && gitDir === commonDir) return basename(root);
  const name = basename(commonDir);
  return name.startsWith(".") ? basename(dirname(commonDir)) : name.replace(/\.git$/, "");
}
