import * as v from "valibot";
import { UserError } from "../support/errors.js";
import { isObject, tryParseJson } from "../support/json.js";
import { escapeControls, formatBytes, oneLine, truncate } from "../support/text.js";
import { parseTimestamp } from "../support/time.js";
import { id as idSchema } from "./fields/common.js";
import { LISTS } from "./items.js";
import { FORMAT, MAX_RECORD_BYTES } from "./limits.js";
import { isEntry, recordSchemas } from "./schema.js";
import type { Entry, EntryInput, LogRecord, Tombstone } from "./schema.js";
import { describeIssue, firstIssue } from "./validate.js";

export interface Unreadable {
  problem: "missing" | "malformed" | "oversized" | "newer";
  detail: string;
  id?: string;
}

/**
 * Reads a stored entry.json. Fields that this release does not know are kept. `checked` says that
 * these very bytes have been read successfully before.
 */
export function parseRecord(bytes: Buffer, checked = false): LogRecord | Unreadable {
  const raw = tryParseJson(bytes.toString());
  if (!isObject(raw)) return { problem: "malformed", detail: "it is not a JSON object" };
  const id = v.is(idSchema, raw.id) ? raw.id : undefined;
  if (raw.kind === "tombstone" && v.is(idSchema, raw.target))
    return asTombstone(raw, raw.target, id);
  if (typeof raw.format === "number" && raw.format > FORMAT) {
    return { problem: "newer", detail: `it has format ${raw.format}; upgrade git-checkpoint`, id };
  }
  if (typeof raw.kind !== "string" || !Object.hasOwn(recordSchemas, raw.kind)) {
    return { problem: "malformed", detail: "its kind is unknown", id };
  }
  const issue = !checked && firstIssue(recordSchemas[raw.kind as keyof typeof recordSchemas], raw);
  if (issue) return { problem: "malformed", detail: describeIssue(issue), id };
  if (!checked && isTooDeep(raw, 32))
    return { problem: "malformed", detail: "it is nested too deeply", id };
  // The schema has vouched for the known fields, and the result of parsing lacks the others.
  const record = { ...raw, author: personIn(raw) } as unknown as LogRecord;
  return isEntry(record) ? completeEntry(record) : record;
}

export function isUnreadable(read: object): read is Unreadable {
  return !("kind" in read) && "problem" in read;
}

/** A tombstone counts whatever its format. Otherwise a newer one could not hide its entry here. */
function asTombstone(raw: Record<string, unknown>, target: string, id = target): Tombstone {
  const dated = typeof raw.createdAt === "string" && parseTimestamp(raw.createdAt);
  const createdAt = dated ? String(raw.createdAt) : "1970-01-01T00:00:00+00:00";
  return {
    format: FORMAT,
    id,
    kind: "tombstone",
    createdAt,
    author: personIn(raw),
    target,
    ...(raw.purge === true && { purge: true }),
  };
}

function personIn({ author }: Record<string, unknown>): Entry["author"] {
  const { name, email } = isObject(author) ? author : {};
  return {
    name: typeof name === "string" ? name : "",
    email: typeof email === "string" ? email : "",
  };
}

function isTooDeep(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isTooDeep(item, levels - 1));
}

export type EntryDraft = EntryInput & Pick<Entry, "id" | "createdAt" | "author">;

const NEVER_STORED = new Set([
  "response",
  "responseBase64",
  "sharedBy",
  "amendedAt",
  "retired",
  "closed",
  "__proto__",
]);

/** Fills in what every entry has, in the order that `--json` prints it. */
export function completeEntry(draft: EntryDraft): Entry {
  const { id, kind = "snapshot", createdAt, author, title = "", session, status, git } = draft;
  const entry: Record<string, unknown> = { format: FORMAT, id, kind, createdAt, author, title };
  if (session !== undefined) entry.session = session;
  if (status !== undefined) entry.status = status;
  for (const name of LISTS) entry[name] = draft[name] ?? [];
  entry.git = git
    ? { branch: null, head: null, subject: null, upstream: null, changes: [], ...git }
    : null;
  // Every entry that is read comes through here, and rest patterns would copy it four times.
  for (const name of Object.keys(draft) as (keyof EntryDraft)[]) {
    if (!Object.hasOwn(entry, name) && !NEVER_STORED.has(name) && draft[name] !== undefined)
      entry[name] = draft[name];
  }
  return entry as Entry;
}

/** The bytes of entry.json. Refuses what could not be read back. */
export function formatRecord(record: LogRecord, limit = MAX_RECORD_BYTES): Buffer {
  const bytes = Buffer.from(`${JSON.stringify(record, null, 2)}\n`);
  if (bytes.length > limit) {
    throw new UserError(`the entry is larger than the limit of ${formatBytes(limit)}`, {
      hint: "pass long text with --response-file",
    });
  }
  const issue = firstIssue(recordSchemas[record.kind], record);
  if (issue) throw new UserError(`cannot store the record: ${describeIssue(issue)}`);
  return bytes;
}

/** One line that stock git can print safely: a commit's subject, or a note's line. */
export function subjectOf(record: LogRecord): string {
  if (record.kind === "link") return `Link checkpoints to ${record.commit.slice(0, 12)}`;
  if (record.kind === "amendment") return `Amend ${record.target}`;
  if (record.kind === "tombstone") return `Forget ${record.target}`;
  return escapeControls(truncate(oneLine(record.title), 200)) || record.id;
}

/** When a record was made, in milliseconds. */
export function createdTime({ createdAt }: Pick<LogRecord, "createdAt">): number {
  return parseTimestamp(createdAt)?.getTime() ?? 0;
}

/** When a record was made, in seconds, as git writes times. */
export const createdSecond = (record: LogRecord): number => Math.floor(createdTime(record) / 1000);

/** What lists sort by, in milliseconds. */
export function listedTime(record: LogRecord): number {
  const moved = record.listedAt === undefined ? 0 : createdTime({ createdAt: record.listedAt });
  return moved === 0 ? createdTime(record) : Math.max(moved, createdTime(record));
}
