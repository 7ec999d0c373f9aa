import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryUnlink } from "./files.js";
import { ABANDONED_AFTER_MS, touch, tryLock, type Release } from "./lock.js";
import { ownerIsDead, ownerTag } from "./owner.js";
import { sleep } from "./time.js";
import { uptimeMs } from "./uptime.js";

// A queue is a folder with a lock and an empty file for each waiter, whose names sort into the
// order of service. It only spares work: a turn may be cut short, so safety must not rest on it.

export interface Waiter {
  /** When the work first asked for a turn. Asking again with the same time keeps its place. */
  since: number;
  /** Goes ahead of all who are not urgent, and has less patience. */
  urgent: boolean;
}

const TICKET = /^[01]-\d{15}-/;
const TAG_START = 18;

/** How long one process may hold up the rest before it counts as stopped. */
const PATIENCE_MS = { urgent: 300, otherwise: 3000 };
// A turn takes longer than this, so a waiter wakes before its own comes.
const SLEEP_PER_PLACE_MS = 20;
const SLEEP_AT_FRONT_MS = 3;

/** Waits until those ahead have finished, died or stalled. Neither it nor its result throws. */
export async function takeTurn(folder: string, waiter: Waiter): Promise<Release> {
  const release = await waitInLine(folder, waiter).catch(() => undefined);
  return () => {
    try {
      release?.();
    } catch {
      // The next waiter takes the lock over.
    }
  };
}

async function waitInLine(folder: string, { since, urgent }: Waiter): Promise<Release | undefined> {
  const lock = join(folder, "lock");
  const lockFor = (abandonedAfterMs: number): Release | undefined =>
    tryLock(lock, {
      abandonedAfterMs,
      // No other tool knows this lock, so one without an owner was damaged.
      onForeignLock: () => rmSync(lock, { recursive: true, force: true }),
    });
  const patienceMs = PATIENCE_MS[urgent ? "urgent" : "otherwise"];
  const atOnce = ticketsIn(folder).length === 0 && lockFor(ABANDONED_AFTER_MS);
  if (atOnce) return atOnce;

  const rank = urgent ? "0" : "1";
  const mine = `${rank}-${String(since).padStart(15, "0")}-${ownerTag()}`;
  writeFileSync(join(folder, mine), "");
  try {
    for (let notFirstAt = uptimeMs(), place = { ahead: 0, since: 0 }; ;) {
      touch(join(folder, mine));
      const peers = ticketsIn(folder).filter((name) => name.charAt(0) <= rank);
      const ahead = countAhead(folder, peers, mine, patienceMs);
      const now = uptimeMs();
      if (ahead !== place.ahead || !place.since) place = { ahead, since: now };
      if (ahead > 0) notFirstAt = now;
      else {
        // A long line means a busy machine, where an honest turn takes longer.
        const limit = patienceMs * (1 + peers.length / 32);
        // Our own watch covers a lock that is dated in the future.
        const isOverdue = now - notFirstAt > limit;
        const release = lockFor(isOverdue ? -Infinity : limit);
        if (release || isOverdue) return release;
      }
      // The slower the line moves, the less often it is worth a look.
      const pause = SLEEP_AT_FRONT_MS + ahead * SLEEP_PER_PLACE_MS + (now - place.since) / 8;
      await sleep(Math.min(pause, patienceMs / 3));
    }
  } finally {
    tryUnlink(join(folder, mine));
  }
}

function ticketsIn(folder: string): string[] {
  return readdirSync(folder).filter((name) => TICKET.test(name));
}

/** Counts from the first waiter who shows signs of life. A stopped one regains its place later. */
function countAhead(folder: string, tickets: string[], mine: string, patienceMs: number): number {
  const ahead = tickets.filter((name) => name < mine).sort();
  for (const [at, name] of ahead.entries()) {
    const path = join(folder, name);
    const touched = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const age = Math.abs(Date.now() - touched);
    if (age > ABANDONED_AFTER_MS || ownerIsDead(name.slice(TAG_START))) tryUnlink(path);
    else if (age <= patienceMs) return ahead.length - at;
  }
  return 0;
}
