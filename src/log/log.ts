import { createdTime } from "../entry/record.js";
import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { collect } from "../support/lists.js";
import { Corrections, type Provenance } from "./corrections.js";
import { openIndex, type CurrentIndex, type IndexOptions } from "./index/open.js";
import type { Row } from "./index/row.js";
import { key } from "./keys.js";
import { RecordCache } from "./record-cache.js";
import { passes, Records } from "./records.js";
import { LOG_REF, originOf, RESPONSE_FILE } from "./refs.js";
import { shortlist, type Bounds } from "./shortlist.js";
import { readAttachment } from "./stored.js";

export interface Query extends Bounds {
  /** Runs on each entry that the keys let through, so it is as slow as they are loose. */
  where?: (entry: Entry) => boolean;
  limit?: number;
}

/** The private log and the pulled ones at one moment, as users see them. */
export class Log {
  readonly records: Records;
  private source: Pick<Records, "load">;
  private readonly corrections: Corrections;
  private anyRetirements: boolean | undefined;

  constructor(
    readonly repo: Repository,
    readonly index: CurrentIndex,
    /** The user's author key. Empty when nothing was pulled, and so nothing needs it. */
    readonly ownKey: string,
  ) {
    this.source = this.records = new Records(repo, index);
    this.corrections = new Corrections(this.records, (rows) => this.source.load(rows), ownKey);
  }

  /** The newest commit of the private log. */
  get tip(): string | null {
    return this.index.tips[LOG_REF] ?? null;
  }

  /** Newest first, once each, corrected, and without the forgotten. */
  async *entries(query: Query = {}, source = this.source): AsyncGenerator<Entry> {
    const limit = query.limit ?? Infinity;
    let [read, found] = [0, 0];
    if (limit === 0) return;
    for await (const batch of shortlist(this.records, query, query.limit ?? 16)) {
      while (batch.length > 0) {
        // Copies and corrections take some rows out, and the share so far says how many more to read.
        const needed = Math.ceil(((limit - found + 1) * read) / found);
        const rows = batch.splice(0, needed > 0 ? needed : Infinity);
        read += rows.length;
        for (const entry of await this.corrections.apply(await source.load(rows))) {
          if (!matches(entry, query)) continue;
          yield entry;
          if (++found === limit) return;
        }
      }
    }
  }

  list(query: Query = {}): Promise<Entry[]> {
    return collect(this.entries(query));
  }

  /** Like `list`, for a long answer that is often asked for. `name` stands for the query. */
  async listCached(name: string, query: Query): Promise<Entry[]> {
    const cache = new RecordCache(this.repo, this.index, this.records, name);
    const entries = await collect(this.entries(query, cache));
    await cache.save();
    return entries;
  }

  /** For a command that reads much the same few hundred entries each time. It must save the cache. */
  cacheAs(name: string): RecordCache {
    return (this.source = new RecordCache(this.repo, this.index, this.records, name));
  }

  async first(query: Query = {}): Promise<Entry | undefined> {
    return (await this.list({ ...query, limit: 1 }))[0];
  }

  /** The entry with this whole id. Our own wins over a teammate's that claims the same. */
  async get(id: string): Promise<Entry | undefined> {
    const found = await this.list({ keys: [key.id(id)] });
    return found.find((entry) => this.isOwn(entry)) ?? found[0];
  }

  /** Whether the user made it, here or on another machine. */
  isOwn({ sharedBy }: Entry): boolean {
    return !sharedBy || sharedBy.authorKey === this.ownKey;
  }

  get hasRetirements(): boolean {
    return (this.anyRetirements ??= this.records.count(key.hasRetires) > 0);
  }

  /** For a query's `anyOf`: what the user saved, here or on another machine. */
  get ownKeys(): string[] {
    return [key.local, key.sharedBy(this.ownKey)];
  }

  /** For a query's `anyOf`: what was pulled from others, without the copies of the user's own. */
  get teammateKeys(): string[] {
    const authors = Object.keys(this.index.tips).flatMap((ref) => originOf(ref)?.authorKey ?? []);
    return authors.filter((author) => author !== this.ownKey).map(key.sharedBy);
  }

  /** The values of an enumerated key. Some may belong only to forgotten entries. */
  names(kind: "author" | "conversation" | "items"): string[] {
    return this.index.names.flatMap((name) =>
      name.startsWith(`${kind}:`) ? name.slice(kind.length + 1) : [],
    );
  }

  /** The keys of the authors whose `name <email>` passes a test, for a query's `anyOf`. */
  authorKeys(isWanted: (author: string) => boolean): string[] {
    return this.names("author")
      .filter(isWanted)
      .map((author) => `author:${author}`);
  }

  async provenance(entry: Entry): Promise<Provenance | undefined> {
    const { provenances } = this.corrections;
    return provenances.get(entry) ?? provenances.get((await this.get(entry.id)) ?? entry);
  }

  /** The response, byte for byte. Null when there is none. */
  async response(entry: Entry): Promise<Buffer | null> {
    const commit = await this.responseCommit(entry);
    return commit ? readAttachment(this.repo, commit, RESPONSE_FILE) : null;
  }

  /** The commit that holds an entry's response, if it has one. */
  async responseCommit(entry: Entry): Promise<string | undefined> {
    const { original, amendments = [] } = (await this.provenance(entry)) ?? {};
    return (amendments.findLast(({ record }) => record.changes.responseInfo) ?? original)?.row
      .commit;
  }

  async attachment(entry: Entry, name: string): Promise<Buffer | null> {
    const found = await this.provenance(entry);
    return found ? readAttachment(this.repo, found.original.row.commit, name) : null;
  }

  /** The entries in some rows, in the rows' order, after their corrections and tombstones. */
  async replay(rows: readonly Row[]): Promise<Entry[]> {
    return this.corrections.apply(await this.source.load(rows));
  }

  /** Drops the rows that cannot match a query, without reading them. */
  async narrow(rows: Row[], query: Query): Promise<Row[]> {
    if (!query.keys?.length && !query.anyOf && !query.since && !query.until) return rows;
    // Looking no further back than the oldest row keeps a few new rows cheap in a long log.
    const oldest = rows.reduce((time, { created }) => Math.min(time, created), Date.now());
    const since = new Date(Math.max(oldest, query.since?.getTime() ?? -Infinity));
    const batches = await collect(shortlist(this.records, { ...query, since }, 256));
    const allowed = new Set(batches.flat().map(({ sequence }) => sequence));
    return rows.filter(({ sequence }) => allowed.has(sequence));
  }
}

/** Opens the logs as they are now. Later appends need a new `Log`. */
export async function openLog(repo: Repository, options: IndexOptions = {}): Promise<Log> {
  const index = await openIndex(repo, options);
  const hasPulled = Object.keys(index.tips).some((ref) => ref !== LOG_REF);
  const ownKey = hasPulled ? (await import("../entry/author-key.js")).ownAuthorKey(repo) : "";
  return new Log(repo, index, ownKey);
}

export function matches(entry: Entry, query: Query): boolean {
  const { since, until, where } = query;
  if (since && createdTime(entry) < since.getTime()) return false;
  if (until && createdTime(entry) > until.getTime()) return false;
  return passes(entry, entry.sharedBy, query) && (where?.(entry) ?? true);
}
