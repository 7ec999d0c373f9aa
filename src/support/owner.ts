import { readdirSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { errorCode } from "./errors.js";

const machine = (): string => crc32(hostname()).toString(36);

/** A unique word for a file name that says which process, on which machine, made the file. */
export function ownerTag(): string {
  return `${machine()}-${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
}

/** True only when the process in the tag is known to be gone. */
export function ownerIsDead(tag: string): boolean {
  const [host, pid = ""] = tag.split("-");
  if (host !== machine() || !/^[1-9]\d*$/.test(pid)) return false;
  try {
    process.kill(Number(pid), 0);
    // A container without an init process keeps its dead children for ever.
    return (
      process.platform === "linux" && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "latin1"))
    );
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}

const temporaryPrefix = (path: string): string => `.${basename(path)}.checkpoint-tmp-`;

/** A name beside `path` for something that will be renamed to it. */
export function temporaryPath(path: string): string {
  return join(dirname(path), temporaryPrefix(path) + ownerTag());
}

/** The name that a temporary was to be renamed to. Any other name comes back as it is. */
export function finalName(name: string): string {
  return /^\.(.+)\.checkpoint-tmp-/.exec(name)?.[1] ?? name;
}

/** Removes the temporaries for `path` that killed processes left. */
export function sweepTemporaries(path: string): void {
  const prefix = temporaryPrefix(path);
  for (const name of readdirSync(dirname(path))) {
    if (name.startsWith(prefix) && ownerIsDead(name.slice(prefix.length))) {
      rmSync(join(dirname(path), name), { recursive: true, force: true });
    }
  }
}

/** The same where the folder may be absent, read-only or everyone's, which must not stop a command. */
export function trySweepTemporaries(path: string): void {
  try {
    sweepTemporaries(path);
  } catch {
    // They stay for a later sweep.
  }
}
