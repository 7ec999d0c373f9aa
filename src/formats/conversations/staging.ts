import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile, syncFolder } from "../../support/atomic-write.js";
import { errorText } from "../../support/errors.js";
import { requireUnchanged } from "../../support/rename.js";
import { TOKEN_PREFIX } from "./manifest.js";
import { MARKER, PRIVATE_FOLDER, STAGING } from "./paths.js";
import type { Tree } from "./tree.js";

// Each transaction has a staging folder, named by its token. It holds the manifest, and copies of
// the old and new files.

export function makeFolderFor(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
}

/**
 * Replaces a file, unless it has changed since `tree` read it. Null removes it. The temporary is in
 * the staging folder, because the format allows no stray file beside a document.
 */
export function putInPlace(tree: Tree, token: string, path: string, content: Buffer | null): void {
  const [target, expected] = [tree.absolute(path), tree.bytes(path)];
  if (content === null) {
    requireUnchanged(target, expected);
    return rmSync(target, { force: true });
  }
  const temporary = tree.absolute(`${STAGING}/${token}/next`);
  // A killed run may have left one.
  rmSync(temporary, { force: true });
  replaceFile(target, content, {
    temporary,
    expected,
    createMode: path === MARKER ? 0o600 : 0o644,
    beforeRename: () => makeFolderFor(target),
  });
}

/** An empty folder that cannot be removed does no harm, so this never fails. */
export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It is gone, or in use.
  }
}

/** Returns a warning if the sync fails. A crash could then bring the marker back, so keep the copies. */
export function syncMarkerRemoval(tree: Tree, token: string): string[] | undefined {
  try {
    syncFolder(tree.absolute(PRIVATE_FOLDER));
    return undefined;
  } catch (error) {
    const kept = tree.label(`${STAGING}/${token}`);
    return [
      `the disk did not confirm the marker's removal, so '${kept}' is kept: ${errorText(error)}`,
    ];
  }
}

/** Syncs the folder of each file, and the folder above that, which may have gained it. */
export function syncFoldersOf(tree: Tree, paths: readonly string[]): void {
  const folders = new Set(paths.flatMap((path) => [dirname(path), dirname(dirname(path))]));
  for (const folder of folders) if (tree.stat(folder)) syncFolder(tree.absolute(folder));
}

/** Removes a staging folder, or returns a warning. */
export function discardStaging(tree: Tree, token: string): string[] {
  const staging = `${STAGING}/${token}`;
  try {
    rmSync(tree.absolute(staging), { recursive: true, force: true });
    removeIfEmpty(tree.absolute(STAGING));
    return [];
  } catch (error) {
    return [`cannot remove '${tree.label(staging)}': ${errorText(error)}`];
  }
}

/** Removes what our killed runs left, and warns of the rest. Needs the lock, and no marker. */
export function clearLeftovers(tree: Tree): string[] {
  tree.requireRegular(STAGING, "folder");
  const left = (path: string): string =>
    `'${tree.label(path)}' was left by an earlier write, and can be removed`;
  const locks = tree.list(PRIVATE_FOLDER).filter((name) => name.startsWith(".write-lock.stale-"));
  const warnings = tree
    .list(STAGING)
    .flatMap((token) =>
      token.startsWith(TOKEN_PREFIX) ? discardStaging(tree, token) : left(`${STAGING}/${token}`),
    );
  removeIfEmpty(tree.absolute(STAGING));
  return [...warnings, ...locks.map((name) => left(`${PRIVATE_FOLDER}/${name}`))];
}
