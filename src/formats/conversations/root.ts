import { lstatSync, type Stats } from "node:fs";
import type { Repository } from "../../git/repository.js";
import { errorCode } from "../../support/errors.js";
import { isManaged, MANAGED_BY } from "../../threads/conversations/document.js";
import { ROOT_SETTING, rootIn } from "./paths.js";
import { Refusal } from "./refusal.js";
import { Tree } from "./tree.js";

export function openTree(repo: Repository, project: string): Tree {
  return new Tree(project, rootIn(repo, project));
}

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Refuses a path that passes through a symbolic link, or whose type is not `kind`. */
export function requireRegular(tree: Tree, path: string, kind: "file" | "folder"): void {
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

/** Refuses a file that exists and is the user's own. */
export function requireManaged(tree: Tree, path: string): void {
  requireRegular(tree, path, "file");
  const document = tree.document(path);
  if (!document || isManaged(document)) return;
  const reason = `'${tree.label(path)}' lacks 'managed_by: ${MANAGED_BY}', so it is yours`;
  throw new Refusal("ownership-conflict", reason, {
    hint: `move it away, or set ${ROOT_SETTING} to another folder`,
  });
}

export function isFile(tree: Tree, path: string): boolean {
  return statOf(tree.absolute(path))?.isFile() ?? false;
}

export { mainCheckout as durableCheckout } from "../../git/main-checkout.js"; // SHIM
