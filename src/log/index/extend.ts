import { createdTime, isUnreadable, listedTime } from "../../entry/record.js";
import type { LogRecord } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { chunksOf, unique } from "../../support/lists.js";
import { decodeText } from "../../support/text.js";
import type { Chain } from "../chain.js";
import { ENUMERATED, key, keysOf } from "../keys.js";
import { originOf, RESPONSE_FILE } from "../refs.js";
import { searchableText } from "../searchable.js";
import { readRecord } from "../stored.js";
import { hashKey, type FullRow } from "./row.js";
import { MAX_ROWS, Segment } from "./segment.js";
import { publishIndex, storeSegment, type Index } from "./store.js";

/** What a ref has gained since it was indexed. */
export interface Backlog extends Chain {
  ref: string;
  tip: string;
}

export interface ExtendOptions {
  /** Whether to keep the result for later commands. */
  store: boolean;
  /** Whether the new rows need their searchable text. Stored rows always get it. */
  text: boolean;
  observe?: (record: LogRecord, ref: string) => void;
}

const MAX_TEXT_BYTES = 8 * 2 ** 20;
const MAX_RESPONSE_INDEXED = 2 ** 20;
const NO_TEXT = Buffer.alloc(0);

export async function extendIndex(
  repo: Repository,
  base: Index,
  backlogs: readonly Backlog[],
  options: ExtendOptions,
): Promise<Index> {
  const index = { ...base, tips: { ...base.tips }, unreadable: [...base.unreadable] };
  const segments = [...base.segments];
  const names = new Set(base.names);
  const total = backlogs.reduce((sum, { commits }) => sum + commits.length, 0);
  let rows: FullRow[] = [];
  let textBytes = 0;
  const closeSegment = (): void => {
    if (options.store) rows = absorbSmallSegments(segments, rows, repo.inHook);
    const segment = Segment.from(rows);
    segments.push(options.store ? storeSegment(repo, segment) : segment);
    [rows, textBytes] = [[], 0];
  };
  for (const { ref, tip, commits, gaps } of backlogs) {
    for (const commit of gaps) {
      index.unreadable.push({ ref, commit, problem: "missing", detail: "its commit is missing" });
    }
    for await (const read of readAhead(commits, (commit) => readRow(repo, ref, commit, options))) {
      for (const { commit, record, keys, text } of read) {
        const sequence = index.sequence++;
        if (isUnreadable(record)) index.unreadable.push({ ref, commit, ...record });
        else options.observe?.(record, ref);
        const [time, created] = isUnreadable(record)
          ? [0, 0]
          : [listedTime(record), createdTime(record)];
        for (const name of keys) if (ENUMERATED.test(name)) names.add(name);
        const keyHashes = unique(keys.map(hashKey));
        rows.push({ time, created, sequence, ref, commit, text, keyHashes });
        if (rows.length === MAX_ROWS || (textBytes += text.length) > MAX_TEXT_BYTES) closeSegment();
      }
      repo.reporter.progress("Indexing checkpoints", index.sequence - base.sequence, total);
    }
    index.tips[ref] = tip;
  }
  if (rows.length > 0) closeSegment();
  const extended = { ...index, segments, names: [...names] };
  if (options.store) await publishIndex(repo, extended);
  return extended;
}

/** Reads in batches, one ahead, so that git works on the next while we work on this one. */
async function* readAhead(
  commits: string[],
  read: (commit: string) => Promise<ReadRow>,
): AsyncGenerator<ReadRow[]> {
  let current: Promise<ReadRow[]> | undefined;
  for (const batch of chunksOf(commits, 128)) {
    const next = Promise.all(batch.map(read));
    // If the current batch fails, nothing awaits this one, so its own failure is ignored.
    next.catch(() => undefined);
    if (current) yield await current;
    current = next;
  }
  if (current) yield await current;
}

interface ReadRow {
  commit: string;
  record: Awaited<ReturnType<typeof readRecord>>;
  keys: string[];
  text: Buffer;
}

async function readRow(
  repo: Repository,
  ref: string,
  commit: string,
  { store, text }: ExtendOptions,
): Promise<ReadRow> {
  const record = await readRecord(repo, commit, { ref });
  if (isUnreadable(record)) {
    return { commit, record, keys: record.id ? [key.id(record.id)] : [], text: NO_TEXT };
  }
  const keys = keysOf(record, originOf(ref));
  if (!store && !text) return { commit, record, keys, text: NO_TEXT };
  const response = await responseToIndex(repo, commit, record);
  if (response === null) keys.push(key.longResponse);
  return { commit, record, keys, text: Buffer.from(searchableText(record, response ?? "")) };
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

/** Merges like a binary counter, so that there are few segments and each row is rewritten seldom. */
function absorbSmallSegments(segments: Segment[], added: FullRow[], inHook: boolean): FullRow[] {
  const maxRows = inHook ? MAX_ROWS / 16 : MAX_ROWS;
  let rows = added;
  let textBytes = rows.reduce((sum, row) => sum + row.text.length, 0);
  for (let last = segments.at(-1); last; last = segments.at(-1)) {
    textBytes += last.shape.textBytes;
    const fits = last.shape.rows + rows.length <= maxRows && textBytes <= MAX_TEXT_BYTES;
    if (!fits || last.shape.rows > Math.max(rows.length, 16)) break;
    rows = [...last.fullRows(), ...rows];
    segments.pop();
  }
  return rows;
}
