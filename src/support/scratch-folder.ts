import { mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sweepTemporaries, temporaryPath } from "./owner.js";

/** A purge sweeps what killed commands left beside this path. */
export const scratchStem = (): string => join(tmpdir(), `scratch-${process.getuid?.() ?? 0}`);

/** Lends a folder that only the user can enter. It is outside git's, which may be read-only. */
export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = temporaryPath(scratchStem());
  mkdirSync(folder, { mode: 0o700 });
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Removes the folders that killed commands left, which may hold the content of files. It lists the
 * whole temporary folder, so it is not for hot paths.
 */
export function sweepScratchFolders(): void {
  try {
    sweepTemporaries(scratchStem());
  } catch {
    // The temporary folder is everyone's, so what fails there must not stop the command.
  }
}
