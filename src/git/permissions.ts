import { chmodSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../support/errors.js";
import type { Repository } from "./repository.js";

/** Widens a new file's or folder's mode as `core.sharedRepository` asks, the way git does. */
export function shareWithGroup(repo: Repository, path: string): void {
  const setting = repo.config.text("core.sharedRepository")?.toLowerCase() ?? "";
  const exact = /^0[0-7]{3}$/.test(setting) ? parseInt(setting, 8) & 0o666 : 0;
  const named = /^(all|world|everybody|2)$/.test(setting)
    ? 0o664
    : /^(group|true|yes|on|1)$/.test(setting)
      ? 0o660
      : 0;
  if (!exact && !named) return;
  const stat = statSync(path);
  const granted = (exact || named) & (stat.mode & 0o200 ? 0o666 : 0o444);
  const mode = exact ? granted : (stat.mode & 0o777) | granted;
  chmodSync(path, stat.isDirectory() ? mode | ((mode & 0o444) >> 2) | 0o2000 : mode);
}

/** Creates a folder inside the git directory, and its parents, with git's permissions. */
export function makeSharedFolder(repo: Repository, path: string): void {
  try {
    mkdirSync(path);
  } catch (error) {
    if (errorCode(error) === "EEXIST") return;
    if (errorCode(error) !== "ENOENT") throw error;
    makeSharedFolder(repo, dirname(path));
    return makeSharedFolder(repo, path);
  }
  shareWithGroup(repo, path);
}
