import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { looseObject, ObjectFolder } from "../../git/object-folder.js";
import { blobId } from "../../git/object-format.js";
import type { PackIndex } from "../../git/pack-index.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { storePath } from "../../stores/paths.js";
import { replaceFileAsync } from "../../support/atomic-write.js";
import { errorCode } from "../../support/errors.js";
import { readIfExists } from "../../support/files.js";
import { chunksOf } from "../../support/lists.js";
import { ownerTag } from "../../support/owner.js";
import { HashCache } from "./hash-cache.js";

/** The first release put this at the end of a file's name for a moment, while it expired it. */
export const EXPIRING = ".expiring";
export const UNFINISHED = "tmp-";
/** Gains a byte for each block that a save writes, so that its size says when to compact. */
export const TALLY = "added";
export const BLOCK = 4096;

const OPEN_AT_ONCE = 64;
const MAX_PENDING_BYTES = 16 * 2 ** 20;

/**
 * The content of kept files, as blobs in a git object directory. A blob stays for as long as a list
 * in manifest.ts names it. The first release kept plain files named by their id, which are read too.
 */
export class RescueStore {
  readonly folder: string;
  readonly objects: ObjectFolder;
  readonly hashes: HashCache;
  /** Held while a compaction decides what to remove, and removes it. */
  readonly removalLock: string;
  /** The blobs that were put or reused since `keptPromises` last ran. */
  private readonly promised = new Set<string>();
  private readonly pending = new Map<string, Buffer>();
  private pendingBytes = 0;
  private packs: PackIndex[] | undefined;

  constructor(readonly repo: Repository) {
    this.folder = folderOf(repo);
    this.objects = new ObjectFolder(repo, join(this.folder, "objects"));
    this.hashes = new HashCache(this.folder);
    this.removalLock = join(this.folder, "removing.lock");
  }

  /** Relies on a stored copy. False when there is none, or it is damaged. */
  reuse(oid: string, content?: Buffer): boolean {
    const isSound = this.promised.has(oid) || this.isSound(oid, content);
    if (isSound) this.promised.add(oid);
    return isSound;
  }

  /** The content is not in place before `flush`. */
  put(oid: string, content: Buffer): void {
    if (!this.reuse(oid, content)) this.replace(oid, content);
  }

  /** Like `put`, but it does not trust a copy that is already there. */
  replace(oid: string, content: Buffer): void {
    this.promised.add(oid);
    this.putFile(this.objects.loosePath(oid), looseObject("blob", content));
  }

  putFile(path: string, bytes: Buffer): void {
    this.pending.set(path, bytes);
    this.pendingBytes += bytes.length;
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
    const blocks = Math.floor(this.pendingBytes / BLOCK) + this.pending.size;
    fs.appendFileSync(join(this.folder, TALLY), ".".repeat(blocks), { mode: 0o600 });
    for (const batch of chunksOf([...this.pending], OPEN_AT_ONCE)) {
      await Promise.all(batch.map(([path, bytes]) => this.write(path, bytes)));
    }
    this.pending.clear();
    this.pendingBytes = 0;
  }

  /** Whether all that was put or reused is still there. It then starts afresh. */
  keptPromises(): boolean {
    // A blob is packed before its loose file goes, so the packs are listed second.
    const rest = [...this.promised].filter((oid) => !fs.existsSync(this.objects.loosePath(oid)));
    const packs = rest.length > 0 ? this.objects.packs() : [];
    this.promised.clear();
    this.packs = undefined;
    return rest.every((oid) => packs.some((pack) => pack.has(oid)));
  }

  has(oid: string): boolean {
    const paths = [...this.plainPaths(oid), this.objects.loosePath(oid)];
    return paths.some((path) => fs.existsSync(path)) || this.isPacked(oid);
  }

  /** Null when it has expired or was purged. A damaged copy reads as missing too. */
  async read(oid: string): Promise<Buffer | null> {
    const unpacked = this.readPlain(oid) ?? this.readLoose(oid);
    if (unpacked || !this.isPacked(oid)) return unpacked;
    return this.checked(oid, await this.objects.readPacked(oid));
  }

  /** A blob from this store, else from git's own. Null when neither has it. */
  async readBlob(oid: string): Promise<Buffer | null> {
    return (await this.read(oid)) ?? (await this.repo.objects.read(oid))?.content ?? null;
  }

  readLoose(oid: string): Buffer | null {
    return this.checked(oid, this.objects.readLoose(oid));
  }

  /** A copy that the first release made. */
  readPlain(oid: string): Buffer | null {
    const [path, aside] = this.plainPaths(oid);
    return this.checked(oid, readIfExists(path) ?? readIfExists(aside));
  }

  plainPaths(name: string): [string, string] {
    return [join(this.folder, name), join(this.folder, name + EXPIRING)];
  }

  /** What is directly in the store's folder. */
  names(): string[] {
    return fs.existsSync(`${this.folder}/.`) ? fs.readdirSync(this.folder) : [];
  }

  private checked(oid: string, content: Buffer | null): Buffer | null {
    return content && blobId(this.repo, content) === oid ? content : null;
  }

  private isPacked(oid: string): boolean {
    return this.objects.packs().some((pack) => pack.has(oid));
  }

  private isSound(oid: string, content: Buffer | undefined): boolean {
    const path = this.objects.loosePath(oid);
    const stat = fs.existsSync(path) && fs.statSync(path, { throwIfNoEntry: false });
    if (!stat) {
      return (this.packs ??= this.objects.packs()).some((pack) => pack.has(oid) && pack.isIntact());
    }
    if (this.hashes.idOf(stat) === oid) return true;
    const stored = this.objects.readLoose(oid, content);
    if (!stored || (content && !stored.equals(content))) return false;
    this.hashes.rememberId(stat, oid);
    return true;
  }

  private write(path: string, bytes: Buffer): Promise<void> {
    return replaceFileAsync(path, bytes, {
      temporary: join(this.folder, UNFINISHED + ownerTag()),
      createMode: 0o600,
      beforeRename: () => void fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 }),
    });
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
