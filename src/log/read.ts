import { isUtf8 } from "node:buffer";
import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { decodeText } from "../support/text.js";
import { toQuery, type Filters } from "./filters.js";
import { findEntry } from "./find.js";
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

export interface Shown {
  entry: Entry;
  /** Byte for byte. Null when there is none. */
  response: Buffer | null;
}

/** One checkpoint by id, prefix or conversation name, or else the latest. */
export async function showCheckpoint(repo: Repository, name?: string): Promise<Shown> {
  const log = await openLog(repo);
  const entry = await findEntry(log, name);
  const response = await log.response(entry);
  if (entry.responseInfo && !response && !entry.sharedBy) {
    repo.reporter.warn(`the response of ${entry.id} is missing`, "run 'git checkpoint doctor'");
  }
  return { entry, response };
}

/** An entry as `show --json` prints it. JSON cannot hold other bytes than UTF-8, hence base64. */
export function withResponse({
  entry,
  response,
}: Shown): Entry & { response?: string; responseBase64?: string } {
  if (!response) return entry;
  if (isUtf8(response)) return { ...entry, response: response.toString() };
  return { ...entry, response: decodeText(response), responseBase64: response.toString("base64") };
}
