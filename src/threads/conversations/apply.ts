import type { Entry } from "../../entry/schema.js";
import type { Log } from "../../log/log.js";

/** Checks and completes an entry's conversation updates against the log that it will follow. */
export async function applyConversations(log: Log, entry: Entry): Promise<Entry> {
  if (!entry.conversations?.length) return entry;
  if (!entry.automatic) return (await import("./advance.js")).advance(log, entry);
  // The format saves a conversation at a boundary that someone chose, never on a timer.
  const { conversations, ...rest } = entry;
  return rest;
}
