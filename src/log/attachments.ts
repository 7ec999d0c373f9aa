import { isUtf8 } from "node:buffer";
import { MAX_RESPONSE_BYTES } from "../entry/limits.js";
import { parseTree, TREE_MODE } from "../git/object-format.js";
import type { Repository } from "../git/repository.js";
import { UserError } from "../support/errors.js";
import { formatBytes, truncate } from "../support/text.js";
import { RECORD_FILE, RESPONSE_FILE } from "./refs.js";

const MAX_NAME_BYTES = 1024;
const MAX_ATTACHMENTS = 10_000;
// These bound what a tree from a bundle or a remote can make us read.
const MAX_TREE_ITEMS = 100_000;
const MAX_COMMIT_BYTES = 2 ** 30;

// `git fsck` refuses or inspects these, in every spelling that Windows or macOS takes for the same.
const GIT_NAME = /^(\.git(modules|attributes)?|(git|gitmod|gitatt|gi7\w{0,3})~\d+)[. ]*(:.*)?$/i;
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** The paths of one commit's tree, which must be valid and distinct. */
class Paths {
  private readonly files = new Set<string>();
  private readonly folders = new Set<string>();

  /** Takes a path for a file, or says why it cannot. */
  claim(path: string): string | undefined {
    const parts = path.split("/");
    if (Buffer.byteLength(path) > MAX_NAME_BYTES) return "its name is too long";
    if (/[\u0000-\u001f\p{Cs}]/u.test(path)) return "its name has an unprintable character";
    if (parts.some((part) => /^\.{0,2}$/.test(part))) return "its name is not a plain path";
    const spellings = path.replace(IGNORED_BY_MACOS, "").split(/[/\\]/);
    if (spellings.some((part) => GIT_NAME.test(part))) return "git reserves its name";
    const folders = parts.slice(1).map((_, at) => parts.slice(0, at + 1).join("/"));
    if (this.folders.has(path) || [path, ...folders].some((taken) => this.files.has(taken))) {
      return "its name is taken by another of the checkpoint's files";
    }
    this.files.add(path);
    for (const folder of folders) this.folders.add(folder);
    return undefined;
  }
}

/** Refuses attachments that git could not store, or that would pass for the record or response. */
export function checkAttachments(attachments: readonly [string, Buffer][]): void {
  if (attachments.length === 0) return;
  if (attachments.length > MAX_ATTACHMENTS) {
    throw new UserError(`cannot attach more than ${MAX_ATTACHMENTS} files`, {
      hint: "attach an archive of them",
    });
  }
  const paths = new Paths();
  for (const reserved of [RECORD_FILE, RESPONSE_FILE]) paths.claim(reserved);
  let total = 0;
  for (const [name, content] of attachments) {
    const refuse = (cause: string, hint: string): UserError =>
      new UserError(`cannot attach '${truncate(name, 100)}': ${cause}`, { hint });
    const fault = paths.claim(name);
    if (fault) throw refuse(fault, "give it another name");
    if (!(content instanceof Uint8Array)) throw refuse("it is not bytes", "pass a Buffer");
    if ((total += content.length) > MAX_COMMIT_BYTES - 2 * MAX_RESPONSE_BYTES) {
      const limit = formatBytes(MAX_COMMIT_BYTES - 2 * MAX_RESPONSE_BYTES);
      throw refuse(`the attachments pass ${limit} in all`, "keep it elsewhere and save its path");
    }
  }
}

export interface StoredFile {
  /** A path that is safe to write to a tree again. */
  path: string;
  /** Differs from `path` where the stored one is invalid or taken. */
  storedAs: string;
  oid: string;
}

/** Every file of a record's commit. A folder that is missing is listed as a file. */
export async function listFiles(repo: Repository, commit: string): Promise<StoredFile[]> {
  const found: Omit<StoredFile, "path">[] = [];
  const trees = [{ storedAs: "", oid: `${commit}^{tree}` }];
  for (const { storedAs: folder, oid: name } of trees) {
    const tree = await repo.objects.read(name, MAX_RESPONSE_BYTES);
    if (!tree && folder) found.push({ storedAs: folder, oid: name });
    for (const { mode, name, oid } of tree?.type === "tree" ? parseTree(tree) : []) {
      const storedAs = (folder && `${folder}/`) + decodeName(name);
      (mode === TREE_MODE ? trees : found).push({ storedAs, oid });
    }
    if (trees.length + found.length > MAX_TREE_ITEMS) throw tooLarge(commit);
  }
  const paths = new Paths();
  // Of two files with one name git shows the first, so that one keeps it.
  const faults = found.map(({ storedAs }) => paths.claim(storedAs));
  return found.map((file, at) => ({
    ...file,
    path: faults[at] ? claimSubstitute(paths, file.storedAs, at) : file.storedAs,
  }));
}

/** The files of a record's commit that can still be read. */
export async function readFiles(repo: Repository, commit: string): Promise<[string, Buffer][]> {
  const files: [string, Buffer][] = [];
  let allowance = MAX_COMMIT_BYTES;
  for (const { path, oid } of await listFiles(repo, commit)) {
    const blob = await repo.objects.read(oid, allowance);
    if (blob?.type !== "blob") continue;
    if ((allowance -= blob.size) < 0) throw tooLarge(commit);
    files.push([path, blob.content]);
  }
  return files;
}

/** Some stored names are Latin-1 rather than UTF-8. */
function decodeName(name: string): string {
  const bytes = Buffer.from(name, "latin1");
  return isUtf8(bytes) ? bytes.toString() : name;
}

function claimSubstitute(paths: Paths, storedAs: string, position: number): string {
  const plain = storedAs.replace(/[^\w.-]/g, "_").slice(-100);
  for (let number = position; ; number++) {
    const path = `attachment-${number}-${plain}`;
    if (!paths.claim(path)) return path;
  }
}

function tooLarge(commit: string): UserError {
  return new UserError(`the files in ${commit.slice(0, 12)} are too many or too large to read`, {
    hint: `see them with 'git ls-tree -l ${commit}'`,
  });
}
