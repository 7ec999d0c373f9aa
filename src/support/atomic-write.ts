import * as fs from "node:fs";
import { dirname } from "node:path";
import { cannot, errorCode } from "./errors.js";
import { tryUnlink } from "./files.js";
import { sweepTemporaries, temporaryPath } from "./owner.js";
import { renameIfUnchanged, renameOver } from "./rename.js";

// Every file that we replace is written under a temporary name and then renamed, so that a reader,
// or a kill, finds the old bytes or the new and nothing between.

/** A path is a Buffer when its name may not be UTF-8. */
type Path = string | Buffer;
type Content = Uint8Array | string;

export interface WriteOptions {
  /** The exact mode. By default `writeFileAtomic` keeps that of an existing file. */
  mode?: number;
  /** False skips the sync to disk, for a cache. */
  durable?: boolean;
  /** For a user's file: the bytes that the new ones were made from, or null if there was no file. */
  expected?: Buffer | null;
}

export interface ReplaceOptions<Temporary extends Path = Path> extends WriteOptions {
  /** Where the bytes are written first. Nothing may be there yet. */
  temporary: Temporary;
  /** The mode before the umask is applied, for when `mode` is not given. */
  createMode?: number;
  owner?: { uid: number; gid: number };
  /** Makes a symbolic link whose target is the content. */
  symlink?: boolean;
  /** Makes the temporary's folder. It is called again if another process removes the folder. */
  makeFolder?: () => void;
  /** Runs when the temporary is complete, just before the rename. */
  beforeRename?: (temporary: Temporary) => void;
  /** Reads what `expected` is compared with, when that is not simply the file's bytes. */
  read?: () => Buffer | null;
}

/**
 * Replaces a file, with the usual choices: it keeps the file's mode and owner, makes and syncs its
 * folder, and words a failure for the user. A symlink at `path` is replaced; call `followLinks`
 * first to write to its target.
 */
export function writeFileAtomic(path: string, content: Content, options: WriteOptions = {}): void {
  try {
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    const existing = found?.isFile() ? found : undefined;
    // A rename would get round the file's own permissions.
    if (existing) fs.accessSync(path, fs.constants.W_OK);
    if (!found) fs.mkdirSync(dirname(path), { recursive: true });
    sweepTemporaries(path);
    replaceFile(path, content, {
      ...options,
      temporary: temporaryPath(path),
      mode: options.mode ?? (existing && existing.mode & 0o7777),
      owner: process.getuid?.() === 0 ? existing : undefined,
    });
    if (options.durable !== false) syncFolder(dirname(path));
  } catch (error) {
    throw cannot(`write '${path}'`, error);
  }
}

/** Replaces a file and does no more. It throws the system's own errors, and syncs no folder. */
export function replaceFile<Temporary extends Path>(
  path: Path,
  content: Content,
  options: ReplaceOptions<Temporary>,
): void {
  try {
    if (options.symlink) fs.symlinkSync(Buffer.from(content), options.temporary);
    else {
      const file = createTemporary(options);
      try {
        fill(file, content, options);
        if (options.durable !== false) fs.fsyncSync(file);
      } finally {
        fs.closeSync(file);
      }
    }
    moveIntoPlace(path, options);
  } catch (error) {
    // The temporary may never have been made, and the first error is the one to report.
    tryUnlink(options.temporary);
    throw error;
  }
}

/** Like `replaceFile`, but several calls wait for the disk together. */
export async function replaceFileAsync<Temporary extends Path>(
  path: Path,
  content: Content,
  options: Omit<ReplaceOptions<Temporary>, "symlink" | "durable">,
): Promise<void> {
  try {
    const file = createTemporary(options);
    try {
      fill(file, content, options);
      await new Promise<void>((synced, failed) =>
        fs.fsync(file, (error) => (error ? failed(error) : synced())),
      );
    } finally {
      fs.closeSync(file);
    }
    moveIntoPlace(path, options);
  } catch (error) {
    tryUnlink(options.temporary);
    throw error;
  }
}

const MAX_FOLDER_ATTEMPTS = 5;

function createTemporary(options: Omit<ReplaceOptions, "beforeRename">): number {
  const { temporary, mode, createMode, makeFolder } = options;
  for (let attempt = 0; ; attempt++) {
    try {
      if (attempt > 0) makeFolder?.();
      return fs.openSync(temporary, "wx", mode ?? createMode);
    } catch (error) {
      const canRetry = makeFolder && errorCode(error) === "ENOENT";
      if (!canRetry || attempt > MAX_FOLDER_ATTEMPTS) throw error;
    }
  }
}

function fill(
  file: number,
  content: Content,
  options: Pick<ReplaceOptions, "mode" | "owner">,
): void {
  if (options.owner) fs.fchownSync(file, options.owner.uid, options.owner.gid);
  if (options.mode !== undefined) fs.fchmodSync(file, options.mode);
  fs.writeFileSync(file, content);
}

function moveIntoPlace<Temporary extends Path>(
  path: Path,
  { temporary, beforeRename, expected, read }: ReplaceOptions<Temporary>,
): void {
  beforeRename?.(temporary);
  if (expected === undefined) renameOver(temporary, path);
  else renameIfUnchanged(temporary, path, expected, read);
}

/** Makes the names in a folder durable. Windows and some network file systems cannot. */
export function syncFolder(path: string): void {
  if (process.platform === "win32") return;
  const folder = fs.openSync(path, "r");
  try {
    fs.fsyncSync(folder);
  } catch (error) {
    if (!["EINVAL", "ENOTSUP"].includes(errorCode(error) ?? "")) throw error;
  } finally {
    fs.closeSync(folder);
  }
}
