import { describeResponse } from "../entry/input.js";
import type { Amendment, Entry, Link, LogRecord, Tombstone } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import type { NewRecord } from "../log/stored.js";
import { createRedactor, type Redactor } from "../redaction/redactor.js";
import { decodeText, detectEncoding } from "../support/text.js";
import {
  allowedCopy,
  CONTENT,
  ENTRY,
  HEADER,
  LINK,
  TOMBSTONE,
  type Policy,
} from "./allowed-fields.js";

export interface Redaction {
  field: string;
  kind: string;
}

/** A record exactly as it leaves the machine. */
export interface Outgoing<Kind extends LogRecord = LogRecord> extends NewRecord<Kind> {
  redactions: Redaction[];
}

/** Makes the copies that go to a remote. */
export class Copier {
  private readonly redactor: Redactor;
  private redactions: Redaction[] = [];
  private field = "";

  constructor(repo: Repository) {
    const onRedaction = (kind: string): void =>
      void this.redactions.push({ field: this.field, kind });
    this.redactor = createRedactor(repo, { hidePlace: true, onRedaction });
  }

  /** Pass the corrected entry, so that what a correction replaced never leaves. */
  entry(entry: Entry, response: Buffer | null): Outgoing<Entry> {
    const record = this.copy(entry, ENTRY);
    const shared = this.response(response);
    return this.finish(
      { ...record, ...(shared && { responseInfo: describeResponse(shared) }) },
      shared,
    );
  }

  /** It carries the entry's present values, for the same reason, and nothing of a private one. */
  amendment(amendment: Amendment, entry: Entry, response: Buffer | null): Outgoing<Amendment> {
    const header = { ...this.copy(amendment, HEADER), target: amendment.target };
    if (entry.private) return this.finish({ ...header, changes: { private: true } });
    // Whatever was corrected while the entry was private has not been sent.
    const reopens = amendment.changes.private === false;
    const fields = Object.entries(entry).filter(([name]) => reopens || name in amendment.changes);
    const shared = this.response(response);
    const changes = {
      ...this.copy(Object.fromEntries(fields), CONTENT),
      ...(reopens && { private: false }),
      ...(shared && { responseInfo: describeResponse(shared) }),
    };
    return this.finish({ ...header, changes }, shared);
  }

  link(link: Link): Outgoing<Link> {
    return this.finish(this.copy(link, LINK));
  }

  tombstone(tombstone: Tombstone): Outgoing<Tombstone> {
    return this.finish(this.copy(tombstone, TOMBSTONE));
  }

  private copy<T extends object>(value: T, policy: Policy): T {
    return allowedCopy(value, policy, (text, field) => this.redact(text, field)) as T;
  }

  private redact(text: string, field: string): string {
    this.field = field;
    return this.redactor.text(text);
  }

  private response(bytes: Buffer | null): Buffer | undefined {
    if (!bytes) return undefined;
    const text = decodeText(bytes);
    const redacted = this.redact(text, "response");
    return redacted === text && detectEncoding(bytes).encoding === "utf-8"
      ? bytes
      : Buffer.from(redacted);
  }

  private finish<Kind extends LogRecord>(record: Kind, response?: Buffer): Outgoing<Kind> {
    return { record, response, redactions: this.redactions.splice(0) };
  }
}
