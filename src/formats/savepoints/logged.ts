import type { Entry } from "../../entry/schema.js";
import { newestFirst, type Row } from "../../log/index/row.js";
import { IndexDamaged } from "../../log/index/segment-file.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { inBatches } from "../../log/records.js";
import { chunksOf } from "../../support/lists.js";
import { shortlist } from "../../log/search/shortlist.js";

/** Reading this many entries costs about as much as reading the index's text. */
const FEW_ENTRIES = 200;

const SAVEPOINTS = { keys: [key.kind("savepoint")] };

/** The log's savepoints, newest first. Given words, it may leave out those that lack one. */
export async function* loggedSavepoints(log: Log, words: readonly string[]): AsyncGenerator<Entry> {
  const [first = []] = chunksOf(log.records.rows(SAVEPOINTS), FEW_ENTRIES);
  const narrowed =
    words.length > 0 && first.length === FEW_ENTRIES && (await rowsHolding(log, words));
  if (!narrowed) {
    yield* log.entries(SAVEPOINTS);
    return;
  }
  const [withText, rows] = narrowed;
  for (const batch of inBatches(rows, 16)) {
    yield* (await withText.replay(batch)).filter(({ kind }) => kind === "savepoint");
  }
}

async function rowsHolding(log: Log, words: readonly string[]): Promise<[Log, Row[]] | null> {
  try {
    const withText = await openLog(log.repo, { text: true });
    const rows = await withText.narrow(await shortlist(withText, words), SAVEPOINTS);
    return [withText, [...rows].sort(newestFirst)];
  } catch (error) {
    if (error instanceof IndexDamaged) return null;
    throw error;
  }
}
