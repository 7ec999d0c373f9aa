import { existsSync, lstatSync, readdirSync, statSync, type Stats } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import type { Repository } from "../../git/repository.js";
import { cannot, errorCode } from "../../support/errors.js";
import { readLimited, readStart } from "../../support/files.js";
import { idSealedIn } from "../../support/seal.js";
import { decodeText } from "../../support/text.js";
import {
  fieldOf,
  isManaged,
  MANAGED_BY,
  parseDocument,
  parseFrontMatter,
  type Document,
} from "../../threads/conversations/document.js";
import { ROOT_SETTING, rootIn } from "./paths.js";
import { Refusal } from "./refusal.js";

const MAX_FILE_BYTES = 64 * 2 ** 20;

/** A file's text however it was saved, with LF line ends. */
export function normalText(bytes: Buffer): string {
  return decodeText(bytes).replace(/\r\n?/g, "\n");
}

/** New text for some files, or null for those to remove. Paths are from the root, with slashes. */
export type Changes = Map<string, string | null>;

/** A conversation root as it is, or as it would be after some changes. Each file is read once. */
export class Tree {
  private readonly documents = new Map<string, Document | null>();

  constructor(
    readonly project: string,
    readonly root: string,
    private readonly changes: Changes = new Map(),
    private readonly onDisk = new Map<string, Buffer | null>(),
    /** The regular files that a listing has shown. */
    private readonly listed = new Set<string>(),
  ) {}

  after(changes: Changes): Tree {
    return new Tree(this.project, this.root, changes, this.onDisk, this.listed);
  }

  /** The same root, as it is on disk now. */
  reread(): Tree {
    return new Tree(this.project, this.root);
  }

  absolute(path: string): string {
    return resolve(this.root, path);
  }

  /** Turns an absolute path into one from the root, as the other methods take. */
  within(absolute: string): string {
    return relative(this.root, absolute).split(sep).join("/");
  }

  /** The path to show in a message. */
  label(path: string): string {
    const fromProject = relative(this.project, this.absolute(path));
    return fromProject.startsWith("..") ? this.absolute(path) : fromProject.split(sep).join("/");
  }

  /** Null unless it is a regular file. */
  bytes(path: string): Buffer | null {
    const changed = this.changes.get(path);
    if (changed !== undefined) return changed === null ? null : Buffer.from(changed);
    if (!this.onDisk.has(path)) this.onDisk.set(path, readRegularFile(this.absolute(path)));
    return this.onDisk.get(path) ?? null;
  }

  text(path: string): string | null {
    const bytes = this.bytes(path);
    return bytes && normalText(bytes);
  }

  /** The record that a file's seal names. There may be thousands, so most are read only in part. */
  claimedId(path: string): string {
    const isUnread = this.listed.has(path) && !this.changes.has(path);
    const id = isUnread ? idSealedIn(readStart(`${this.root}/${path}`)) : undefined;
    return id ?? claimedId(parseFrontMatter(this.text(path) ?? ""));
  }

  document(path: string): Document | null {
    if (!this.documents.has(path)) {
      const text = this.text(path);
      this.documents.set(path, text === null ? null : parseDocument(text));
    }
    return this.documents.get(path) ?? null;
  }

  /** The document, unless it is the user's own. */
  managed(path: string): Document | null {
    const document = this.document(path);
    return document && isManaged(document) ? document : null;
  }

  /** Whether a file or a folder is there. */
  exists(path: string): boolean {
    const changed = this.changes.get(path);
    if (changed !== undefined) return changed !== null;
    if (this.listed.has(path) || this.onDisk.get(path)) return true;
    return existsSync(this.absolute(path)) || this.added(path).length > 0;
  }

  /** The names in a folder, sorted. The root is the empty path. */
  list(folder: string): string[] {
    const names: string[] = [];
    try {
      for (const found of readdirSync(join(this.root, folder), { withFileTypes: true })) {
        names.push(found.name);
        if (found.isFile()) this.listed.add(folder === "" ? found.name : `${folder}/${found.name}`);
      }
    } catch (error) {
      if (!isAbsence(error)) throw cannot(`read '${this.label(folder)}'`, error);
    }
    return [...new Set([...names, ...this.added(folder)])].sort();
  }

  /** What is on disk, whatever the changes are. A link is not followed. */
  stat(path: string): Stats | undefined {
    return statOf(this.absolute(path));
  }

  /** Refuses a path that passes through a symbolic link, or whose type is not `kind`. */
  requireRegular(path: string, kind: "file" | "folder"): void {
    const parts = path.split("/");
    for (let depth = 0; depth <= parts.length; depth++) {
      const partial = parts.slice(0, depth).join("/");
      const stat = this.stat(partial);
      if (!stat) return;
      const wanted = depth === parts.length ? kind : "folder";
      if (wanted === "file" ? stat.isFile() : stat.isDirectory()) continue;
      const fault = stat.isSymbolicLink() ? "a symbolic link" : `not a ${wanted}`;
      throw new Refusal("conflict", `'${this.label(partial)}' is ${fault}`, {
        hint: `move it away, or set ${ROOT_SETTING} to a real folder`,
      });
    }
  }

  /** Refuses a file that exists and is the user's own. */
  requireManaged(path: string): void {
    this.requireRegular(path, "file");
    if (!this.document(path) || this.managed(path)) return;
    const reason = `'${this.label(path)}' lacks 'managed_by: ${MANAGED_BY}', so it is yours`;
    throw new Refusal("ownership-conflict", reason, {
      hint: `move it away, or set ${ROOT_SETTING} to another folder`,
    });
  }

  /** The names that the changes add to a folder. */
  private added(folder: string): string[] {
    const prefix = folder === "" ? "" : `${folder}/`;
    return [...this.changes].flatMap(([path, text]) =>
      text !== null && path.startsWith(prefix) ? path.slice(prefix.length).split("/", 1) : [],
    );
  }
}

/** The record that a file's seal names, whether or not the file was changed since. */
export const claimedId = (file: Pick<Document, "fields">): string =>
  fieldOf(file, "git_checkpoint_id");

export function openTree(repo: Repository, project: string): Tree {
  return new Tree(project, rootIn(repo, project));
}

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

function isAbsence(error: unknown): boolean {
  const codes = ["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];
  return codes.includes(errorCode(error) ?? "");
}

/** Null for anything but a regular file, since opening a pipe would wait for ever. */
export function readRegularFile(path: string): Buffer | null {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return null;
  } catch (error) {
    if (isAbsence(error)) return null;
    throw cannot(`read '${path}'`, error);
  }
  return readLimited(path, MAX_FILE_BYTES, `'${path}'`);
}
