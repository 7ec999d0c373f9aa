import { readdirSync, readlinkSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

/**
 * The processes at work in a story's folder. Agents start hooks and servers in process groups of
 * their own, and do not always wait for them.
 */
export function processesIn(folder: string) {
  const ids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return ids.filter((id) => `${workingFolder(id)}/`.startsWith(`${folder}/`)).map(Number);
}

function workingFolder(id: string) {
  try {
    return readlinkSync(`/proc/${id}/cwd`);
  } catch {
    return "";
  }
}

export function killProcessesIn(folder: string) {
  for (const id of processesIn(folder)) {
    try {
      process.kill(id, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }
}

/** Waits for what gives no event. The limit is far beyond what a busy machine needs. */
export async function until(what: string, holds: () => boolean) {
  const limit = Date.now() + 120_000;
  while (!holds()) {
    if (Date.now() > limit) throw new Error(`gave up waiting until ${what}`);
    await setTimeout(50);
  }
}
