import { MAX_RECORD_BYTES, MAX_RESPONSE_BYTES, MAX_SHARED_RECORD_BYTES } from "../entry/limits.js";
import { formatRecord, parseRecord, subjectOf, type Unreadable } from "../entry/record.js";
import type { LogRecord } from "../entry/schema.js";
import type { CommitDraft } from "../git/commit-chain.js";
import { formatSignature } from "../git/object-format.js";
import type { Repository } from "../git/repository.js";
import { formatBytes } from "../support/text.js";
import { checkAttachments, readFiles } from "./attachments.js";
import { LOG_REF, originOf, RECORD_FILE, RESPONSE_FILE } from "./refs.js";

/** A record on its way into a log. */
export interface NewRecord<Kind extends LogRecord = LogRecord> {
  record: Kind;
  response?: Buffer;
  /** Other files for the commit's tree, by name. */
  attachments?: Record<string, Buffer>;
}

export function toCommitDraft({ record, response, attachments = {} }: NewRecord): CommitDraft {
  const attached = Object.entries(attachments);
  checkAttachments(attached);
  const files: [string, Buffer][] = [[RECORD_FILE, formatRecord(record)]];
  if (response) files.push([RESPONSE_FILE, response]);
  return {
    subject: subjectOf(record),
    signature: formatSignature(record.author, record.createdAt),
    files: [...files, ...attached],
  };
}

interface ReadOptions {
  /** The ref that holds the commit. A teammate's has a lower limit. */
  ref?: string;
  checked?: boolean;
  /** Lowers the limit, past which a record is not held and counts as oversized. */
  atMost?: number;
  onSize?: (bytes: number) => void;
}

/** The record in one of a log's commits, or why it cannot be read. */
export async function readRecord(
  repo: Repository,
  commit: string,
  { ref = LOG_REF, checked = false, atMost = Infinity, onSize }: ReadOptions = {},
): Promise<LogRecord | Unreadable> {
  const origin = originOf(ref);
  const limit = Math.min(atMost, origin ? MAX_SHARED_RECORD_BYTES : MAX_RECORD_BYTES);
  let start = "";
  const keepStart = (bytes: Buffer): void => {
    if (start.length < 64) start += bytes.toString("latin1", 0, 64);
  };
  const name = `${commit}:${RECORD_FILE}`;
  const blob = await repo.objects.read(name, limit, checked ? undefined : keepStart);
  if (blob?.type !== "blob") return { problem: "missing", detail: `its ${RECORD_FILE} is missing` };
  onSize?.(blob.size);
  if (blob.size <= limit) return parseRecord(blob.content, checked);
  // Push must know all that the user has shared, or it could not withdraw it.
  if (
    limit < atMost &&
    origin?.authorKey === (await import("../entry/author-key.js")).ownAuthorKey(repo)
  )
    return readRecord(repo, commit, { checked, atMost });
  const whole = `git show ${commit.slice(0, 12)}:${RECORD_FILE}`;
  const detail = `it is larger than ${formatBytes(limit)}; '${whole}' prints it`;
  return { problem: "oversized", detail, id: LEADING_ID.exec(start)?.[1] };
}

// Every release writes the id second, so an unread record can still be named, and purged.
const LEADING_ID = /^\{\s*"format":\s*\d+,\s*"id":\s*"([k-z]{16})"/;

/** Another file of a record's commit. Null when it is absent or past the limit. */
export async function readAttachment(
  repo: Repository,
  commit: string,
  name: string,
): Promise<Buffer | null> {
  const blob = await repo.objects.read(`${commit}:${name}`, MAX_RESPONSE_BYTES);
  return blob?.type === "blob" && blob.size <= MAX_RESPONSE_BYTES ? blob.content : null;
}

/** A commit as it is, to write again elsewhere, whatever its record's format. Null if damaged. */
export async function copyCommit(repo: Repository, commit: string): Promise<CommitDraft | null> {
  const [object, files] = await Promise.all([repo.objects.read(commit), readFiles(repo, commit)]);
  const [, name = "", email = "", date = "0 +0000", subject = ""] =
    /^author (.*?) <(.*?)> (\d+ [+-]\d{4})$[^]*?\n\n(.*)/m.exec(String(object?.content)) ?? [];
  if (!object || !files.some(([file]) => file === RECORD_FILE)) return null;
  const signature = formatSignature({ name, email }, "").replace(/0 \+0000$/, date);
  return { subject, signature, files };
}
