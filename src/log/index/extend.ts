import { createdTime, isUnreadable, listedTime } from "../../entry/record.js";
import { isEntry, type LogRecord } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { decodeText } from "../../support/text.js";
import type { PackedChain } from "../chain.js";
import { ENUMERATED, key, keysOf } from "../keys.js";
import { originOf, RESPONSE_FILE } from "../refs.js";
import { searchableText } from "../searchable.js";
import { readRecord } from "../stored.js";
import type { Row } from "./row.js";
import { publishIndex, type Index } from "./store.js";
import { SegmentWriter } from "./writer.js";

/** What a ref has gained since it was indexed. */
export interface Backlog extends PackedChain {
  ref: string;
  tip: string;
}

export interface ExtendOptions {
  /** Whether to keep the result for later commands. */
  store: boolean;
  /** Whether the new rows need their searchable text. Stored rows always get it. */
  text: boolean;
  /** Sees each record, in no particular order, if the index is built from nothing. */
  observe?: (record: LogRecord, row: Row) => void;
}

const MAX_RESPONSE_INDEXED = 2 ** 20;
// So many reads are under way, so that git is never idle. Each record is let go as it arrives.
const READERS = 64;

export async function extendIndex(
  repo: Repository,
  base: Index,
  backlogs: readonly Backlog[],
  { store, text, observe }: ExtendOptions,
): Promise<Index> {
  const writer = new SegmentWriter(repo, base, store);
  const [tips, unreadable, names] = [{ ...base.tips }, [...base.unreadable], new Set(base.names)];
  const total = backlogs.reduce((sum, { commits }) => sum + commits.length, 0);
  let { sequence } = base;

  function* unreadRows(): Generator<Row> {
    for (const { ref, tip, commits, gaps } of backlogs) {
      for (const commit of gaps)
        unreadable.push({ ref, commit, problem: "missing", detail: "its commit is missing" });
      for (const commit of commits) {
        yield { time: 0, created: 0, sequence: sequence++, size: 0, ref, commit };
        const done = sequence - base.sequence;
        if (done % 256 === 0 || done === total)
          repo.reporter.progress("Indexing checkpoints", done, total);
      }
      tips[ref] = tip;
    }
  }

  async function add(undated: Row): Promise<void> {
    const { ref, commit } = undated;
    let size = 0;
    const record = await readRecord(repo, commit, { ref, onSize: (bytes) => (size = bytes) });
    if (isUnreadable(record)) {
      unreadable.push({ ref, commit, ...record });
      return writer.addKeys(undated, record.id ? [key.id(record.id)] : []);
    }
    const row = { ...undated, size, time: listedTime(record), created: createdTime(record) };
    const keys = keysOf(record, originOf(ref));
    for (const name of keys) if (ENUMERATED.test(name)) names.add(name);
    // An extension may be given up and started over, and its records would be seen twice.
    if (base.sequence === 0) observe?.(record, row);
    const kind = isEntry(record) ? "entryTexts" : record.kind === "amendment" && "amendmentTexts";
    if (kind && (store || text)) {
      const response = await responseToIndex(repo, commit, record);
      if (response === null) keys.push(key.longResponse);
      writer.addText(kind, row, searchableText(record, response ?? ""));
    }
    writer.addKeys(row, keys);
  }

  const rows = unreadRows();
  await Promise.all(
    Array.from({ length: Math.min(READERS, total + 1) }, async () => {
      for (const row of rows) await add(row);
    }),
  );
  const extended = { ...base, ...writer.finish(), tips, sequence, unreadable, names: [...names] };
  if (store) await publishIndex(repo, extended);
  return extended;
}

/** Null for one that is too long, which each search then reads for itself. */
async function responseToIndex(
  repo: Repository,
  commit: string,
  record: LogRecord,
): Promise<string | null> {
  const content = record.kind === "amendment" ? record.changes : record;
  if (!("responseInfo" in content)) return "";
  if ((content.responseInfo?.bytes ?? 0) > MAX_RESPONSE_INDEXED) return null;
  // A pulled record may understate the size.
  const blob = await repo.objects.read(`${commit}:${RESPONSE_FILE}`, MAX_RESPONSE_INDEXED);
  if (blob?.type !== "blob") return "";
  return blob.size > MAX_RESPONSE_INDEXED ? null : decodeText(blob.content);
}
