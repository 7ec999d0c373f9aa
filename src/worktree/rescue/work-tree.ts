import * as fs from "node:fs";
import { blobId } from "../../git/object-format.js";
import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import type { DiskVersion } from "./manifest.js";

export const MODE = { file: "100644", executable: "100755", link: "120000" } as const;

/** A path as its bytes in Latin-1, the form that survives names which are not UTF-8. */
export function nameOf(path: string, bytes?: Buffer): string {
  if (!bytes && !/[^\u0000-\u007f]/.test(path)) return path;
  return (bytes ?? Buffer.from(path)).toString("latin1");
}

/** A name as people read it. */
export const pathOf = (name: string): string => Buffer.from(name, "latin1").toString();

export const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf("/")));

const GIT_FOLDER = /^(\.git|git~1)[. ]*(:|$)/i;
// HFS+ ignores these code points, here as UTF-8 read as Latin-1, when it compares names.
const IGNORABLE = /\xe2\x80[\x8c-\x8f\xaa-\xae]|\xe2\x81[\xaa-\xaf]|\xef\xbb\xbf/g;

/** Whether a name stays inside the work tree and out of every git directory. */
export function isSafeName(name: string): boolean {
  if (name.includes("\0") || (process.platform === "win32" && /[\\:]/.test(name))) return false;
  return name
    .split("/")
    .every((part) => !/^\.{0,2}$/.test(part) && !GIT_FOLDER.test(part.replace(IGNORABLE, "")));
}

export const isFileOrLink = (stat: fs.Stats | null | undefined): stat is fs.Stats =>
  !!stat && (stat.isFile() || stat.isSymbolicLink());

export interface DiskFile {
  version: DiskVersion;
  content: Buffer;
}

/** The files of a work tree at one moment. Like git, it never looks through a symbolic link. */
export class WorkTree {
  private readonly top: Buffer;
  private readonly obstacles = new Map<string, string | null>();
  private readonly trustsModes: boolean;

  constructor(private readonly repo: Repository) {
    this.top = Buffer.from(`${repo.root}/`);
    this.trustsModes = repo.config.boolean("core.fileMode", true);
  }

  locate(name: string): Buffer {
    return Buffer.concat([this.top, Buffer.from(name, "latin1")]);
  }

  /** The file or link that stands where a folder above `name` should be. */
  obstacleAbove(name: string): string | null {
    const parent = parentOf(name);
    if (parent === "") return null;
    let found = this.obstacles.get(parent);
    if (found === undefined) {
      found = this.obstacleAbove(parent);
      if (found === null && this.stat(parent)?.isDirectory() === false) found = parent;
      this.obstacles.set(parent, found);
    }
    return found;
  }

  stat(name: string): fs.Stats | null {
    if (this.obstacleAbove(name) !== null) return null;
    return fs.lstatSync(this.locate(name), { throwIfNoEntry: false }) ?? null;
  }

  /** Null when there is no file or link of that name. */
  read(name: string, stat = this.stat(name)): DiskFile | null {
    if (!isFileOrLink(stat)) return null;
    const content = this.bytesOf(name, stat);
    const version = { ...versionOf(stat, blobId(this.repo, content)), size: content.length };
    return { version, content };
  }

  /** A file's content, or a link's target. */
  bytesOf(name: string, stat: fs.Stats): Buffer {
    const path = this.locate(name);
    return stat.isFile() ? fs.readFileSync(path) : fs.readlinkSync(path, "buffer");
  }

  /** Either id may be shortened. */
  same(a: Version | null, b: Version | null): boolean {
    if (!a || !b) return a === b;
    const isSameMode =
      a.mode === b.mode || (!this.trustsModes && a.mode !== MODE.link && b.mode !== MODE.link);
    return isSameMode && (a.oid.startsWith(b.oid) || b.oid.startsWith(a.oid));
  }
}

export function versionOf(stat: fs.Stats, oid: string): DiskVersion {
  if (stat.isSymbolicLink()) return { mode: MODE.link, oid, size: stat.size };
  const mode = stat.mode & 0o100 ? MODE.executable : MODE.file;
  return { mode, oid, size: stat.size, permissions: stat.mode & 0o777 };
}
