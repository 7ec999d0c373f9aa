import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PROJECT } from "./environment.mjs";
import ShiftedDate from "./shifted-date.cjs";

// The clock that a test, the command and git all read. It is the real one until a test moves it,
// and again afterwards. Timers and files' times always keep to the real one.

const SHIFTED_DATE = join(PROJECT, "test", "support", "shifted-date.cjs");

let ticks = false;

export const isClockMoved = () => process.env.TEST_CLOCK_AHEAD_MS !== undefined;

export function passTime(milliseconds: number) {
  // After `vi.setSystemTime`, vitest puts back the Date that it started with.
  globalThis.Date = ShiftedDate;
  process.env.TEST_CLOCK_AHEAD_MS = String(
    Number(process.env.TEST_CLOCK_AHEAD_MS ?? 0) + milliseconds,
  );
}

/**
 * From now on, each command and each `open` starts a new second. Git and the log store whole
 * seconds, so steps in different clones would otherwise have no order when they share one.
 */
export function tickAtEachStep() {
  ticks = true;
  passTime(0);
}

export function resetClock() {
  ticks = false;
  delete process.env.TEST_CLOCK_AHEAD_MS;
}

/** Starts a step, and returns the variables that give its processes the time. */
export function beginStep(): Record<string, string | undefined> {
  if (!isClockMoved()) return {};
  if (ticks) passTime(1000 - (Date.now() % 1000));
  const date = `${Math.floor(Date.now() / 1000)} +0000`;
  return {
    GIT_AUTHOR_DATE: date,
    GIT_COMMITTER_DATE: date,
    TEST_CLOCK_AHEAD_MS: process.env.TEST_CLOCK_AHEAD_MS,
    NODE_OPTIONS: `--require ${JSON.stringify(SHIFTED_DATE)}`,
  };
}

/** Waits until files are of an earlier second than a save. No test can set when a file changed. */
export const letFilesAge = () => sleep(1020 - (Date.now() % 1000));
