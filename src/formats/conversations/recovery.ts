import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { errorText } from "../../support/errors.js";
import { syncFolder } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { isManaged } from "../../threads/conversations/document.js";
import { install, removeIfEmpty } from "./disk.js";
import { manifestFault, manifestPath, manifestSchema, MARKER, markerSchema, parseExact, STAGING, TOKEN_PREFIX, type Manifest } from "./manifest.js";
import { Refusal } from "./refusal.js";
import { requirePlain, statOf } from "./root.js";
import { PRIVATE_FOLDER, Tree } from "./tree.js";

export const hasMarker = (tree: Tree): boolean => !!statOf(tree.absolute(MARKER));

export function requireNoMarker(tree: Tree): void {
  if (!hasMarker(tree)) return;
  throw new Refusal("recovery-required", `'${tree.label(MARKER)}' marks an interrupted write`, {
    hint: "run 'git checkpoint conversation recover'",
    details: [tree.label(MARKER)],
  });
}

/** Paths are from the root, as in the manifest. */
export interface Restored {
  restored: string[];
  removed: string[];
  /** What went wrong once the old files were back. */
  warnings: string[];
}

/**
 * Undoes the marked transaction, or changes nothing if any part is unexpected. Hold the lock.
 * `spared` are files that the transaction is known not to have reached.
 */
export function rollBack(
  { project, root }: Tree,
  spared: ReadonlySet<string> = new Set(),
): Restored {
  const tree = new Tree(project, root);
  const { token, existing, absent, created_directories: folders } = checkedManifest(tree, spared);
  const staging = `${STAGING}/${token}`;
  const restored = Object.keys(existing)
    .filter((path) => !spared.has(path))
    .sort();
  const removed = absent.filter((path) => !spared.has(path)).sort();
  const putBack = (path: string, previous: Buffer | null): void =>
    install(tree.absolute(staging), tree.absolute(path), previous, tree.bytes(path));
  for (const path of restored) {
    const previous = tree.bytes(`${staging}/previous/${path}`) as Buffer;
    if (!tree.bytes(path)?.equals(previous)) putBack(path, previous);
  }
  for (const path of removed) putBack(path, null);
  for (const folder of folders.toSorted().reverse()) removeIfEmpty(tree.absolute(folder));
  syncFoldersOf(tree, [...restored, ...removed]);
  rmSync(tree.absolute(MARKER));
  return {
    restored,
    removed,
    warnings: confirmUnmarked(tree, token) ?? discardStaging(tree, token),
  };
}

/** Warns unless the marker's removal is durable. If it is not, a crash may need the staged copies. */
export function confirmUnmarked(tree: Tree, token: string): string[] | undefined {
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

function checkedManifest(tree: Tree, spared: ReadonlySet<string>): Manifest {
  const refuse = (path: string, fault: string): never => {
    throw new Refusal("recovery-required", `cannot recover from '${tree.label(path)}': ${fault}`, {
      hint: `nothing was changed; put the files right from '${tree.label(STAGING)}', then remove '${tree.label(MARKER)}'`,
    });
  };
  const plain = (path: string, kind: "file" | "folder"): void => {
    try {
      requirePlain(tree, path, kind);
    } catch (error) {
      refuse(MARKER, error instanceof Refusal ? error.reason : errorText(error));
    }
  };
  const read = (path: string): Buffer | null => (plain(path, "file"), tree.bytes(path));
  const marker = parseExact(markerSchema, read(MARKER));
  if (!marker || marker.manifest !== manifestPath(marker.token)) {
    return refuse(MARKER, "it is malformed");
  }
  const manifest = parseExact(manifestSchema, read(marker.manifest));
  if (manifest?.token !== marker.token)
    return refuse(marker.manifest, "it is missing or malformed");
  const fault = manifestFault(manifest);
  if (fault) refuse(marker.manifest, fault);
  const { existing, candidate } = manifest;
  for (const [copies, hashes] of Object.entries({ previous: existing, candidate })) {
    for (const [path, hash] of Object.entries(hashes)) {
      const copy = `${STAGING}/${marker.token}/${copies}/${path}`;
      const document = sha256(read(copy) ?? "") === hash ? tree.document(copy) : null;
      if (!document || !isManaged(document)) refuse(copy, "it is not the copy that was staged");
      const live = spared.has(path) ? null : read(path);
      if (live && ![existing[path], candidate[path]].includes(sha256(live))) {
        refuse(path, "it was changed after the interruption");
      }
    }
  }
  for (const folder of manifest.created_directories) plain(folder, "folder");
  return manifest;
}

/** Makes durable the names of some files and of the folders that hold them. */
export function syncFoldersOf(tree: Tree, paths: readonly string[]): void {
  const folders = new Set(paths.flatMap((path) => [dirname(path), dirname(dirname(path))]));
  for (const folder of folders)
    if (statOf(tree.absolute(folder))) syncFolder(tree.absolute(folder));
}

/** Returns a warning if the folder stays. */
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

/** Clears what our killed runs left, and names what remains. Hold the lock, with no marker there. */
export function clearLeftovers(tree: Tree): string[] {
  requirePlain(tree, STAGING, "folder");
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
