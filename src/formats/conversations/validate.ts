import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { mainCheckout } from "../../git/worktrees.js";
import { SESSIONS } from "./paths.js";
import { openTree, statOf } from "./tree.js";
import type { Finding } from "./validate/review.js";
import { validateTree, type Scope } from "./validate/tree.js";

export interface ValidateConversationsOptions extends Scope {
  /** The folder that holds the conversation root. By default, the main checkout. */
  project?: string;
}

/** Checks a conversation root, whoever wrote it. Each finding's path is from the project. */
export async function validateConversations(
  repo: Repository,
  { project, conversations, session }: ValidateConversationsOptions = {},
): Promise<Finding[]> {
  const tree = openTree(repo, project ? realpathSync.native(project) : await mainCheckout(repo));
  const locate = (file: string): string => {
    const places = [tree.project, repo.layout.cwd, tree.root, tree.absolute(SESSIONS)];
    const found = places.map((place) => resolve(place, file)).find(statOf);
    return tree.within(found ? realpathSync.native(found) : resolve(tree.project, file));
  };
  const findings = validateTree(tree, { conversations, session: session && locate(session) });
  return findings.map((finding) => ({ ...finding, path: tree.label(finding.path) }));
}
