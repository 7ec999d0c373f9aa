import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { isObject, tryParseJson } from "../../support/json.js";
import { LockBusy, withLock } from "../../support/lock.js";
import { localTimestamp } from "../../support/time.js";
import { MANAGED_BY } from "../../threads/conversations/document.js";
import { LOCK, PRIVATE_FOLDER } from "./paths.js";
import { Refusal } from "./refusal.js";
import { removeIfEmpty } from "./staging.js";
import { readRegularFile, Tree } from "./tree.js";

const STALE_AFTER_SECONDS = 1800;
// The default wait for another tool. A publisher finishes within a second unless it has crashed.
const FOREIGN_WAIT_MS = 3000;

/** Runs `work` on a newly read tree, under the lock that the format's other tools take too. */
export async function withWriteLock<T>(
  tree: Tree,
  work: (tree: Tree) => T | Promise<T>,
  waitSeconds?: number,
): Promise<T> {
  tree.requireRegular(LOCK, "folder");
  const path = tree.absolute(LOCK);
  const created = [PRIVATE_FOLDER, ""].filter((folder) => !tree.stat(folder));
  fs.mkdirSync(dirname(tree.root), { recursive: true });
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const giveUpAt = performance.now() + FOREIGN_WAIT_MS;
  try {
    return await withLock(path, () => work(tree.reread()), {
      waitMs: waitSeconds && waitSeconds * 1000,
      files: { "owner.json": ownerRecord() },
      onForeignLock() {
        const isLive = !clearIfStale(path);
        if (isLive && waitSeconds === undefined && performance.now() > giveUpAt)
          throw new LockBusy(path);
      },
    });
  } catch (error) {
    if (!(error instanceof LockBusy)) throw error;
    throw new Refusal("failed", `another writer holds the lock '${tree.label(LOCK)}'`, error);
  } finally {
    for (const folder of created) removeIfEmpty(tree.absolute(folder));
  }
}

function ownerRecord(): string {
  const now = new Date();
  const [at, unix] = [localTimestamp(now), now.getTime() / 1000];
  const token = randomBytes(16).toString("hex");
  const times = { created_at: at, created_unix: unix, refreshed_at: at, refreshed_unix: unix };
  return `${JSON.stringify({ managed_by: MANAGED_BY, token, ...times }, null, 2)}\n`;
}

/** Another tool's lock names no process, so only its age can tell that it was abandoned. */
function clearIfStale(path: string): boolean {
  const owner = tryParseJson(String(readRegularFile(join(path, "owner.json"))));
  const stated = isObject(owner) ? owner.refreshed_unix : undefined;
  const refreshed = typeof stated === "number" ? stated : fs.statSync(path).mtimeMs / 1000;
  if (Date.now() / 1000 - refreshed <= STALE_AFTER_SECONDS) return false;
  const archived = `${path}.stale-${Math.floor(Date.now() / 1000)}-${randomBytes(4).toString("hex")}`;
  fs.renameSync(path, archived);
  fs.rmSync(join(archived, "owner.json"), { force: true });
  removeIfEmpty(archived);
  return true;
}
