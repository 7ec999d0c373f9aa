import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import type { Origin } from "../../log/refs.js";
import type { Stored } from "../../log/replay.js";
import { chunksOf } from "../../support/lists.js";
import { entryIdOf } from "./chains.js";

/** True for the private log, which has no origin, and for the user's own pulled refs. */
export const isOwnOrigin = (log: Log, origin: Origin | undefined): boolean =>
  !origin || origin.authorKey === log.ownKey;

/** The user's stored copies of some entries, and the corrections and tombstones for them. */
export async function ownRecordsOf(log: Log, ids: readonly string[]): Promise<Stored[]> {
  const found: Stored[] = [];
  for (const batch of chunksOf(ids, 256)) {
    const anyOf = [...batch.map(key.id), ...batch.map(key.target)];
    for await (const stored of log.records.find({ anyOf }, 256)) {
      if (isOwnOrigin(log, stored.origin) && batch.includes(entryIdOf(stored.record) ?? ""))
        found.push(stored);
    }
  }
  return found;
}
