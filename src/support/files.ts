import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { cannot, errorCode, UserError } from "./errors.js";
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

/** The text of a file, or undefined when it cannot be read for any reason. */
export function tryReadText(path: string, encoding: BufferEncoding = "utf8"): string | undefined {
  try {
    return fs.readFileSync(path, encoding);
  } catch {
    return undefined;
  }
}

const start = Buffer.allocUnsafe(1024);

/** A regular file's first kibibyte, a character for each byte. Empty when it cannot be read. */
export function readStart(path: string): string {
  let file: number | undefined;
  try {
    file = fs.openSync(path, "r");
    return start.toString("latin1", 0, fs.readSync(file, start, 0, start.length, 0));
  } catch {
    return "";
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** Removes a file if it can. */
export function tryUnlink(path: fs.PathLike): void {
  try {
    fs.unlinkSync(path);
  } catch {
    // It is gone already, or its folder is read-only.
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
      // A caller may keep thousands of small files, so each gets no more room than it needs. One
      // byte then shows whether it has grown.
      const room = size === 0 || total > size ? 65_536 : Math.max(size - total, 1);
      const chunk = Buffer.allocUnsafe(room);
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

export function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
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
