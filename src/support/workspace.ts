import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cannot } from "./errors.js";
import { sweepTemporaries, temporaryPath } from "./owner.js";

/** A temporary folder that only the user can read, made when it is first needed. */
export class Workspace {
  private folder: string | undefined;
  private count = 0;
  private readonly open: number[] = [];

  constructor(private readonly beside: string) {}

  /** A path that nothing is at yet. */
  newPath(): string {
    return join((this.folder ??= this.create()), String(++this.count));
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
    if (this.folder) fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 8 });
  }

  private create(): string {
    const folder = temporaryPath(this.beside);
    try {
      sweepTemporaries(this.beside);
      fs.mkdirSync(folder, { mode: 0o700 });
      return folder;
    } catch (error) {
      throw cannot(`write '${this.beside}'`, error);
    }
  }
}

export async function withWorkspace<T>(
  work: (workspace: Workspace) => Promise<T>,
  beside = join(tmpdir(), `import-${process.getuid?.() ?? 0}`),
): Promise<T> {
  const workspace = new Workspace(beside);
  try {
    return await work(workspace);
  } finally {
    workspace.remove();
  }
}
