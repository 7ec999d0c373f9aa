import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { blobId } from "../../git/object-format.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { storePath } from "../../stores/paths.js";
import { replaceFileAsync } from "../../support/atomic-write.js";
import { errorCode } from "../../support/errors.js";
import { readIfExists } from "../../support/files.js";
import { chunksOf } from "../../support/lists.js";
import { ownerTag } from "../../support/owner.js";

/** Ends the name of a list of files, so that no rescued file can pass for one. */
export const MANIFEST = ".json";
/** Ends the name of a file while expiry makes sure that nobody has just reused it. */
export const EXPIRING = ".expiring";
export const UNFINISHED = "tmp-";

const OPEN_AT_ONCE = 64;
const MAX_PENDING_BYTES = 16 * 2 ** 20;

/** Plain files named by their content. A file's time is that of the last save that needed it. */
export class RescueStore {
  readonly folder: string;
  private readonly pending = new Map<string, Buffer>();
  private pendingBytes = 0;

  constructor(readonly repo: Repository) {
    this.folder = folderOf(repo);
  }

  /** Restarts the expiry of stored content. False when it is not there. */
  reuse(name: string): boolean {
    const path = join(this.folder, name);
    if (this.pending.has(name)) return true;
    if (!fs.existsSync(path)) return false;
    try {
      const now = new Date();
      fs.utimesSync(path, now, now);
      return true;
    } catch {
      return false;
    }
  }

  /** The content is not in place before `flush`. */
  put(name: string, content: Buffer): void {
    if (!this.reuse(name)) this.replace(name, content);
  }

  /** Like `put`, but it does not trust a copy that is already there. */
  replace(name: string, content: Buffer): void {
    this.pending.set(name, content);
    this.pendingBytes += content.length;
  }

  async flushIfFull(): Promise<void> {
    if (this.pendingBytes > MAX_PENDING_BYTES) await this.flush();
  }

  /** Syncs and names everything put so far, as git does its loose objects. The syncs overlap. */
  async flush(): Promise<void> {
    if (this.pending.size === 0) return;
    if (!fs.existsSync(this.folder)) {
      makeSharedFolder(this.repo, dirname(this.folder));
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    }
    for (const batch of chunksOf([...this.pending], OPEN_AT_ONCE)) {
      await Promise.all(batch.map(([name, content]) => this.write(name, content)));
    }
    this.pending.clear();
    this.pendingBytes = 0;
  }

  has(name: string): boolean {
    return [name, name + EXPIRING].some((each) => fs.existsSync(join(this.folder, each)));
  }

  /** Null when it has expired or was purged. A damaged file reads as missing too. */
  read(name: string): Buffer | null {
    const path = join(this.folder, name);
    const content = readIfExists(path) ?? readIfExists(path + EXPIRING);
    return content && name.startsWith(blobId(this.repo, content)) ? content : null;
  }

  /** A blob from this store, else from git's own. Null when neither has it. */
  async readBlob(oid: string): Promise<Buffer | null> {
    return this.read(oid) ?? (await this.repo.objects.read(oid))?.content ?? null;
  }

  names(): string[] {
    return fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
  }

  private write(name: string, content: Buffer): Promise<void> {
    const temporary = join(this.folder, UNFINISHED + ownerTag());
    return replaceFileAsync(join(this.folder, name), content, { temporary, createMode: 0o600 });
  }
}

export function removeIfExists(path: string | Buffer): boolean {
  try {
    fs.unlinkSync(path);
    return true;
  } catch (error) {
    if (errorCode(error) === "ENOENT") return false;
    throw error;
  }
}

/** Only its owner can enter the store, so each further user of a shared repository gets another. */
function folderOf(repo: Repository): string {
  const folder = storePath(repo, "rescue");
  const user = process.getuid?.();
  if (user === undefined || !repo.config.text("core.sharedRepository")) return folder;
  const owner = fs.statSync(folder, { throwIfNoEntry: false })?.uid ?? user;
  return owner === user ? folder : storePath(repo, "rescueOfUser", String(user));
}
