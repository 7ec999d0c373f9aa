import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./repository.js";

/** The top folder of the clone's main work tree, or of this one when there is no main one. */
export async function mainCheckout(repo: Repository): Promise<string> {
  if (repo.layout.gitDir === repo.layout.commonDir) return repo.root;
  const listing = await repo.git(["worktree", "list", "--porcelain"]);
  const main = /^worktree (.+)\n(?!bare\b)/.exec(listing)?.[1];
  // A bare repository has no main checkout, and git cannot name one that is kept apart from it.
  return main && existsSync(join(main, ".git")) ? realpathSync.native(main) : repo.root;
}
