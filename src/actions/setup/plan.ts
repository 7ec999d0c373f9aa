import { rmSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import type { Repository } from "../../git/repository.js";
import { cannot } from "../../support/errors.js";
import { writeFileAtomic } from "../../support/files.js";

export interface SetupChange {
  action: "created" | "updated" | "removed" | "moved";
  /** From the top of the work tree where it is inside it, else absolute. */
  path: string;
  what: string;
}

/** Something that only the user may do. */
export interface SetupTask {
  message: string;
  /** The exact line that the message speaks of. */
  line?: string;
  /** True for advice, where nothing is wrong. */
  harmless?: boolean;
}

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}

/** Changes are listed before any is made, so that a dry run and `doctor` see the same ones. */
export class Plan {
  readonly changes: SetupChange[] = [];
  readonly tasks: SetupTask[] = [];
  private readonly steps: (() => unknown)[] = [];

  constructor(readonly repo: Repository) {}

  shown(path: string): string {
    const { root } = this.repo;
    return isInside(root, path) ? relative(root, path).split(sep).join("/") : path;
  }

  add(action: SetupChange["action"], path: string, what: string, step: () => unknown): void {
    this.changes.push({ action, path: this.shown(path), what });
    this.steps.push(step);
  }

  /** Contents are Latin-1, so that the user's bytes survive. Null is a file that is not there. */
  write(
    path: string,
    before: string | null,
    after: string | null,
    what: string,
    mode?: number,
  ): void {
    if (after === before) return;
    if (after === null) return this.add("removed", path, what, () => rmSync(path));
    const how =
      before === null ? { expected: null, mode } : { expected: Buffer.from(before, "latin1") };
    this.add(before === null ? "created" : "updated", path, what, () =>
      writeFileAtomic(path, Buffer.from(after, "latin1"), how),
    );
  }

  async apply(): Promise<void> {
    for (const [at, step] of this.steps.entries()) {
      try {
        await step();
      } catch (error) {
        throw cannot(`change '${this.changes[at]?.path}'`, error);
      }
    }
  }
}
