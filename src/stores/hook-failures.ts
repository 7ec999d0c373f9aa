import { readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { makeSharedFolder } from "../git/permissions.js";
import type { Repository } from "../git/repository.js";
import { writeFileAtomic } from "../support/atomic-write.js";
import { errorText } from "../support/errors.js";
import { readIfExists } from "../support/files.js";
import { oneLine, truncate } from "../support/text.js";
import { STORES } from "./list.js";
import { storePath } from "./paths.js";

// A hook must stay silent, so its last failure waits in a file for `doctor`. The shell runner
// writes these files too: `<event>.failed`, and `<event>.slow` when git stopped waiting.
export const FAILURES_FOLDER = basename(STORES.hookFailures.path);

export interface HookFailure {
  event: string;
  at: Date;
  message: string;
}

const folderOf = (repo: Repository): string => storePath(repo, "hookFailures");

/** Keeps a hook's failure for `doctor`, in place of that event's previous one. Never throws. */
export function recordHookFailure(repo: Repository, event: string, error: unknown): void {
  if (!repo.exists()) return;
  try {
    makeSharedFolder(repo, folderOf(repo));
    const file = join(folderOf(repo), `${event.replace(/[^\w-]/g, "_").slice(0, 40)}.failed`);
    writeFileAtomic(file, `${truncate(errorText(error), 2000)}\n`, { durable: false });
  } catch {
    // A full or read-only disk is often the very failure.
  }
}

/** A hook that finished after git stopped waiting for it has not failed. */
export function noteHookFinished(repo: Repository, event: string): void {
  const mark = join(folderOf(repo), `${event}.slow`);
  // An older mark is of another run, which never did finish.
  const marked = statSync(mark, { throwIfNoEntry: false })?.mtimeMs;
  if (marked !== undefined && marked >= performance.timeOrigin) rmSync(mark, { force: true });
}

export function readHookFailures(repo: Repository): HookFailure[] {
  const folder = folderOf(repo);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder).flatMap((name) => {
    const event = /^([\w-]+)\.(failed|slow)$/.exec(name)?.[1];
    const stat = statSync(join(folder, name), { throwIfNoEntry: false });
    if (!event || !stat) return [];
    const message = truncate(oneLine(String(readIfExists(join(folder, name)) ?? "")), 400);
    return { event, at: stat.mtime, message };
  });
}

export function clearHookFailures(repo: Repository): void {
  rmSync(folderOf(repo), { recursive: true, force: true });
}
