import { isReference } from "../../entry/fields/imported.js";
import { listedTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { SECONDS_IN } from "../../support/time.js";

const LOOK_BACK = 500;

/** Notes that are further apart than this are not about the same stretch of work. */
export const MAX_NOTE_GAP_MS = 30 * SECONDS_IN.day * 1000;

/**
 * The newest imported note that tells where the work stands. A hand-written note may name this
 * branch, none, or one that is not here, and its date says more than that does.
 */
export async function newestNote(log: Log, branch: string | null): Promise<Entry | undefined> {
  for await (const entry of log.entries({
    keys: [key.local, key.importedNote],
    limit: LOOK_BACK,
  })) {
    if (isReference(entry)) continue;
    const named = entry.git?.branch;
    if (named && named !== branch && (await log.repo.objects.resolve(`refs/heads/${named}`)))
      continue;
    return (await activeContextOf(log, entry)) ?? entry;
  }
  return undefined;
}

/** A memory bank's files are updated together, and its activeContext.md has the work in hand. */
const activeContextOf = (log: Log, entry: Entry): Promise<Entry | undefined> =>
  noteBeside(log, entry, ["progress.md", "activeContext.md"], SECONDS_IN.week * 1000);

/** What is left after the steps of a memory bank's activeContext.md is in its progress.md. */
export const backlogOf = (log: Log, entry: Entry): Promise<Entry | undefined> =>
  noteBeside(log, entry, ["activeContext.md", "progress.md"], MAX_NOTE_GAP_MS);

/** The latest import of another file in an entry's folder, unless it is too much older. */
async function noteBeside(
  log: Log,
  entry: Entry,
  [own, other]: [string, string],
  maxGapMs: number,
): Promise<Entry | undefined> {
  const source = entry.imported?.source ?? "";
  if (entry.sharedBy || !`/${source}`.endsWith(`/${own}`)) return undefined;
  const sibling = source.slice(0, -own.length) + other;
  const found = await log.first({ keys: [key.local, key.importedFrom(sibling)] });
  return found && listedTime(entry) - listedTime(found) < maxGapMs ? found : undefined;
}
