import type { ProjectionName } from "../projections/names.js";
import type { Context } from "./context.js";

/** Renders after a save and says what was written. With `quiet`, only warnings are printed. */
export function renderAfterSave(
  _context: Context,
  _names: readonly ProjectionName[],
  _quiet: boolean,
): Promise<void> {
  return Promise.resolve();
}
