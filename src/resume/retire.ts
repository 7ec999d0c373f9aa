import type { Entry } from "../entry/schema.js";
import type { Log } from "../log/log.js";

export { withoutRetired } from "../entry/retired.js";

export interface Retirements {
  /** Earlier questions to close, each by its handle or by words that only it has. */
  resolve?: readonly string[];
  /** Earlier decisions to retire, named in the same way. */
  supersede?: readonly string[];
}

/** Records on a new entry which earlier items it retires. */
export function applyRetirements(_log: Log, entry: Entry, _names: Retirements): Promise<Entry> {
  return Promise.resolve(entry);
}
