import { ITEMS } from "../entry/items.js";
import type { Entry } from "../entry/schema.js";
import type { Log } from "../log/log.js";

export interface Retirements {
  /** Earlier questions to close, each by its handle or by words that only it has. */
  resolve?: readonly string[];
  /** Earlier decisions to retire, named in the same way. */
  supersede?: readonly string[];
  /** Earlier items of any kind. */
  retire?: readonly string[];
}

export const namesAny = ({ resolve, supersede, retire }: Retirements): boolean =>
  [resolve, supersede, retire].some((names) => names?.length);

/** Records on a new entry which earlier items it retires. */
export async function applyRetirements(log: Log, entry: Entry, names: Retirements): Promise<Entry> {
  if (!namesAny(names)) return entry;
  const found = await (await import("./find-item.js")).retirementsFor(log, entry, names);
  const retired = { ...entry };
  for (const retirement of found) {
    const field = ITEMS[retirement.kind].retiredIn;
    Object.assign(retired, { [field]: [...(retired[field] ?? []), retirement] });
  }
  return retired;
}
