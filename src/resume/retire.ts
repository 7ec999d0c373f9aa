import type { Entry } from "../entry/schema.js";
import type { Log } from "../log/log.js";

export interface Retirements {
  /** Earlier questions to close, each by its handle or by words that only it has. */
  resolve?: readonly string[];
  /** Earlier decisions to retire, named in the same way. */
  supersede?: readonly string[];
}

/** Records on a new entry which earlier items it retires. */
export async function applyRetirements(log: Log, entry: Entry, names: Retirements): Promise<Entry> {
  const { resolve = [], supersede = [] } = names;
  if (resolve.length + supersede.length === 0) return entry;
  const { retirementsFor } = await import("./find-item.js");
  const retires = [
    ...(entry.retires ?? []),
    ...(await retirementsFor(log, entry, "question", resolve)),
    ...(await retirementsFor(log, entry, "decision", supersede)),
  ];
  return { ...entry, retires };
}
