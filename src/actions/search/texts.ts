import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { IndexDamaged } from "../../log/index/segment-file.js";
import { openLog, type Log } from "../../log/log.js";
import { passagesWith } from "../../log/search/passages.js";
import { textsIn } from "../../log/searchable.js";

/** Opens the log and reads its index's text. That is read late, so damage to it first shows here. */
export async function withIndexedText<Found>(
  repo: Repository,
  read: (log: Log) => Promise<Found>,
): Promise<[Log, Found]> {
  for (let attempt = 0; ; attempt++) {
    // The first failure may only be a writer that merged a segment away.
    const log = await openLog(repo, { text: true, rebuild: attempt > 1 });
    try {
      const found = await read(log);
      log.records.reportUnreadable();
      return [log, found];
    } catch (error) {
      if (!(error instanceof IndexDamaged) || attempt > 2) throw error;
    }
  }
}

/**
 * Every text of an entry as it now reads. Words that people wrote come before ids and paths. A long
 * response is cut down to the passages in which `find` first finds something.
 */
export async function textsOf(
  log: Log,
  entry: Entry,
  find: (text: string) => string[],
  enough: number,
): Promise<[field: string, text: string][]> {
  const response = await passagesWith(log, entry, find, enough);
  const { id, title, author, git, imported, ...said } = entry;
  return textsIn({
    title,
    ...said,
    response,
    imported,
    git,
    author,
    id,
  });
}
