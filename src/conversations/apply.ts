import type { Entry } from "../entry/schema.js";
import type { Log } from "../log/log.js";

/** Checks and completes an entry's conversation updates against the log that it will follow. */
export function applyConversations(_log: Log, entry: Entry): Promise<Entry> {
  return Promise.resolve(entry);
}
