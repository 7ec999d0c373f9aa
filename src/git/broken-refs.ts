import * as fs from "node:fs";
import { join } from "node:path";
import { cannot, errorCode } from "../support/errors.js";
import { tryReadText } from "../support/files.js";
import { renameOver } from "../support/rename.js";
import { shareWithGroup } from "./permissions.js";
import type { Repository } from "./repository.js";

// A power cut can leave a ref's file empty. Git then refuses to read, move or delete that ref, so
// this is the one place where we write a ref ourselves.

function objectIdPattern({ layout }: Repository): string {
  return `(?!0+\\b)[0-9a-fA-F]{${layout.objectFormat === "sha1" ? 40 : 64}}`;
}

/** Whether a ref has a file of its own that names nothing. */
export function isBrokenRef(repo: Repository, ref: string): boolean {
  const text = tryReadText(join(repo.layout.commonDir, ref), "latin1");
  return text !== undefined && !new RegExp(`^(ref:|${objectIdPattern(repo)}(\\s|$))`).test(text);
}

function lastInReflog(repo: Repository, ref: string): string | undefined {
  const reflog = tryReadText(join(repo.layout.commonDir, "logs", ref), "latin1") ?? "";
  return [...reflog.matchAll(new RegExp(`^\\w+ (${objectIdPattern(repo)}) `, "gm"))].at(-1)?.[1];
}

/**
 * Gives a broken ref of ours the last value in its reflog, else `fallback`, else removes its file.
 * Returns false when it is not broken, or when another process holds git's lock on it.
 */
export function mendBrokenRef(repo: Repository, ref: string, fallback?: string): boolean {
  if (!isBrokenRef(repo, ref)) return false;
  const path = join(repo.layout.commonDir, ref);
  const lock = `${path}.lock`;
  let descriptor: number;
  try {
    descriptor = fs.openSync(lock, "wx");
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw cannot(`repair '${path}'`, error);
  }
  let held = true;
  try {
    const value = lastInReflog(repo, ref) ?? fallback;
    try {
      if (value) fs.writeFileSync(descriptor, `${value}\n`);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    // Another process may have mended and moved it before we took the lock.
    if (!isBrokenRef(repo, ref)) return false;
    if (value) {
      shareWithGroup(repo, lock);
      renameOver(lock, path);
      held = false;
    } else {
      fs.unlinkSync(path);
    }
    return true;
  } catch (error) {
    throw cannot(`repair '${path}'`, error);
  } finally {
    if (held) fs.rmSync(lock, { force: true });
  }
}
