import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cannot } from "./errors.js";
import { temporaryPath, trySweepTemporaries } from "./owner.js";

// It is outside git's folder, which may be read-only.
const scratchStem = (): string => join(tmpdir(), `scratch-${process.getuid?.() ?? 0}`);

/** A temporary folder that only the user can read, made when it is first needed. */
export class Workspace {
  private made: string | undefined;
  private count = 0;
  private readonly open: number[] = [];

  constructor(private readonly beside: string) {}

  get folder(): string {
    return (this.made ??= this.create());
  }

  /** A path that nothing is at yet. */
  newPath(): string {
    return join(this.folder, String(++this.count));
  }

  /** An empty file that stays open until the workspace is removed. */
  newFile(): number {
    const file = fs.openSync(this.newPath(), "wx+");
    this.open.push(file);
    return file;
  }

  remove(): void {
    for (const file of this.open.splice(0)) fs.closeSync(file);
    // On Windows, a git that read from here keeps its packs open for a moment.
    if (this.made) fs.rmSync(this.made, { recursive: true, force: true, maxRetries: 8 });
  }

  private create(): string {
    const folder = temporaryPath(this.beside);
    try {
      fs.mkdirSync(folder, { mode: 0o700 });
      return folder;
    } catch (error) {
      throw cannot(`write '${this.beside}'`, error);
    }
  }
}

/**
 * Removes the folders that killed commands left, which may hold the content of entries and files.
 * It lists the whole temporary folder, so it is not for hot paths.
 */
export const sweepScratchFolders = (): void => trySweepTemporaries(scratchStem());

export function withWorkspace<T>(
  work: (workspace: Workspace) => Promise<T>,
  beside = scratchStem(),
): Promise<T> {
  trySweepTemporaries(beside);
  return lend(new Workspace(beside), work);
}

/** Lends just the folder, and does not sweep, so it suits a hot path. */
export function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  return lend(new Workspace(scratchStem()), ({ folder }) => work(folder));
}

async function lend<T>(workspace: Workspace, work: (lent: Workspace) => Promise<T>): Promise<T> {
  try {
    return await work(workspace);
  } finally {
    workspace.remove();
  }
}
