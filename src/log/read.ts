import { isUtf8 } from "node:buffer";
import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { decodeText } from "../support/text.js";
import { toQuery, type Filters } from "./filters.js";
import { openLog } from "./log.js";

/** Checkpoints, newest first, read as they are asked for. */
export async function* listCheckpoints(
  repo: Repository,
  filters: Filters = {},
): AsyncGenerator<Entry> {
  const log = await openLog(repo);
  log.records.reportUnreadable();
  yield* log.entries(toQuery(log, filters));
}

/** An entry as `show --json` prints it. JSON cannot hold other bytes than UTF-8, hence base64. */
export function withResponse({
  entry,
  response,
}: {
  entry: Entry;
  response: Buffer | null;
}): Entry & { response?: string; responseBase64?: string } {
  if (!response) return entry;
  if (isUtf8(response)) return { ...entry, response: response.toString() };
  return { ...entry, response: decodeText(response), responseBase64: response.toString("base64") };
}
