import { isUtf8 } from "node:buffer";
import { chmodSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeBlob, writeCommit, writeObject, writeTree } from "isomorphic-git";
import type { CommitObject, FsClient, TreeEntry } from "isomorphic-git";
import { replaceFileAsync } from "../support/atomic-write.js";
import { cannot } from "../support/errors.js";
import { ownerTag } from "../support/owner.js";
import { formatCommit, formatTree, TREE_MODE } from "./object-format.js";
import type { CommitParts, TreeItem } from "./object-format.js";
import { makeSharedFolder, shareWithGroup } from "./permissions.js";
import type { Repository } from "./repository.js";

type WriteBytes = (type: "blob" | "tree" | "commit", content: Buffer) => Promise<string>;

/** Each write returns the object's id. The object may not be in place before `flush`. */
export interface ObjectWriter {
  writeBlob(content: Buffer): Promise<string>;
  writeTree(items: readonly TreeItem[]): Promise<string>;
  writeCommit(commit: CommitParts): Promise<string>;
  /** Resolves once every object written so far is durable. Call it before moving a ref. */
  flush(): Promise<void>;
}

export function objectWriter(repo: Repository): ObjectWriter {
  return repo.layout.objectFormat === "sha1" ? inProcessWriter(repo) : gitWriter(repo);
}

/** Starts git for each object, since isomorphic-git cannot write in a SHA-256 repository. */
export function gitWriter(repo: Repository): ObjectWriter {
  const write: WriteBytes = (type, input) =>
    repo.git(["hash-object", "-w", "-t", type, "--stdin"], { input });
  return {
    writeBlob: (content) => write("blob", content),
    writeTree: (items) => write("tree", formatTree(items)),
    writeCommit: (commit) => write("commit", formatCommit(commit)),
    flush: () => Promise.resolve(),
  };
}

/**
 * isomorphic-git builds, hashes and compresses each object, and the syncs to disk overlap until
 * `flush`. A name or a date that it would refuse or alter is handed to it as finished bytes.
 */
export function inProcessWriter(repo: Repository): ObjectWriter {
  const writes: Promise<unknown>[] = [];
  const fs = objectStoreClient((path, bytes) => {
    const target = join(repo.layout.objectsDir, ...path.split("/").slice(-2));
    writes.push(writeLooseObject(repo, target, bytes).catch((error: unknown) => error));
  });
  const store = { fs, gitdir: "." };
  const write: WriteBytes = (type, object) =>
    writeObject({ ...store, type, object, format: "content" });
  return {
    writeBlob: (blob) => writeBlob({ ...store, blob }),
    writeTree(items) {
      const asBytes = (): Promise<string> => write("tree", formatTree(items));
      const tree = items.map(toTreeEntry);
      if (!tree.every((entry) => entry !== undefined)) return asBytes();
      // It refuses names that git accepts, such as `a\b`. Errors of the disk come only from `flush`.
      return writeTree({ ...store, tree }).catch(asBytes);
    },
    writeCommit(parts) {
      const commit = toCommitObject(parts);
      return commit ? writeCommit({ ...store, commit }) : write("commit", formatCommit(parts));
    },
    async flush() {
      const failure = (await Promise.all(writes.splice(0))).find(Boolean);
      if (failure) throw cannot(`write to '${repo.layout.objectsDir}'`, failure);
    },
  };
}

/** Undefined for a name that is not UTF-8, which isomorphic-git cannot spell. */
function toTreeEntry({ mode, name, oid }: TreeItem): TreeEntry | undefined {
  const bytes = Buffer.from(name, "latin1");
  const type = mode === TREE_MODE ? "tree" : "blob";
  return isUtf8(bytes) ? { mode, path: bytes.toString(), oid, type } : undefined;
}

const SIGNATURE = /^(.*) <(.*)> (0|[1-9]\d{0,14}) ([+-])(\d\d)([0-5]\d)$/s;

/** Undefined for a date that numbers cannot hold exactly, which only a copied commit can have. */
function toCommitObject(parts: CommitParts): CommitObject | undefined {
  const { tree, parent, signature, subject } = parts;
  const [, name, email = "", seconds, sign, hours, minutes] = SIGNATURE.exec(signature) ?? [];
  if (name === undefined) return undefined;
  const offset = Number(hours) * 60 + Number(minutes);
  // isomorphic-git counts minutes west of UTC, except that it writes 0 as +0000 and -0 as -0000.
  const timezoneOffset = (sign === "+") === (offset === 0) ? offset : -offset;
  const author = { name, email, timestamp: Number(seconds), timezoneOffset };
  return { tree, parent: parent ? [parent] : [], author, committer: author, message: subject };
}

/**
 * The file system that isomorphic-git sees. It finds nothing there, so it writes every object
 * again: that repairs a damaged one, and freshens one that a prune might otherwise take.
 */
function objectStoreClient(onWrite: (path: string, bytes: Uint8Array) => void): FsClient {
  const notFound = Object.assign(new Error("not found"), { code: "ENOENT" });
  const nothing = (): Promise<never> => Promise.reject(notFound);
  return {
    promises: {
      writeFile: (path: string, bytes: Uint8Array) => Promise.resolve(onWrite(path, bytes)),
      ...{ readFile: nothing, stat: nothing, lstat: nothing, readdir: nothing, readlink: nothing },
      ...{ mkdir: nothing, rmdir: nothing, rm: nothing, unlink: nothing, symlink: nothing },
    },
  };
}

function writeLooseObject(repo: Repository, target: string, bytes: Uint8Array): Promise<void> {
  return replaceFileAsync(target, bytes, {
    // `git prune` clears old files with this prefix, should we be killed.
    temporary: join(dirname(target), `tmp_obj_${ownerTag()}`),
    createMode: 0o444,
    // `git gc` removes empty object folders, perhaps just after we made one.
    makeFolder: () => makeSharedFolder(repo, dirname(target)),
    beforeRename(temporary) {
      shareWithGroup(repo, temporary);
      // Windows will not rename over a read-only file.
      if (process.platform === "win32" && existsSync(target)) chmodSync(target, 0o644);
    },
  });
}
