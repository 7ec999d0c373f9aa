import { lstatSync, realpathSync, type Stats } from "node:fs";
import { join, resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { errorCode } from "../../support/errors.js";
import { isManaged, MANAGED_BY } from "../../threads/conversations/document.js";
import { Refusal } from "./refusal.js";
import { Tree } from "./tree.js";

export const ROOT_SETTING = "checkpoint.conversationRoot";

/** The main checkout, since a linked worktree may be thrown away. */
export async function durableCheckout(repo: Repository): Promise<string> {
  if (repo.layout.gitDir === repo.layout.commonDir) return repo.root;
  const listing = await repo.git(["worktree", "list", "--porcelain"]);
  const main = /^worktree (.+)\n(?!bare\b)/.exec(listing)?.[1];
  // A bare repository has no main checkout, and git cannot name one that is kept apart from it.
  return main && statOf(join(main, ".git")) ? realpathSync.native(main) : repo.root;
}

export function openTree(repo: Repository, project: string): Tree {
  return new Tree(project, resolve(project, repo.config.text(ROOT_SETTING) || ".scratch"));
}

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Refuses a path of the tree that passes through a symbolic link, or is the wrong kind of thing. */
export function requirePlain(tree: Tree, path: string, kind: "file" | "folder"): void {
  const parts = path.split("/");
  for (let depth = 0; depth <= parts.length; depth++) {
    const partial = parts.slice(0, depth).join("/");
    const stat = statOf(tree.absolute(partial));
    if (!stat) return;
    const wanted = depth === parts.length ? kind : "folder";
    if (wanted === "file" ? stat.isFile() : stat.isDirectory()) continue;
    const fault = stat.isSymbolicLink() ? "a symbolic link" : `not a ${wanted}`;
    throw new Refusal("conflict", `'${tree.label(partial)}' is ${fault}`, {
      hint: `move it away, or set ${ROOT_SETTING} to a real folder`,
    });
  }
}

/** Refuses a file that is the user's. One that is absent passes. */
export function requireManaged(tree: Tree, path: string): void {
  requirePlain(tree, path, "file");
  const document = tree.document(path);
  if (!document || isManaged(document)) return;
  const reason = `'${tree.label(path)}' lacks 'managed_by: ${MANAGED_BY}', so it is yours`;
  throw new Refusal("ownership-conflict", reason, {
    hint: `move it away, or set ${ROOT_SETTING} to another folder`,
  });
}
