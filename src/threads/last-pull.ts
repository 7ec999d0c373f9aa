import { statSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../git/repository.js";
import type { Log } from "../log/log.js";
import { originOf } from "../log/refs.js";
import { readCache, writeCache } from "../stores/cache.js";
import { parseTimestamp } from "../support/time.js";

/** A pull that brings nothing moves no ref, so only this shows that it happened. */
export function notePull(repo: Repository): void {
  writeCache(repo, "lastPull", new Date().toISOString());
}

/** When checkpoints were last pulled. Undefined when nothing says. */
export function lastPullTime({ repo, index }: Log): Date | undefined {
  const noted = parseTimestamp(readCache(repo, "lastPull"));
  if (noted) return noted;
  // The first release noted no time, but the reflogs show its last pull that brought something.
  const times = Object.keys(index.tips)
    .filter(originOf)
    .map((ref) => join(repo.layout.commonDir, "logs", ref))
    .flatMap((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? []);
  return times.length > 0 ? new Date(Math.max(...times)) : undefined;
}
