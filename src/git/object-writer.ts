import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { writeObject, type FsClient } from "isomorphic-git";
import { cannot, errorCode } from "../support/errors.js";
import { renameOver, writeSynced } from "../support/files.js";
import { ownerTag } from "../support/owner.js";
import { makeSharedFolder, shareWithGroup } from "./permissions.js";
import type { Repository } from "./repository.js";

export type ObjectType = "blob" | "tree" | "commit";

export interface ObjectWriter {
  /** Returns the object's id. The object may not be in place before `flush`. */
  write(type: ObjectType, content: Buffer): Promise<string>;
  /** Resolves once every object written so far is durable. Call it before moving a ref. */
  flush(): Promise<void>;
}

export function objectWriter(repo: Repository): ObjectWriter {
  return repo.layout.objectFormat === "sha1" ? inProcessWriter(repo) : gitWriter(repo);
}

/** A process for each object, for the repositories that isomorphic-git cannot write. */
export function gitWriter(repo: Repository): ObjectWriter {
  return {
    write: (type, input) => repo.git(["hash-object", "-w", "-t", type, "--stdin"], { input }),
    flush: () => Promise.resolve(),
  };
}

/** isomorphic-git hashes and packs each object. The syncs to disk overlap until `flush`. */
export function inProcessWriter(repo: Repository): ObjectWriter {
  const writes: Promise<unknown>[] = [];
  const client = objectStoreClient((path, bytes) => {
    const target = join(repo.layout.objectsDir, ...path.split("/").slice(-2));
    writes.push(writeLooseObject(repo, target, bytes).catch((error: unknown) => error));
  });
  return {
    write: (type, object) =>
      writeObject({ fs: client, gitdir: ".", type, object, format: "content" }),
    async flush() {
      const failure = (await Promise.all(writes.splice(0))).find(Boolean);
      if (failure) throw cannot(`write to '${repo.layout.objectsDir}'`, failure);
    },
  };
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

async function writeLooseObject(
  repo: Repository,
  target: string,
  bytes: Uint8Array,
): Promise<void> {
  // `git prune` clears old files with this prefix, should we be killed.
  const temporary = join(dirname(target), `tmp_obj_${ownerTag()}`);
  const file = createInFolder(repo, temporary);
  try {
    await writeSynced(file, bytes);
    shareWithGroup(repo, temporary);
    // Windows will not rename over a read-only file.
    if (process.platform === "win32" && fs.existsSync(target)) fs.chmodSync(target, 0o644);
    renameOver(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** `git gc` removes empty object folders, perhaps just after we made one. */
function createInFolder(repo: Repository, path: string): number {
  for (let attempt = 0; ; attempt++) {
    try {
      if (attempt > 0 || !fs.existsSync(dirname(path))) makeSharedFolder(repo, dirname(path));
      return fs.openSync(path, "wx", 0o444);
    } catch (error) {
      if (errorCode(error) !== "ENOENT" || attempt === 5) throw error;
    }
  }
}
