import { join } from "node:path";
import type { LogRecord } from "../entry/schema.js";
import { makeSharedFolder } from "../git/permissions.js";
import type { Repository } from "../git/repository.js";
import { writeFileAtomic } from "../support/atomic-write.js";
import { readIfExists, tryUnlink } from "../support/files.js";
import { fromCheckedJson, toCheckedJson } from "./checked-json.js";
import type { CurrentIndex } from "./index/open.js";
import { hashKey, type Row } from "./index/row.js";
import type { Records } from "./records.js";
import { originOf } from "./refs.js";
import type { Stored } from "./replay.js";
import { INDEX_FOLDER } from "./side-files.js";

/** Asking git for fewer records than this is quicker than writing the file again. */
const MIN_MISSED = 32;
/** The time of a large record goes into its bytes, which a cache would not spare. */
const MAX_RECORD_BYTES = 32 * 1024;
const MAX_BYTES = 16 * 2 ** 20;

type Pair = [commit: string, record: LogRecord];

/**
 * Keeps the records that a command read in one file, since git takes three objects to find each.
 * A commit's record never changes, and the index still says which commits count, so the file cannot
 * go out of date. It is in the index's folder, so whatever deletes the index deletes it too.
 */
export class RecordCache {
  private readonly folder: string;
  private readonly path: string;
  private readonly known: Map<string, LogRecord>;
  /** What this command has asked git for, by commit. Undefined stands for an unreadable record. */
  private readonly asked = new Map<string, Promise<LogRecord | undefined>>();
  private readonly used = new Map<string, LogRecord>();
  private bytesUsed = 0;

  constructor(
    private readonly repo: Repository,
    private readonly index: CurrentIndex,
    private readonly records: Records,
    name: string,
  ) {
    this.folder = join(repo.stateDir, INDEX_FOLDER);
    this.path = join(this.folder, `records-${hashKey(name).toString(36)}`);
    this.known = new Map(readPairs(this.path));
  }

  /** Like `Records.load`, but git is asked for no small record twice. */
  async load(rows: readonly Row[]): Promise<Stored[]> {
    const missing = rows.filter(({ commit }) => !this.known.has(commit));
    const read = await Promise.all(missing.map((row) => this.ask(row)));
    const loaded: Stored[] = [];
    let next = 0;
    for (const row of rows) {
      const record = this.known.get(row.commit) ?? read[next++];
      if (!record) continue;
      if (this.hasRoomFor(row) && !this.used.has(row.commit)) {
        this.used.set(row.commit, record);
        this.bytesUsed += row.size;
      }
      loaded.push({ record, row, origin: originOf(row.ref) });
    }
    return loaded;
  }

  private ask(row: Row): Promise<LogRecord | undefined> {
    const record =
      this.asked.get(row.commit) ?? this.records.load([row]).then(([stored]) => stored?.record);
    if (this.hasRoomFor(row)) this.asked.set(row.commit, record);
    return record;
  }

  private hasRoomFor({ size }: Row): boolean {
    return size <= MAX_RECORD_BYTES && this.bytesUsed < MAX_BYTES;
  }

  /** Replaces the file with what was loaded, if that is worth its time. */
  async save(): Promise<void> {
    const { repo, known, used } = this;
    const pairs = [...used];
    if (pairs.filter(([commit]) => !known.has(commit)).length < MIN_MISSED) return;
    try {
      makeSharedFolder(repo, this.folder);
      writeFileAtomic(this.path, toCheckedJson(pairs), { mode: 0o600, durable: false });
    } catch {
      // A read-only repository, as in an agent's sandbox, is only slower.
      return;
    }
    // A purge moves a ref and then deletes the folder, and may have done both since we read.
    const moved = Object.entries(this.index.tips).map(
      async ([ref, tip]) => (await repo.objects.resolve(ref)) !== tip,
    );
    if ((await Promise.all(moved)).includes(true)) tryUnlink(this.path);
  }
}

/** Empty when the file is absent, damaged or of another version. */
function readPairs(path: string): Pair[] {
  try {
    return (fromCheckedJson(readIfExists(path) ?? "") as Pair[] | undefined) ?? [];
  } catch {
    return [];
  }
}
