import { unique } from "../support/lists.js";
import type { Repository } from "./repository.js";

/** The top folder of each of the clone's work trees. */
export async function worktreeRoots(repo: Repository): Promise<string[]> {
  const listing = repo.layout.standalone ? "" : await repo.git(["worktree", "list", "--porcelain"]);
  const listed = [...listing.matchAll(/^worktree (.*)\nHEAD /gm)].map((found) => found[1] ?? "");
  return unique([repo.root, ...listed]);
}
