import { rmSync } from "node:fs";
import { errorText } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import {
  manifestFault,
  manifestSchema,
  markerSchema,
  parseExact,
  type Manifest,
} from "./manifest.js";
import { manifestPath, MARKER, STAGING } from "./paths.js";
import { Refusal } from "./refusal.js";
import {
  discardStaging,
  putInPlace,
  removeIfEmpty,
  syncFoldersOf,
  syncMarkerRemoval,
} from "./staging.js";
import { Tree } from "./tree.js";

export const hasMarker = (tree: Tree): boolean => !!tree.stat(MARKER);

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
 * Undoes the marked transaction, or changes nothing if any part is unexpected. Needs the lock.
 * `untouched` are files that the transaction is known not to have reached.
 */
export function rollBack(stale: Tree, untouched: ReadonlySet<string> = new Set()): Restored {
  const tree = stale.reread();
  const { token, existing, absent, created_directories } = checkedManifest(tree, untouched);
  const isTouched = (path: string): boolean => !untouched.has(path);
  const restored = Object.keys(existing).filter(isTouched).sort();
  const removed = absent.filter(isTouched).sort();
  for (const path of restored) {
    const previous = tree.bytes(`${STAGING}/${token}/previous/${path}`) as Buffer;
    if (!tree.bytes(path)?.equals(previous)) putInPlace(tree, token, path, previous);
  }
  for (const path of removed) putInPlace(tree, token, path, null);
  const folders = created_directories.toSorted().reverse();
  for (const folder of folders) removeIfEmpty(tree.absolute(folder));
  syncFoldersOf(tree, [...restored, ...removed]);
  rmSync(tree.absolute(MARKER));
  const warnings = syncMarkerRemoval(tree, token) ?? discardStaging(tree, token);
  return { restored, removed, warnings };
}

function checkedManifest(tree: Tree, untouched: ReadonlySet<string>): Manifest {
  const refuse = (path: string, fault: string): never => {
    throw new Refusal("recovery-required", `cannot recover from '${tree.label(path)}': ${fault}`, {
      hint: `nothing was changed; put the files right from '${tree.label(STAGING)}', then remove '${tree.label(MARKER)}'`,
    });
  };
  const checkType = (path: string, kind: "file" | "folder"): void => {
    try {
      tree.requireRegular(path, kind);
    } catch (error) {
      refuse(MARKER, error instanceof Refusal ? error.reason : errorText(error));
    }
  };
  const read = (path: string): Buffer | null => {
    checkType(path, "file");
    return tree.bytes(path);
  };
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
      const isStaged = sha256(read(copy) ?? "") === hash && tree.managed(copy);
      if (!isStaged) refuse(copy, "it is not the copy that was staged");
      const live = untouched.has(path) ? null : read(path);
      if (live && ![existing[path], candidate[path]].includes(sha256(live))) {
        refuse(path, "it was changed after the interruption");
      }
    }
  }
  for (const folder of manifest.created_directories) checkType(folder, "folder");
  return manifest;
}
