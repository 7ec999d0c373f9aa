import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { fromRoot, isInside } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { cannot } from "../../support/errors.js";
import { addToReceipt, noteFolders, type Receipt, type Scope } from "./receipt.js";

export interface SetupChange {
  action: "created" | "updated" | "removed" | "moved";
  /** From the top of the work tree where it is inside it, else absolute. */
  path: string;
  what: string;
  /** Each rule or server that was added to a settings file. */
  details?: string[];
}

/** Something that only the user may do. */
export interface SetupTask {
  message: string;
  /** The exact line that the message speaks of. */
  line?: string;
  /** True for advice, where nothing is wrong. */
  harmless?: boolean;
}

/** A string is Latin-1, so that the user's bytes survive. Null is a file that is not there. */
type Content = Buffer | string | null;

interface WriteOptions {
  /** For a new file. */
  mode?: number;
  /** The file that changes, when the path that is reported is a link to it. */
  target?: string;
  details?: string[];
}

const toBytes = (content: Content): Buffer | null =>
  typeof content === "string" ? Buffer.from(content, "latin1") : content;

/** Changes are listed before any is made, so that a dry run and `doctor` see the same ones. */
export class Plan {
  readonly changes: SetupChange[] = [];
  readonly tasks: SetupTask[] = [];
  /** What `uninstall` will need. */
  readonly notes: Partial<Receipt>[] = [];
  private readonly steps: { change: SetupChange; run: () => unknown }[] = [];

  constructor(
    readonly repo: Repository,
    private readonly scope: Scope = "repository",
  ) {}

  shown(path: string): string {
    return isInside(this.repo.root, path) ? fromRoot(this.repo, path) : path;
  }

  add(
    action: SetupChange["action"],
    path: string,
    what: string,
    run: () => unknown,
    details: string[] = [],
  ): void {
    const change = { action, path: this.shown(path), what, ...(details.length > 0 && { details }) };
    this.changes.push(change);
    this.steps.push({ change, run });
  }

  /** Creates, updates or removes a file. One that is no longer as `before` is not overwritten. */
  write(
    path: string,
    before: Content,
    after: Content,
    what: string,
    { mode, target = path, details }: WriteOptions = {},
  ): void {
    const [expected, bytes] = [toBytes(before), toBytes(after)];
    if (expected && bytes ? expected.equals(bytes) : expected === bytes) return;
    if (!bytes) return this.add("removed", path, what, () => rmSync(target));
    const run = (): void =>
      writeFileAtomic(target, bytes, { expected, mode: expected ? undefined : mode });
    this.add(expected ? "updated" : "created", path, what, run, details);
  }

  /** The receipt is written before the change, so that a kill leaves nothing unaccounted for. */
  async apply(): Promise<void> {
    const { repo, scope } = this;
    for (const found of this.notes) await addToReceipt(repo, scope, found);
    for (const { change, run } of this.steps) {
      const { action, path } = change;
      try {
        if (action === "created") await noteFolders(repo, scope, resolve(repo.root, path));
        await run();
      } catch (error) {
        throw cannot(`change '${path}'`, error);
      }
    }
  }
}
