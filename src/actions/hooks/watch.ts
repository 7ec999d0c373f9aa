import { setTimeout as wait } from "node:timers/promises";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { hashOfRefs } from "../../git/branches.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { storePath } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { errorText, UsageError, UserError } from "../../support/errors.js";
import { readIfExists } from "../../support/files.js";
import { renderAfterSave } from "../render/after-save.js";
import { saveIf } from "../save/save.js";

export interface WatchEvent {
  /** `waiting` means that another save was too recent. */
  result: "saved" | "unchanged" | "waiting";
  entry?: Entry;
  /** The session file, when it was written. */
  rendered?: string;
}

export interface WatchOptions {
  /** `checkpoint.watchInterval` by default, else five minutes. */
  intervalMs?: number;
  signal?: AbortSignal;
}

const QUIET_MS = 60_000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

/** `90s`, `5m` or `1h`. A bare number is minutes. */
export function parseInterval(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(s|m|h)?$/.exec(text.trim()) ?? [];
  const milliseconds = Number(amount) * (UNIT_MS[unit ?? "m"] ?? 0);
  if (milliseconds >= 1000 && milliseconds <= 86_400_000) return milliseconds;
  throw new UsageError(`'${text}' is not an interval from 1s to 24h`, {
    hint: "write it as 90s, 5m or 1h",
  });
}

export function watchInterval(repo: Repository): number {
  return parseInterval(repo.config.text("checkpoint.watchInterval") ?? "5m");
}

/** Checks the work each time that an interval passes with no save, until `signal` stops it. */
export async function* watchWork(
  repo: Repository,
  { intervalMs = watchInterval(repo), signal }: WatchOptions = {},
): AsyncGenerator<WatchEvent> {
  requireWorkTree(repo);
  keepRefs(repo, await hashOfRefs(repo));
  for (let delay = intervalMs; await wait(delay, true, { signal }).catch(() => false);) {
    delay = intervalMs;
    try {
      const age = await lastSaveAge(await openLog(repo));
      const event = age < intervalMs ? undefined : await checkWork(repo);
      if (!event) delay -= age;
      else if (event.result !== "waiting") yield event;
    } catch (error) {
      repo.reporter.warn(errorText(error), "it will be tried again");
    }
  }
}

/** Saves if anything has changed, and keeps the session file current. */
export async function checkWork(repo: Repository): Promise<WatchEvent> {
  requireWorkTree(repo);
  // An entry's fingerprint does not cover pushes, other branches or tags.
  const refs = await hashOfRefs(repo);
  const known = readIfExists(storePath(repo, "watchedRefs"))?.toString();
  let tooSoon = false;
  const entry = await saveIf(repo, { automatic: "watch" }, {}, async (draft, log) => {
    const latest = await log.list({ keys: madeIn(repo), limit: 20 });
    const seen = latest.find(({ fingerprint }) => fingerprint)?.fingerprint;
    const changed = seen !== draft.fingerprint || (known ?? refs) !== refs;
    tooSoon = changed && (await lastSaveAge(log)) < QUIET_MS;
    return changed && !tooSoon;
  });
  if (tooSoon) return { result: "waiting" };
  keepRefs(repo, refs);
  const event: WatchEvent = entry ? { result: "saved", entry } : { result: "unchanged" };
  const [session] = await renderAfterSave(repo, { only: "session", idle: !entry });
  return session ? { ...event, rendered: session.path } : event;
}

function requireWorkTree({ layout }: Repository): void {
  if (layout.workTree) return;
  throw new UserError("there is no work tree to watch", { hint: "run this in a git checkout" });
}

const madeIn = (repo: Repository): string[] => [key.madeHere, key.worktree(repo.root)];

/** A save dated in the future must not stop the timer until that day comes. */
async function lastSaveAge(log: Log): Promise<number> {
  const last = await log.first({ keys: madeIn(log.repo) });
  // Times are stored in whole seconds, so the save may be up to one newer.
  const age = last ? Date.now() - createdTime(last) : Infinity;
  return age < 0 ? Infinity : Math.max(0, age - 999);
}

function keepRefs(repo: Repository, refs: string): void {
  writeFileAtomic(storePath(repo, "watchedRefs"), refs, { durable: false });
}
