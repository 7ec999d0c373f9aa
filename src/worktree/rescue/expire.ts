import * as fs from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../support/errors.js";
import { ownerIsDead } from "../../support/owner.js";
import { renameOver } from "../../support/rename.js";
import { SECONDS_IN } from "../../support/time.js";
import { EXPIRING, removeIfExists, UNFINISHED, type RescueStore } from "./store.js";

// Its time is that of the last sweep. It holds the name to go on from, when one was cut short.
const MARKER = "swept";
const SWEEPS_PER_LIFETIME = 120;
const NAMES_PER_SAVE = 1000;

/** Removes content that no save has needed for `days`. Most calls cost one look at a file. */
export function expire(store: RescueStore, days: number): void {
  const lifetime = days * SECONDS_IN.day * 1000;
  const marker = join(store.folder, MARKER);
  if (!fs.existsSync(`${store.folder}/.`)) return;
  const last = fs.statSync(marker, { throwIfNoEntry: false });
  const isRecent = last && Math.abs(Date.now() - last.mtimeMs) < lifetime / SWEEPS_PER_LIFETIME;
  if (isRecent && last.size === 0) return;
  const after = last?.size ? fs.readFileSync(marker, "utf8") : "";
  const waiting = store.names().filter((name) => name > after && name !== MARKER);
  const names = waiting.sort().slice(0, NAMES_PER_SAVE);
  for (const name of names) {
    const path = join(store.folder, name);
    if (name.startsWith(UNFINISHED) && ownerIsDead(name.slice(UNFINISHED.length))) {
      removeIfExists(path);
    } else removeIfOlder(path, Date.now() - lifetime);
  }
  const next = names.length < waiting.length ? (names.at(-1) ?? "") : "";
  fs.writeFileSync(marker, next, { mode: 0o600 });
}

/**
 * A save may reuse the file between our look and its removal. So it is moved aside and looked at
 * again: a save that came before the move has changed its time, and one after it writes it anew.
 */
function removeIfOlder(found: string, cutoff: number): void {
  const path = found.endsWith(EXPIRING) ? found.slice(0, -EXPIRING.length) : found;
  const aside = path + EXPIRING;
  const isOld = (file: string): boolean => fs.statSync(file).mtimeMs <= cutoff;
  try {
    if (found === path && !isOld(path)) return;
    if (found === path) renameOver(path, aside);
    if (isOld(aside)) fs.unlinkSync(aside);
    else renameOver(aside, path);
  } catch (error) {
    // Another save is sweeping too.
    if (errorCode(error) !== "ENOENT") throw error;
  }
}
