import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { cannot, errorCode, UserError } from "./errors.js";
import { ownerIsDead, ownerTag, sweepTemporaries, temporaryPath } from "./owner.js";
import { renameOver } from "./rename.js";
import { backOff } from "./time.js";
import { uptimeMs } from "./uptime.js";

// A lock is a folder holding one file named after its owner. Renaming that file hands a dead
// owner's lock to exactly one of the processes that are waiting for it.
const HOLDER = "held-by-";

// For an owner that cannot be checked: one on another machine, or a reused process id.
export const ABANDONED_AFTER_MS = 30 * 60_000;

export interface LockOptions {
  /** How long to wait for a live owner. 30 seconds by default. */
  waitMs?: number;
  /** Files to put in the lock, by name, for other tools that share it. */
  files?: Record<string, string>;
  /** Called while another tool holds the lock. It may clear a lock that it judges abandoned. */
  onForeignLock?: () => void;
  /** How long after its last sign of life an owner loses the lock. */
  abandonedAfterMs?: number;
}

export type Release = () => void;

export class LockBusy extends UserError {
  constructor(readonly path: string) {
    super(`another process holds the lock '${path}'`, {
      hint: "try again when it has finished, or remove the lock if nothing is running",
    });
  }
}

/** Runs `work` while holding the lock at `path`. A dead process's lock costs no wait. */
export async function withLock<T>(
  path: string,
  work: () => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const deadline = uptimeMs() + (options.waitMs ?? 30_000);
  let unlock: Release | undefined;
  for (let attempt = 0; !(unlock = tryLock(path, options)); attempt++) {
    if (uptimeMs() >= deadline) throw new LockBusy(path);
    await backOff(attempt, 5, 100);
  }
  try {
    return await work();
  } finally {
    unlock();
  }
}

/** Takes the lock at `path` if that needs no wait. */
export function tryLock(path: string, options: LockOptions): Release | undefined {
  const mine = HOLDER + ownerTag();
  if (!claim(path, mine, options)) return undefined;
  // Long work must not look abandoned.
  const heartbeat = setInterval(() => touch(join(path, mine)), ABANDONED_AFTER_MS / 10).unref();
  return () => {
    clearInterval(heartbeat);
    release(path, mine);
  };
}

/** Gives a sign of life. */
export function touch(file: string): void {
  try {
    fs.utimesSync(file, new Date(), new Date());
  } catch {
    // Another process has taken the file, judging us gone.
  }
}

/** Leaves alone a lock that another process has taken over, as it may while we are suspended. */
function release(path: string, mine: string): void {
  touch(join(path, mine));
  try {
    // Of this rename and a waiter's, only one can succeed.
    renameOver(join(path, mine), join(path, HOLDER + ownerTag()));
  } catch (error) {
    if (errorCode(error) === "ENOENT") return;
    throw error;
  }
  const released = temporaryPath(path);
  renameOver(path, released);
  removeFlatFolder(released);
}

function claim(path: string, mine: string, options: LockOptions): boolean {
  const { files = {}, onForeignLock, abandonedAfterMs = ABANDONED_AFTER_MS } = options;
  try {
    const names = listFolder(path);
    if (names === null) return create(path, { ...files, [mine]: "" });
    const holder = names.find((name) => name.startsWith(HOLDER));
    if (holder === undefined) {
      onForeignLock?.();
      return !fs.existsSync(path) && create(path, { ...files, [mine]: "" });
    }
    if (!isAbandoned(path, holder, abandonedAfterMs)) return false;
    fs.renameSync(join(path, holder), join(path, mine));
    writeFiles(path, { ...files, [mine]: "taken over" });
    return true;
  } catch (error) {
    // Another process took or released the lock between two of our steps.
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" && (syscall !== "mkdir" || !fs.existsSync(dirname(path)))) return false;
    throw cannot(`take the lock '${path}'`, error);
  }
}

/** The folder is filled first and renamed into place, so a kill never leaves it without an owner. */
function create(path: string, files: Record<string, string>): boolean {
  const staged = temporaryPath(path);
  if (!fs.existsSync(dirname(staged))) fs.mkdirSync(dirname(staged), { recursive: true });
  fs.mkdirSync(staged);
  try {
    sweepTemporaries(path);
    writeFiles(staged, files);
    fs.renameSync(staged, path);
    return true;
  } catch (error) {
    removeFlatFolder(staged);
    const taken = ["ENOTEMPTY", "EEXIST", ...(process.platform === "win32" ? ["EPERM"] : [])];
    if (taken.includes(errorCode(error) ?? "") && fs.existsSync(dirname(path))) return false;
    throw error;
  }
}

function isAbandoned(path: string, holder: string, afterMs: number): boolean {
  if (ownerIsDead(holder.slice(HOLDER.length))) return true;
  const stat = fs.statSync(join(path, holder), { throwIfNoEntry: false });
  return stat !== undefined && Date.now() - stat.mtimeMs > afterMs;
}

function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    fs.writeFileSync(join(folder, name), text, { mode: 0o600 });
  }
}

function listFolder(path: string): string[] | null {
  try {
    return fs.readdirSync(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return null;
    throw error;
  }
}

/** Cheaper than a recursive remove, which loads more of Node. */
function removeFlatFolder(path: string): void {
  const names = listFolder(path);
  for (const name of names ?? []) fs.unlinkSync(join(path, name));
  if (names) fs.rmdirSync(path);
}
