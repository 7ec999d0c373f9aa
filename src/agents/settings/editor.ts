import * as fs from "node:fs";
import { dirname, join, posix, sep } from "node:path";
import type { Repository } from "../../git/repository.js";
import { cannot, UserError } from "../../support/errors.js";
import { followLinks, writeFileAtomic } from "../../support/files.js";
import { readSettingsBytes } from "./file.js";
import { BadSettings } from "./jsonc.js";
import { readReceipt, scrubReceipts, writeReceipt, type Receipt } from "./receipt.js";

export interface AgentSetup {
  /** Paths are from the top of the work tree. */
  changes: { path: string; action: "created" | "updated" | "removed"; what: string }[];
  /** What the user must still do. */
  todo: string[];
  /** Files that were left alone, and why. */
  problems: { message: string; hint: string }[];
  /** Files that should stay out of commits. */
  personalFiles: string[];
}

/** Changes agents' files, or in a dry run only lists the changes. */
export class Editor {
  readonly result: AgentSetup = { changes: [], todo: [], problems: [], personalFiles: [] };
  readonly receipt: Receipt;
  private readonly lastRead = new Map<string, Buffer | null>();

  constructor(
    private readonly repo: Repository,
    private readonly dryRun: boolean,
  ) {
    if (!dryRun) scrubReceipts(repo);
    this.receipt = readReceipt(repo);
  }

  read(path: string): Buffer | null {
    const bytes = readSettingsBytes(join(this.repo.root, path), path);
    this.lastRead.set(path, bytes);
    return bytes;
  }

  /** Trouble with one file is reported, and the others still get their turn. */
  async attempt(path: string, work: () => Promise<void> | void): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      const { message, hint = "correct it and try again" } =
        error instanceof BadSettings
          ? new UserError(`'${path}' ${error.message}, so it was left alone`)
          : cannot(`update '${path}'`, error);
      this.result.problems.push({ message, hint });
      return false;
    }
  }

  /** The receipt goes first, so that a kill between the two leaves nothing unaccounted for. */
  async write(path: string, bytes: Buffer, what: string): Promise<void> {
    const target = await this.resolve(path);
    const action = fs.existsSync(target) ? "updated" : "created";
    if (!this.dryRun) {
      for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
        if (!fs.existsSync(join(this.repo.root, folder))) this.receipt.folders.push(folder);
      }
      await writeReceipt(this.repo, this.receipt);
      writeFileAtomic(target, bytes, { expected: this.lastRead.get(path) });
    }
    this.result.changes.push({ path, action, what });
  }

  async remove(path: string, what: string): Promise<void> {
    const target = await this.resolve(path);
    if (!this.dryRun) fs.unlinkSync(target);
    this.result.changes.push({ path, action: "removed", what });
  }

  /** Deepest first, and only those that are empty. */
  removeFolders(folders: readonly string[]): void {
    for (const folder of this.dryRun ? [] : folders.toSorted((a, b) => b.length - a.length)) {
      try {
        fs.rmdirSync(join(this.repo.root, folder));
      } catch {
        // It is gone already, or holds something of the user's.
      }
    }
  }

  /** Follows the user's own links. One that came with a clone must not lead a write outside. */
  private async resolve(path: string): Promise<string> {
    const { root, layout } = this.repo;
    const target = followLinks(join(root, path));
    let existing = dirname(target);
    while (!fs.existsSync(existing)) existing = dirname(existing);
    const real = fs.realpathSync.native(existing) + sep;
    const isInside = real.startsWith(root + sep) && !real.startsWith(join(root, ".git") + sep);
    if (isInside || !layout.workTree) return target;
    const tracked = await this.repo.git(["ls-files", "--stage", "--", path.split("/")[0] ?? path]);
    if (!/^120000 /m.test(tracked)) return target;
    throw new UserError(`'${path}' is behind a committed link that leads out of the work tree`, {
      hint: "replace the link, or edit its target by hand",
    });
  }
}
