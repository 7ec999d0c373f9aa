import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { renameIfUnchanged, requireUnchanged } from "../../support/files.js";

/** Creates a file that must not exist, and syncs it. The caller syncs its folder. */
export function createFile(path: string, content: Buffer | string, mode = 0o600): void {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  fs.writeFileSync(path, content, { flag: "wx", mode, flush: true });
}

/**
 * Puts a whole file in place by way of the staging folder, so a kill leaves no scrap beside it.
 * Null removes it. It must still hold `expected`.
 */
export function install(
  staging: string,
  path: string,
  content: Buffer | string | null,
  expected: Buffer | null,
  mode = 0o644,
): void {
  if (content === null) {
    requireUnchanged(path, expected);
    return fs.rmSync(path, { force: true });
  }
  const next = join(staging, "next");
  fs.rmSync(next, { force: true });
  createFile(next, content, mode);
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  renameIfUnchanged(next, path, expected);
}

/** An empty folder that will not go does no harm, so this never fails. */
export function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch {
    // It is gone, or in use.
  }
}
