import { readdirSync } from "node:fs";
import type { Repository } from "../../git/repository.js";
import { cannot } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { dirtyFiles, type DirtyFile } from "../../worktree/rescue/dirty.js";
import { rescueSettings, type RescueSettings } from "../../worktree/rescue/settings.js";
import type { Present } from "../../worktree/present.js";
import {
  isFileOrLink,
  parentOf,
  pathOf,
  versionOf,
  WorkTree,
  type DiskFile,
} from "../../worktree/rescue/work-tree.js";
import type { Stats } from "node:fs";
import type { Version } from "../../git/status.js";

/** A file that may be overwritten or removed. */
export interface CurrentFile extends DiskFile {
  /** Set when the undo checkpoint could not keep it. Its content may then not have been read. */
  unkeepable?: { cause: string; setting: string };
}

// The caps are for uncommitted files, but a committed one must still fit in memory.
const MAX_COMMITTED_SIZE = 256 * 2 ** 20;
const UNREAD = "unread";

/** The files on disk that `restore` and `rewind` are about to replace. */
export class CurrentFiles {
  readonly dirty: Map<string, DirtyFile>;
  readonly tree: WorkTree;
  private readonly settings: RescueSettings;
  private readonly spellings: Map<string, string[]>;

  /** `names` are all the files that it will be asked about. */
  constructor({ repo, status }: Present, names: readonly string[]) {
    this.dirty = dirtyFiles(status.items);
    this.tree = new WorkTree(repo);
    this.settings = rescueSettings(repo);
    this.spellings = groupBy(ignoresCase(repo) ? names : [], folded);
  }

  /** Null when there is no file or link of that name. */
  stat(name: string): Stats | null {
    const stat = this.tree.stat(name);
    if (!isFileOrLink(stat)) return null;
    // Where case is ignored, one file answers to both names of a rename, and is only its own.
    const isShared = (this.spellings.get(folded(name))?.length ?? 0) > 1;
    return isShared && !this.isSpeltOnDisk(name) ? null : stat;
  }

  isCommitted(name: string, head: Version | null): boolean {
    return head !== null && !this.dirty.has(name);
  }

  /** A file that is too large to keep is read only if it has the size of the one that is wanted. */
  read(name: string, head: Version | null, wantedSize?: number): CurrentFile | null {
    try {
      const stat = this.stat(name);
      if (!stat) return null;
      const { capture, days, maxFileSize } = this.settings;
      const isCommitted = this.isCommitted(name, head);
      const isTooLarge = stat.size > Math.max(maxFileSize, isCommitted ? MAX_COMMITTED_SIZE : 0);
      const file =
        isTooLarge && stat.size !== wantedSize
          ? { version: versionOf(stat, UNREAD), content: Buffer.alloc(0) }
          : this.tree.read(name, stat);
      if (!file || (!isTooLarge && (capture || isCommitted))) return file;
      const [cause, setting] =
        capture || isCommitted
          ? ["it is past the cap", `rescueMaxFileSize=${stat.size}`]
          : ["capture is turned off", days ? "captureWorktree=true" : "rescueDays=1"];
      return { ...file, unkeepable: { cause, setting: `checkpoint.${setting}` } };
    } catch (error) {
      throw cannot(`checkpoint '${pathOf(name)}' before overwriting it`, error);
    }
  }

  /** Whether a file is already a version, with its permissions if those were kept. */
  isInPlace(current: DiskFile | null, wanted: DiskFile["version"] | null): boolean {
    const permissions = wanted?.permissions ?? current?.version.permissions;
    const same = this.tree.same(current && current.version, wanted);
    return same && permissions === current?.version.permissions;
  }

  private isSpeltOnDisk(name: string): boolean {
    if (name === "") return true;
    const parent = parentOf(name);
    const siblings = readdirSync(this.tree.locate(parent), "latin1");
    return siblings.includes(name.slice(name.lastIndexOf("/") + 1)) && this.isSpeltOnDisk(parent);
  }
}

export const isUnread = ({ version }: DiskFile): boolean => version.oid === UNREAD;

const ignoresCase = ({ config }: Repository): boolean => config.boolean("core.ignoreCase", false);

const folded = (name: string): string => pathOf(name).toLowerCase();
