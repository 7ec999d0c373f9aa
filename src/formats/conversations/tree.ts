import { existsSync, readdirSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { cannot, errorCode } from "../../support/errors.js";
import { readLimited } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import { parseDocument, type Document } from "../../threads/conversations/document.js";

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
  ) {}

  after(changes: Changes): Tree {
    return new Tree(this.project, this.root, changes, this.onDisk);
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

  document(path: string): Document | null {
    if (!this.documents.has(path)) {
      const text = this.text(path);
      this.documents.set(path, text === null ? null : parseDocument(text));
    }
    return this.documents.get(path) ?? null;
  }

  /** Whether a file or a folder is there. */
  exists(path: string): boolean {
    const changed = this.changes.get(path);
    if (changed !== undefined) return changed !== null;
    return existsSync(this.absolute(path)) || this.added(path).length > 0;
  }

  /** The names in a folder, sorted. The root is the empty path. */
  list(folder: string): string[] {
    let names: string[] = [];
    try {
      names = readdirSync(join(this.root, folder));
    } catch (error) {
      if (!isAbsence(error)) throw cannot(`read '${this.label(folder)}'`, error);
    }
    return [...new Set([...names, ...this.added(folder)])].sort();
  }

  /** The names that the changes add to a folder. */
  private added(folder: string): string[] {
    const prefix = folder === "" ? "" : `${folder}/`;
    return [...this.changes].flatMap(([path, text]) =>
      text !== null && path.startsWith(prefix) ? path.slice(prefix.length).split("/", 1) : [],
    );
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

export { checkpointPath, conversationPath, INDEX_FILE, SESSIONS } from "./paths.js"; // SHIM
