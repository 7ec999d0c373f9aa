import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { toQuery, type Filters } from "../log/filters.js";
import { openLog } from "../log/log.js";

export interface ListFilters extends Filters {
  /** A revision range as git spells it, such as `main..feature`, or one revision. */
  range?: string;
}

/** Checkpoints, newest first, read as they are asked for. */
export async function* listCheckpoints(
  repo: Repository,
  { range, ...filters }: ListFilters = {},
): AsyncGenerator<Entry> {
  const log = await openLog(repo);
  log.records.reportUnreadable();
  const query = toQuery(log, filters);
  if (range === undefined) {
    yield* log.entries(query);
    return;
  }
  const [{ Range }, { resolveRange }] = await Promise.all([
    import("./range.js"),
    import("./range-ends.js"),
  ]);
  const selection = await Range.open(log, await resolveRange(log, range));
  yield* selection.entries(query);
  if (selection.doubt) repo.reporter.warn(selection.doubt);
}
