import { existsSync } from "node:fs";
import { mayDetach } from "../../git/maintenance.js";
import type { Repository } from "../../git/repository.js";
import { startInBackground } from "../../support/background.js";
import { SECONDS_IN } from "../../support/time.js";
import { rescueSettings } from "./settings.js";
import { RescueStore } from "./store.js";
import { estimateSize, recordSize, WORTH_PACKING, type StoreSize } from "./tally.js";

const MAX_UNPACKED = 8 * 2 ** 20;
const LOOKS_PER_LIFETIME = 120;

/** Starts a compaction when one is due. Most calls cost a look at two small files. */
export async function keepUpStore(repo: Repository): Promise<void> {
  const store = new RescueStore(repo);
  if (!existsSync(`${store.folder}/.`)) return;
  const { days, maxTotal } = rescueSettings(repo);
  // A compaction rewrites the whole pack, so a large store waits for more.
  const isFull = ({ bytes, unpackedBytes }: StoreSize): boolean =>
    bytes > maxTotal || unpackedBytes > Math.max(MAX_UNPACKED, bytes / 8);
  const last = estimateSize(store);
  const interval = (days * SECONDS_IN.day * 1000) / LOOKS_PER_LIFETIME;
  const isRecent = Math.abs(Date.now() - last.time) < interval;
  if (isRecent && !(last.addedBytes > 0 && isFull(last))) return;

  const { inventoryOf } = await import("./usage.js");
  const { expiredLists } = await import("./expire.js");
  const { abandonedFiles, compactStore } = await import("./compact.js");
  const held = inventoryOf(store);
  const isDue =
    isFull(held) ||
    last.isCompacting ||
    (held.lists.length === 0 && held.bytes > 0) ||
    abandonedFiles(store).length > 0 ||
    (await expiredLists(repo, held.lists)).length > 0;
  recordSize(store, held, isDue);
  if (!isDue) return;
  const isQuick = held.packedBytes === 0 && held.bytes <= WORTH_PACKING;
  if (isQuick || !compactInBackground(repo)) {
    const { LockBusy } = await import("../../support/lock.js");
    await compactStore(repo, { waitMs: 0 }).catch((error: unknown) => {
      if (!(error instanceof LockBusy)) throw error;
    });
  }
}

/** False in the library, which has no command to start, and where git itself must not detach. */
function compactInBackground({ config, env, root }: Repository): boolean {
  if (typeof LAUNCHER_PATH !== "string" || !mayDetach(config)) return false;
  startInBackground(process.execPath, [LAUNCHER_PATH, "gc", "--auto"], { cwd: root, env });
  return true;
}
