import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isBrokenRef, mendBrokenRef } from "../git/broken-refs.js";
import { makeSharedFolder, shareWithGroup } from "../git/permissions.js";
import type { Repository } from "../git/repository.js";
import { readIfExists } from "../support/files.js";
import { LOG_REF } from "./refs.js";
import { LAST_TIP, LOST_TIP } from "./side-files.js";

function lastTip(repo: Repository): string | undefined {
  return /^[0-9a-f]{40,64}/.exec(String(readIfExists(join(repo.stateDir, LAST_TIP))))?.[0];
}

/** Called after the log moved. `previous` is null when this append started it. */
export function rememberTip(repo: Repository, tip: string, previous: string | null): void {
  const file = join(repo.stateDir, LAST_TIP);
  try {
    makeSharedFolder(repo, repo.stateDir);
    const lost = previous === null ? lastTip(repo) : undefined;
    if (lost) renameSync(file, join(repo.stateDir, LOST_TIP + lost));
    writeFileSync(file, `${tip}\n`);
    shareWithGroup(repo, file);
  } catch {
    // The entry is saved, and this file is only a second line of defence.
  }
}

/** Puts the log back if its ref's file is empty or garbled. Call it before writing to the log. */
export function mendLogRef(repo: Repository): void {
  if (!isBrokenRef(repo, LOG_REF)) return;
  const last = lastTip(repo);
  if (!mendBrokenRef(repo, LOG_REF, last)) return;
  // The crash may have cost the reflog its end too, and then `doctor` brings back the rest.
  if (last && !readIfExists(join(repo.layout.commonDir, LOG_REF))?.includes(last)) {
    writeFileSync(join(repo.stateDir, LOST_TIP + last), `${last}\n`);
  }
  repo.reporter.warn(
    `the file of '${LOG_REF}' was empty or garbled, and has been repaired`,
    "run 'git checkpoint doctor' to check the log",
  );
}

/** Tips of logs that vanished, whose entries may still be in the object store. */
export async function lostTips(repo: Repository): Promise<string[]> {
  let names: string[];
  try {
    names = readdirSync(repo.stateDir);
  } catch {
    return [];
  }
  const tips = names.flatMap((name) =>
    name.startsWith(LOST_TIP) ? name.slice(LOST_TIP.length) : [],
  );
  const last = lastTip(repo);
  return last && !(await repo.objects.resolve(LOG_REF)) ? [...tips, last] : tips;
}

/** Stops reporting a tip from `lostTips`. */
export function dismissLostTip(repo: Repository, tip: string): void {
  rmSync(join(repo.stateDir, LOST_TIP + tip), { force: true });
  if (lastTip(repo) === tip) rmSync(join(repo.stateDir, LAST_TIP), { force: true });
}

const warned = new WeakSet<Repository>();

/** Called when the log's ref was found missing. */
export async function warnIfVanished(repo: Repository): Promise<void> {
  const tip = lastTip(repo);
  const broken = isBrokenRef(repo, LOG_REF);
  // The first save ever may have landed since the caller looked.
  if (!(tip || broken) || warned.has(repo) || (await repo.objects.resolve(LOG_REF))) return;
  warned.add(repo);
  repo.reporter.warn(
    broken
      ? `the file of '${LOG_REF}' is empty or garbled`
      : `the log '${LOG_REF}' has vanished; its last tip was ${tip}`,
    "run 'git checkpoint doctor --fix' before git prunes it",
  );
}
