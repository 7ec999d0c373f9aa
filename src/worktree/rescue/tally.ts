import { statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { tryReadText } from "../../support/files.js";
import { BLOCK, removeIfExists, TALLY, type RescueStore } from "./store.js";

/** Less loose content than this is not worth starting git for. */
export const WORTH_PACKING = 2 ** 20;

const MEASURED = "measured";

export interface StoreSize {
  bytes: number;
  unpackedBytes: number;
}

/** The store's size as a save can know it without walking the store. */
export interface Estimate extends StoreSize {
  /** When it was last measured. */
  time: number;
  /** What saves have written since. */
  addedBytes: number;
  /** Whether a compaction was started, and has not finished. */
  isCompacting: boolean;
}

export function estimateSize({ folder }: RescueStore): Estimate {
  const path = join(folder, MEASURED);
  const [bytes, unpacked, state] = (tryReadText(path) ?? "").split(" ");
  const addedBytes = (statSync(join(folder, TALLY), { throwIfNoEntry: false })?.size ?? 0) * BLOCK;
  return {
    bytes: (Number(bytes) || 0) + addedBytes,
    unpackedBytes: (Number(unpacked) || 0) + addedBytes,
    time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0,
    addedBytes,
    isCompacting: state === "compacting",
  };
}

export function recordSize({ folder }: RescueStore, size: StoreSize, isCompacting = false): void {
  const path = join(folder, MEASURED);
  // What a compaction is about to pack must not start another.
  const text = isCompacting ? `${size.bytes} 0 compacting` : `${size.bytes} ${size.unpackedBytes}`;
  removeIfExists(join(folder, TALLY));
  writeFileAtomic(path, text, { mode: 0o600, durable: false });
  // A file server's clock may not be ours.
  utimesSync(path, new Date(), new Date());
}
