import * as fs from "node:fs";
import { errorCode, UserError } from "./errors.js";
import { pause, readIfExists } from "./files.js";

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
