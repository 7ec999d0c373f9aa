import { statSync, type Stats } from "node:fs";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { SUBMODULE_MODE } from "../../git/listings.js";
import type { RuleFiles } from "../../git/past-rules.js";
import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import { storePath } from "../../stores/paths.js";
import type { DiskVersion, SavedFile } from "../../worktree/rescue/manifest.js";
import { markOfUnread } from "../../worktree/rescue/marks.js";
import { BEFORE_RESTORE, type Rescued } from "../../worktree/rescue/rescued.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { MODE, nameOf, parentOf, pathOf, WorkTree } from "../../worktree/rescue/work-tree.js";

/** What a checkpoint says of one path. */
export type Past =
  /** It was uncommitted. A null version had been deleted. */
  | { was: "kept"; version: DiskVersion | null }
  | { was: "committed"; version: Version }
  /** It was absent, or else ignored. */
  | { was: "unlisted" }
  /** It was uncommitted, or may have been, and the checkpoint has no copy. */
  | { was: "unkept"; mark?: string }
  /** It was a submodule or a nested repository, or inside one. */
  | { was: "repository" };

/** The work tree at a checkpoint: its commit, with the files that it kept laid over it. */
export class SavedTree {
  readonly entry: Entry;
  readonly kept: Map<string, SavedFile>;
  /** An undo checkpoint speaks only of the paths that it kept. */
  readonly isPartial: boolean;
  /** By path, since an entry spells a name that is not UTF-8 in a lossy way. A folder ends in `/`. */
  private readonly unkept = new Map<string, Past>();
  /** Whether it names every tracked, and every untracked, change that it did not keep. */
  private readonly isComplete: { tracked: boolean; untracked: boolean };
  private readonly savedAt: number;

  constructor(
    private readonly repo: Repository,
    { entry, files }: Rescued,
    readonly committed: ReadonlyMap<string, Version>,
  ) {
    this.entry = entry;
    this.kept = new Map(files.map((file) => [file.name, file]));
    this.isPartial = entry.automatic === BEFORE_RESTORE;
    const { changes = [], changesOmitted } = entry.git ?? {};
    const { skipped = [], skippedFiles = 0, marks = [] } = entry.rescue ?? {};
    for (const { path } of skipped) this.unkept.set(path, { was: "unkept" });
    for (const [at, { path, from, files: folded }] of changes.entries()) {
      if (from !== undefined) this.unkept.set(from, { was: "unkept" });
      const isNested = path.endsWith("/") && !folded;
      this.unkept.set(path, isNested ? { was: "repository" } : { was: "unkept", mark: marks[at] });
    }
    const named = skipped.reduce((total, { files = 1 }) => total + files, 0);
    const untracked = !changesOmitted || named === skippedFiles;
    // Tracked files are listed first.
    this.isComplete = { untracked, tracked: untracked || changes.at(-1)?.status === "??" };
    // File times mean nothing if the clock that dated the entry was ahead of the file system's.
    const appendedAt =
      statSync(storePath(repo, "lastTip"), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    this.savedAt = createdTime(entry) <= appendedAt ? createdTime(entry) : -Infinity;
  }

  /** The names that may differ from its commit. */
  uncommittedNames(): string[] {
    const paths = this.isPartial ? [] : [...this.unkept.keys()];
    const exact = paths.filter((path) => !path.endsWith("/") && !path.includes("\ufffd"));
    return [...this.kept.keys(), ...exact.map((path) => nameOf(path))];
  }

  at(name: string): Past {
    const [file, version] = [this.kept.get(name), this.committed.get(name)];
    if (version?.mode === SUBMODULE_MODE) return { was: "repository" };
    if (file) return { was: "kept", version: file.work };
    const listed = this.unkept.get(pathOf(name));
    if (listed) return listed;
    if (version) return this.isComplete.tracked ? { was: "committed", version } : { was: "unkept" };
    for (let folder = name; folder !== ""; folder = parentOf(folder)) {
      if (this.committed.get(folder)?.mode === SUBMODULE_MODE) return { was: "repository" };
      const whole = this.unkept.get(`${pathOf(folder)}/`);
      if (whole) return whole;
    }
    return { was: this.isComplete.untracked ? "unlisted" : "unkept" };
  }

  /** Whether a file has certainly stood untouched since before the checkpoint. */
  isOlder({ ctimeMs }: Stats): boolean {
    return ctimeMs < this.savedAt;
  }

  /**
   * Whether a file was there before the checkpoint, perhaps under another name. An unpacked or copied
   * file may have an old modification time, but a new birth time, except on macOS, which backdates both.
   */
  existed(stat: Stats): boolean {
    const { birthtimeMs, mtimeMs, nlink } = stat;
    const knowsBirth = birthtimeMs > 0 && nlink === 1 && process.platform !== "darwin";
    return this.isOlder(stat) || (knowsBirth && Math.max(birthtimeMs, mtimeMs) < this.savedAt);
  }

  /** Whether a file that it did not keep seems to be as it was. An entry's time is cut to the second. */
  seemsUntouched(stat: Stats, mark: string | undefined): boolean {
    return mark ? mark === markOfUnread(stat) : stat.ctimeMs < this.savedAt + 1000;
  }

  /** The `.gitignore` or `.gitattributes` files above some names, as they were. Empty if absent. */
  async rulesAbove(names: readonly string[], fileName: string): Promise<RuleFiles> {
    const folders = new Set([""]);
    for (const name of names) {
      for (let up = parentOf(name); !folders.has(up); up = parentOf(up)) folders.add(up);
    }
    const [store, tree] = [new RescueStore(this.repo), new WorkTree(this.repo)];
    const rules = new Map<string, Buffer>();
    for (const folder of folders) {
      const name = folder ? `${folder}/${fileName}` : fileName;
      const past = this.at(name);
      const stat = tree.stat(name);
      const version = "version" in past ? past.version : undefined;
      // One that ignores itself is in no checkpoint, and the one on disk is the best guess.
      const isOnDisk =
        stat?.isFile() && (past.was === "unkept" || (!version && this.isOlder(stat)));
      const saved =
        version && version.mode !== MODE.link ? await store.readBlob(version.oid) : undefined;
      const content =
        saved ?? (stat?.isFile() && (isOnDisk || saved === null) ? tree.bytesOf(name, stat) : null);
      if (content || stat?.isFile()) rules.set(name, content ?? Buffer.alloc(0));
    }
    return rules;
  }
}
