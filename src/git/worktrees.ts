import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unique } from "../support/lists.js";
import type { Repository } from "./repository.js";

/** The top folder of each of the clone's work trees. */
export async function worktreeRoots(repo: Repository): Promise<string[]> {
  const listing = repo.layout.standalone ? "" : await repo.git(["worktree", "list", "--porcelain"]);
  const listed = [...listing.matchAll(/^worktree (.*)\nHEAD /gm)].map((found) => found[1] ?? "");
  return unique([repo.root, ...listed]);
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
