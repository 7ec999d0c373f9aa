import { dirname } from "node:path";
import { makeSharedFolder } from "../git/permissions.js";
import type { Repository } from "../git/repository.js";
import { writeFileAtomic } from "../support/atomic-write.js";
import { tryReadText } from "../support/files.js";
import type { StoreName } from "./list.js";
import { storePath } from "./paths.js";

/** Reads a file that a command can do without. Empty when it is absent or cannot be read. */
export function readCache(repo: Repository, name: StoreName, member?: string): string {
  return tryReadText(storePath(repo, name, member)) ?? "";
}

/** Writes a file that a command can do without. Never throws. */
export function writeCache(repo: Repository, name: StoreName, text: string, member?: string): void {
  const path = storePath(repo, name, member);
  try {
    if (!repo.exists()) return;
    makeSharedFolder(repo, dirname(path));
    writeFileAtomic(path, text, { mode: 0o600, durable: false });
  } catch {
    // A read-only repository, as in an agent's sandbox, is only slower.
  }
}
