import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileAtomic } from "../support/files.js";
import { makeSharedFolder } from "./permissions.js";
import type { Repository } from "./repository.js";

/** A file of ours that only saves time. Empty when it is absent or cannot be read. */
export function readCache(repo: Repository, name: string): string {
  try {
    return readFileSync(join(repo.stateDir, name), "utf8");
  } catch {
    return "";
  }
}

export function writeCache(repo: Repository, name: string, text: string): void {
  const path = join(repo.stateDir, name);
  try {
    if (!repo.exists()) return;
    makeSharedFolder(repo, dirname(path));
    writeFileAtomic(path, text, { mode: 0o600, durable: false });
  } catch {
    // A read-only repository, as in an agent's sandbox, is only slower.
  }
}
