import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { posix } from "node:path";
import { cannot, errorText } from "../../support/errors.js";
import { ChangedMeanwhile, syncFolder } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { unique } from "../../support/lists.js";
import { MANAGED_BY } from "../../threads/conversations/document.js";
import { createFile, install, removeIfEmpty } from "./disk.js";
import { kindOf, manifestPath, MARKER, STAGING, TOKEN_PREFIX, type Manifest } from "./manifest.js";
import { clearLeftovers, confirmUnmarked, discardStaging, hasMarker, rollBack, syncFoldersOf } from "./recovery.js";
import { Refusal } from "./refusal.js";
import { requirePlain, statOf } from "./root.js";
import { PRIVATE_FOLDER, readRegularFile, type Changes, type Tree } from "./tree.js";

const ORDER = ["checkpoint", "conversation", "index"];

export interface Committed {
  /** False when the disk did not confirm the last step. */
  durable: boolean;
  /** What is left behind, and why. */
  leftovers: string[];
}

/**
 * Makes all of the changes or none, under a marker that lets a later run undo a part. `tree` is
 * what they were planned from, under the lock. `lastStep` runs once the files are in place, and
 * undoes them by failing.
 */
export async function commitChanges(
  tree: Tree,
  changes: Changes,
  lastStep?: () => Promise<unknown>,
): Promise<Committed> {
  const rank = (path: string): number => ORDER.indexOf(kindOf(path) ?? "");
  const paths = [...changes.keys()].sort((a, b) => rank(a) - rank(b));
  for (const path of paths) requirePlain(tree, path, "file");
  requirePlain(tree, STAGING, "folder");
  const token = TOKEN_PREFIX + randomBytes(12).toString("hex");
  const staging = tree.absolute(`${STAGING}/${token}`);
  const untouched = new Set(paths);
  try {
    stage(tree, changes, token);
    requireContent(tree, paths, "while the new files were being staged");
    const marker = { ...headerFor(token), manifest: manifestPath(token) };
    install(staging, tree.absolute(MARKER), toJson(marker), null, 0o600);
    syncFolder(tree.absolute(PRIVATE_FOLDER));
    const result = tree.after(asWritten(tree, changes));
    for (const path of paths) {
      install(staging, tree.absolute(path), result.bytes(path), tree.bytes(path));
      untouched.delete(path);
    }
    syncFoldersOf(tree, paths);
    requireContent(result, paths, "as it was being written");
    await lastStep?.();
    rmSync(tree.absolute(MARKER));
  } catch (error) {
    // What an editor saved before its turn came is not ours to put back.
    throw undo(tree, token, error, error instanceof ChangedMeanwhile ? untouched : new Set());
  }
  const unconfirmed = confirmUnmarked(tree, token);
  if (unconfirmed) return { durable: false, leftovers: unconfirmed };
  for (const path of paths) {
    if (changes.get(path) === null) removeIfEmpty(tree.absolute(posix.dirname(path)));
  }
  return { durable: true, leftovers: clearLeftovers(tree) };
}

function headerFor(token: string): Pick<Manifest, "managed_by" | "transaction_version" | "token"> {
  return { managed_by: MANAGED_BY, transaction_version: 1, token };
}

const toJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** Only the index keeps lines that someone else wrote, and with them their CRLF or BOM. */
function withLineEndsOf(tree: Tree, path: string, text: string): string {
  const old = kindOf(path) === "index" ? String(tree.bytes(path)) : "";
  const bom = old.startsWith("\ufeff") ? "\ufeff" : "";
  return bom + (old.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}

function asWritten(tree: Tree, changes: Changes): Changes {
  return new Map(
    [...changes].map(([path, text]) => [path, text && withLineEndsOf(tree, path, text)]),
  );
}

function stage(tree: Tree, changes: Changes, token: string): void {
  const copies: string[] = [];
  const keep = (folder: string, from: Tree): Record<string, string> => {
    const hashes: Record<string, string> = {};
    for (const path of changes.keys()) {
      const bytes = from.bytes(path);
      if (!bytes) continue;
      const copy = `${STAGING}/${token}/${folder}/${path}`;
      createFile(tree.absolute(copy), bytes);
      copies.push(copy, posix.dirname(copy));
      hashes[path] = sha256(bytes);
    }
    return hashes;
  };
  const absent = [...changes.keys()].filter((path) => !tree.bytes(path));
  const folders = unique(absent.map((path) => posix.dirname(path)));
  const manifest: Manifest = {
    ...headerFor(token),
    new_checkpoint: absent.findLast((path) => kindOf(path) === "checkpoint") ?? "",
    existing: keep("previous", tree),
    absent,
    candidate: keep("candidate", tree.after(asWritten(tree, changes))),
    created_directories: folders.filter((folder) => !statOf(tree.absolute(folder))),
  };
  createFile(tree.absolute(manifestPath(token)), toJson(manifest));
  syncFoldersOf(tree, [...copies, manifestPath(token)]);
}

/** An editor takes no lock. */
function requireContent(expected: Tree, paths: readonly string[], when: string): void {
  for (const path of paths) {
    const [found, wanted] = [readRegularFile(expected.absolute(path)), expected.bytes(path)];
    if (found && wanted ? found.equals(wanted) : found === wanted) continue;
    throw new Refusal("conflict", `'${expected.label(path)}' changed ${when}`, {
      hint: "try again",
    });
  }
}

/** We hold the lock and found no marker, so one that is there now is ours. */
function undo(tree: Tree, token: string, error: unknown, spared: ReadonlySet<string>): Error {
  const failure = cannot(`write in '${tree.label("")}'`, error);
  if (!hasMarker(tree)) {
    discardStaging(tree, token);
    return failure;
  }
  const reason = failure instanceof Refusal ? failure.reason : failure.message;
  try {
    const { warnings } = rollBack(tree, spared);
    const status = warnings.length > 0 ? "rolled-back-with-cleanup-warning" : "rolled-back";
    return new Refusal(status, reason, { hint: failure.hint, details: warnings });
  } catch (second) {
    return new Refusal("recovery-required", reason, {
      hint: "put that right, then run 'git checkpoint conversation recover'",
      details: [tree.label(MARKER), errorText(second)],
    });
  }
}
