import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { cannot, errorCode, UserError } from "./errors.js";
import { sweepTemporaries, temporaryPath } from "./owner.js";
import { formatBytes } from "./text.js";

/** The bytes of a file, or null when there is none. */
export function readIfExists(path: fs.PathLike): Buffer | null {
  try {
    return fs.readFileSync(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return null;
    throw cannot(`read '${String(path)}'`, error);
  }
}

/** Reads a file, a pipe or an open descriptor, and refuses as soon as it passes `limit` bytes. */
export function readLimited(source: string | number, limit: number, label: string): Buffer {
  const tooLarge = (): UserError =>
    new UserError(`${label} is larger than the limit of ${formatBytes(limit)}`, {
      hint: "split it, or keep it elsewhere and save its path",
    });
  let file: number | undefined;
  try {
    file = typeof source === "number" ? source : fs.openSync(source, "r");
    const { size } = fs.fstatSync(file);
    if (size > limit) throw tooLarge();
    const chunks: Buffer[] = [];
    for (let total = 0; ;) {
      const chunk = Buffer.allocUnsafe(Math.max(size - total, 65_536));
      const count = whenReady(() => fs.readSync(file as number, chunk));
      if (count === 0) return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      if ((total += count) > limit) throw tooLarge();
      chunks.push(chunk.subarray(0, count));
    }
  } catch (error) {
    throw cannot(`read ${label}`, error);
  } finally {
    if (file !== undefined && file !== source) fs.closeSync(file);
  }
}

/** Repeats a read or write on a descriptor that another process left non-blocking. */
export function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) === "EOF") return 0;
      if (errorCode(error) !== "EAGAIN") throw error;
      pause(1);
    }
  }
}

function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

export interface WriteOptions {
  /** The exact mode. By default an existing file keeps its own. */
  mode?: number;
  /** False skips the sync to disk, for a cache. */
  durable?: boolean;
  /** For a user's file: the bytes that the new ones were made from, or null if there was no file. */
  expected?: Buffer | null;
}

/**
 * Replaces a file so that a reader, or a kill, finds the old bytes or the new and nothing between.
 * A symlink at `path` is replaced; call `followLinks` first to write to its target.
 */
export function writeFileAtomic(
  path: string,
  bytes: Uint8Array | string,
  { mode, durable = true, expected }: WriteOptions = {},
): void {
  const temporary = temporaryPath(path);
  try {
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    const existing = found?.isFile() ? found : undefined;
    // A rename would get round the file's own permissions.
    if (existing) fs.accessSync(path, fs.constants.W_OK);
    if (!found) fs.mkdirSync(dirname(path), { recursive: true });
    sweepTemporaries(path);
    const exactMode = mode ?? (existing && existing.mode & 0o7777);
    const file = fs.openSync(temporary, "wx", exactMode);
    try {
      if (existing && process.getuid?.() === 0) fs.fchownSync(file, existing.uid, existing.gid);
      if (exactMode !== undefined) fs.fchmodSync(file, exactMode);
      fs.writeFileSync(file, bytes);
      if (durable) fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    if (expected === undefined) renameOver(temporary, path);
    else renameIfUnchanged(temporary, path, expected);
    if (durable) syncFolder(dirname(path));
  } catch (error) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
    throw cannot(`write '${path}'`, error);
  }
}

/** Writes to an open file, syncs it and closes it. Several calls wait for the disk together. */
export async function writeSynced(file: number, bytes: Uint8Array): Promise<void> {
  try {
    fs.writeFileSync(file, bytes);
    await new Promise<void>((synced, failed) =>
      fs.fsync(file, (error) => (error ? failed(error) : synced())),
    );
  } finally {
    fs.closeSync(file);
  }
}

/** Someone saved a file after we read it. It is as they left it. */
export class ChangedMeanwhile extends UserError {
  constructor(path: fs.PathLike) {
    super(`'${String(path)}' changed while it was being updated, so it was left alone`, {
      hint: "try again",
    });
  }
}

/** Throws unless a file that was read still has the bytes that were expected. */
export function requireUnchanged(
  path: fs.PathLike,
  expected: Buffer | null,
  found = readIfExists(path),
): void {
  if (!(found && expected ? found.equals(expected) : found === expected)) {
    throw new ChangedMeanwhile(path);
  }
}

/**
 * Puts a finished file in place of a user's, which an editor may save at any time and under no
 * lock. So the comparison comes after all that is slow, and a second name for the old file catches
 * a write to it between the comparison and the rename.
 */
export function renameIfUnchanged(
  from: string | Buffer,
  to: string | Buffer,
  expected: Buffer | null,
  read = (): Buffer | null => readIfExists(to),
): void {
  const old = withSuffix(from, "-old");
  const isLinked = tryToLink(to, old);
  try {
    renameOver(from, to, () => requireUnchanged(to, expected, read()));
    if (!isLinked || expected?.equals(fs.readFileSync(old))) return;
    const kept = withSuffix(to, `.edited-${Date.now().toString(36)}`);
    renameOver(old, kept);
    throw new UserError(`'${String(to)}' was saved in the instant that it was replaced`, {
      hint: `that version is now '${String(kept)}'; carry its changes over, then delete it`,
    });
  } finally {
    fs.rmSync(old, { force: true });
  }
}

const withSuffix = (path: string | Buffer, suffix: string): Buffer =>
  Buffer.concat([Buffer.from(path), Buffer.from(suffix)]);

/** False where there is no regular file, or the file system has no hard links. */
function tryToLink(path: fs.PathLike, link: fs.PathLike): boolean {
  try {
    if (!fs.lstatSync(path).isFile()) return false;
    fs.linkSync(path, link);
    return true;
  } catch {
    return false;
  }
}

/**
 * Windows refuses a rename for as long as an editor or a virus scanner has the target open. `check`
 * runs before each attempt.
 */
export function renameOver(from: fs.PathLike, to: fs.PathLike, check?: () => void): void {
  for (let attempt = 0; ; attempt++) {
    check?.();
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      const busy = ["EPERM", "EACCES", "EBUSY"].includes(errorCode(error) ?? "");
      if (process.platform !== "win32" || !busy || attempt === 20) throw error;
      pause(50);
    }
  }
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

/** The path that a chain of symlinks ends at, whether or not anything is there. */
export function followLinks(path: string): string {
  let current = path;
  for (let hops = 0; hops < 40; hops++) {
    if (!fs.existsSync(dirname(current))) return current;
    if (!fs.lstatSync(current, { throwIfNoEntry: false })?.isSymbolicLink()) return current;
    current = resolve(fs.realpathSync(dirname(current)), fs.readlinkSync(current));
  }
  throw new UserError(`'${path}' is a loop of symbolic links`, { hint: "remove the link" });
}
