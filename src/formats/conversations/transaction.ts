import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { syncFolder } from "../../support/atomic-write.js";
import { cannot, errorText } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { unique } from "../../support/lists.js";
import { ChangedMeanwhile } from "../../support/rename.js";
import { MANAGED_BY } from "../../threads/conversations/document.js";
import { TOKEN_PREFIX, type Manifest } from "./manifest.js";
import { INDEX_FILE, kindOf, manifestPath, MARKER, PRIVATE_FOLDER, STAGING } from "./paths.js";
import { hasMarker, rollBack } from "./recovery.js";
import { Refusal } from "./refusal.js";
import {
  clearLeftovers,
  discardStaging,
  makeFolderFor,
  putInPlace,
  removeIfEmpty,
  syncFoldersOf,
  syncMarkerRemoval,
} from "./staging.js";
import { readRegularFile, type Changes, type Tree } from "./tree.js";

const HEADER = { managed_by: MANAGED_BY, transaction_version: 1 } as const;
// A file is written before any that links to it.
const ORDER = ["checkpoint", "conversation", "index"];

export interface Committed {
  /** False when the disk did not confirm the last step. */
  durable: boolean;
  /** What is left behind, and why. */
  leftovers: string[];
}

/**
 * Makes all of the changes or none. A marker lets a later run undo them if this one is killed.
 * `tree` is what they were planned from, under the lock. `lastStep` runs once the files are in
 * place, and if it fails they are rolled back.
 */
export async function commitChanges(
  tree: Tree,
  changes: Changes,
  lastStep?: () => Promise<unknown>,
): Promise<Committed> {
  const rank = (path: string): number => ORDER.indexOf(kindOf(path) ?? "");
  const paths = [...changes.keys()].sort((a, b) => rank(a) - rank(b));
  for (const path of paths) tree.requireRegular(path, "file");
  tree.requireRegular(STAGING, "folder");
  const token = TOKEN_PREFIX + randomBytes(12).toString("hex");
  const result = tree.after(withLineEnds(tree, changes));
  const untouched = new Set(paths);
  try {
    stage(tree, result, [...changes.keys()], token);
    requireContent(tree, paths, "while the new files were being staged");
    const marker = { ...HEADER, token, manifest: manifestPath(token) };
    putInPlace(tree, token, MARKER, toJson(marker));
    syncFolder(tree.absolute(PRIVATE_FOLDER));
    for (const path of paths) {
      putInPlace(tree, token, path, result.bytes(path));
      untouched.delete(path);
    }
    syncFoldersOf(tree, paths);
    requireContent(result, paths, "as it was being written");
    await lastStep?.();
    rmSync(tree.absolute(MARKER));
  } catch (error) {
    // An editor saved a file that we had not reached, and the rollback must leave that alone.
    throw undo(tree, token, error, error instanceof ChangedMeanwhile ? untouched : new Set());
  }
  const unconfirmed = syncMarkerRemoval(tree, token);
  if (unconfirmed) return { durable: false, leftovers: unconfirmed };
  for (const path of paths) {
    if (changes.get(path) === null) removeIfEmpty(tree.absolute(posix.dirname(path)));
  }
  return { durable: true, leftovers: clearLeftovers(tree) };
}

const toJson = (value: object): Buffer => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

/** Only the index keeps lines that someone else wrote, and with them their CRLF or BOM. */
function withLineEnds(tree: Tree, changes: Changes): Changes {
  const index = changes.get(INDEX_FILE);
  if (!index) return changes;
  const old = String(tree.bytes(INDEX_FILE));
  const bom = old.startsWith("\ufeff") ? "\ufeff" : "";
  const text = old.includes("\r\n") ? index.replaceAll("\n", "\r\n") : index;
  return new Map(changes).set(INDEX_FILE, bom + text);
}

/** Writes the manifest and the copies. Nothing reads them until the marker is there. */
function stage(tree: Tree, result: Tree, paths: readonly string[], token: string): void {
  const staged: string[] = [];
  const write = (path: string, bytes: Buffer): void => {
    makeFolderFor(tree.absolute(path));
    writeFileSync(tree.absolute(path), bytes, { flag: "wx", mode: 0o600, flush: true });
    staged.push(path);
  };
  const copyAll = (folder: string, from: Tree): Record<string, string> => {
    const hashes: Record<string, string> = {};
    for (const path of paths) {
      const bytes = from.bytes(path);
      if (!bytes) continue;
      const copy = `${STAGING}/${token}/${folder}/${path}`;
      write(copy, bytes);
      staged.push(posix.dirname(copy));
      hashes[path] = sha256(bytes);
    }
    return hashes;
  };
  const absent = paths.filter((path) => !tree.bytes(path));
  const folders = unique(absent.map((path) => posix.dirname(path)));
  const manifest: Manifest = {
    ...HEADER,
    token,
    new_checkpoint: absent.findLast((path) => kindOf(path) === "checkpoint") ?? "",
    existing: copyAll("previous", tree),
    absent,
    candidate: copyAll("candidate", result),
    created_directories: folders.filter((folder) => !tree.stat(folder)),
  };
  write(manifestPath(token), toJson(manifest));
  syncFoldersOf(tree, staged);
}

/** An editor takes no lock, so the files are compared with what we expect. */
function requireContent(expected: Tree, paths: readonly string[], when: string): void {
  for (const path of paths) {
    const [found, wanted] = [readRegularFile(expected.absolute(path)), expected.bytes(path)];
    if (found && wanted ? found.equals(wanted) : found === wanted) continue;
    throw new Refusal("conflict", `'${expected.label(path)}' changed ${when}`, {
      hint: "try again",
    });
  }
}

/** Returns the error to throw. There was no marker when we took the lock, so any marker is ours. */
function undo(tree: Tree, token: string, error: unknown, untouched: ReadonlySet<string>): Error {
  const failure = cannot(`write in '${tree.label("")}'`, error);
  if (!hasMarker(tree)) {
    discardStaging(tree, token);
    return failure;
  }
  const reason = failure instanceof Refusal ? failure.reason : failure.message;
  try {
    const { warnings } = rollBack(tree, untouched);
    const status = warnings.length > 0 ? "rolled-back-with-cleanup-warning" : "rolled-back";
    return new Refusal(status, reason, { hint: failure.hint, details: warnings });
  } catch (second) {
    return new Refusal("recovery-required", reason, {
      hint: "put that right, then run 'git checkpoint conversation recover'",
      details: [tree.label(MARKER), errorText(second)],
    });
  }
}
