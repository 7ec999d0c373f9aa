import type { Entry } from "../entry/schema.js";
import { walkChain } from "../log/chain.js";
import type { Row } from "../log/index/row.js";
import { key } from "../log/keys.js";
import { matches, type Log, type Query } from "../log/log.js";
import { inBatches } from "../log/records.js";
import { LOG_REF } from "../log/refs.js";
import { readRecord } from "../log/stored.js";
import { UserError } from "../support/errors.js";
import type { History } from "./history.js";
import type { RenderedRange } from "./markers.js";

export interface Progress {
  /** The blocks in the file that this render carries on from. */
  ranges: readonly RenderedRange[];
  history: History;
  /** True for a file that is not there, or when the user wants trimmed entries back. */
  fromTheStart: boolean;
}

/**
 * The local entries that a file has never been given, newest first. They are found by their place
 * in the log, not their date, since an import may be older than what the file already has.
 */
export async function pendingEntries(log: Log, progress: Progress, query: Query): Promise<Entry[]> {
  // Entries that an incomplete index lacks would count as rendered from then on.
  if (!log.index.complete) {
    throw new UserError("the log is too far ahead of its index to render in a hurry", {
      hint: "run 'git checkpoint render' yourself",
    });
  }
  const { ranges, history, fromTheStart } = progress;
  const shown = new Set(ranges.flatMap(({ ids }) => ids));
  const wanted: Query = {
    ...query,
    keys: [key.local, ...(query.keys ?? [])],
    where: (entry) => !shown.has(entry.id) && (query.where?.(entry) ?? true),
  };
  const reached = fromTheStart
    ? undefined
    : (lastOf(log, history.through ? [history.through] : []) ?? lastOf(log, [...shown]));
  if (!reached) return log.list(wanted);
  const found: Entry[] = [];
  const later = await log.narrow(await rowsAfter(log, reached), wanted);
  for (const rows of inBatches(later, 16)) {
    found.push(...(await log.replay(rows)).filter((entry) => matches(entry, wanted)));
    if (found.length >= (query.limit ?? Infinity)) break;
  }
  return found.slice(0, query.limit);
}

/** Of some records, the one that is furthest along the local log. */
export function lastOf(log: Log, ids: readonly string[]): Row | undefined {
  if (ids.length === 0) return undefined;
  let last: Row | undefined;
  for (const row of log.records.rows({ keys: [key.local], anyOf: ids.map(key.id) })) {
    if (!last || row.sequence > last.sequence) last = row;
  }
  return last;
}

async function rowsAfter(log: Log, { commit }: Row): Promise<Row[]> {
  if (!log.tip) return [];
  const { commits } = await walkChain(log.repo, { ref: LOG_REF, tip: log.tip }, commit);
  const left = new Set(commits);
  const rows: Row[] = [];
  for (const row of log.records.rows({ keys: [key.local] })) {
    if (left.size === 0) break;
    if (left.delete(row.commit)) rows.push(row);
  }
  return rows;
}

/** The history of a file that has now been given all that this log holds. */
export async function caughtUp(log: Log, history: History): Promise<History> {
  // An id outlives a purge, which gives every later commit another hash.
  const last = log.tip ? await readRecord(log.repo, log.tip) : undefined;
  return { ...history, through: last?.id ?? history.through };
}

/** Whether someone saved it, rather than importing it from a hand-written file. */
export function wasSaved({ imported }: Entry): boolean {
  return !imported || imported.format === "jsonl";
}
