import { describeResponse } from "../../entry/input.js";
import type { Amendment, Entry, Link, LogRecord, Tombstone } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import type { NewRecord } from "../../log/stored.js";
import { redactDerived } from "../../redaction/derived.js";
import { createRedactor, type Redactor } from "../../redaction/redactor.js";
import { decodeText, detectEncoding } from "../../support/text.js";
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
  private readonly redactors = new Map<string | undefined, Redactor>();
  private redactor: Redactor;
  private redactions: Redaction[] = [];
  private field = "";

  /** `roots` are the clone's work trees. */
  constructor(
    private readonly repo: Repository,
    private readonly roots: readonly string[],
  ) {
    this.redactor = this.redactorFor(undefined);
  }

  /** Pass the corrected entry, so that what a correction replaced never leaves. */
  entry(entry: Entry, original: Entry, response: Buffer | null): Outgoing<Entry> {
    const record = this.attributed(this.begin(entry, original), ENTRY);
    const shared = this.response(response);
    return this.finish(
      { ...record, ...(shared && { responseInfo: describeResponse(shared) }) },
      shared,
    );
  }

  /** It carries the entry's present values, for the same reason, and nothing of a private one. */
  amendment(
    amendment: Amendment,
    entry: Entry,
    original: Entry,
    response: Buffer | null,
  ): Outgoing<Amendment> {
    const present = this.begin(entry, original);
    // Whatever was corrected while the entry was private has not been sent.
    const reopens = amendment.changes.private === false;
    const goes = (name: string): boolean =>
      !entry.private && (reopens || name in amendment.changes);
    this.redactions = this.redactions.filter(({ field }) => goes(field.replace(/\..*/, "")));
    const header = { ...this.attributed(amendment, HEADER), target: amendment.target };
    if (entry.private) return this.finish({ ...header, changes: { private: true } });
    const fields = Object.entries(present).filter(([name]) => goes(name));
    const shared = this.response(response);
    const changes = {
      ...this.copy(Object.fromEntries(fields), CONTENT),
      ...(reopens && { private: false }),
      ...(shared && { responseInfo: describeResponse(shared) }),
    };
    return this.finish({ ...header, changes }, shared);
  }

  link(link: Link): Outgoing<Link> {
    return this.finish(this.attributed(link, LINK));
  }

  tombstone(tombstone: Tombstone): Outgoing<Tombstone> {
    return this.finish(this.attributed(tombstone, TOMBSTONE));
  }

  /** Takes up an entry, and redacts the fields that cannot be judged one at a time. */
  private begin(entry: Entry, original: Entry): Entry {
    this.redactor = this.redactorFor(entry.git?.worktree);
    const onField = (field: string): void => void (this.field = field);
    return redactDerived(this.redactor, entry, { original, onField });
  }

  /** The work tree that an entry was saved in may since have been moved or removed. */
  private redactorFor(savedIn: string | undefined): Redactor {
    const redactor =
      this.redactors.get(savedIn) ??
      createRedactor(this.repo, {
        hidePlace: savedIn === undefined ? this.roots : [savedIn, ...this.roots],
        onRedaction: (kind) => void this.redactions.push({ field: this.field, kind }),
      });
    this.redactors.set(savedIn, redactor);
    return redactor;
  }

  /** What was saved before git had an identity bears only the name of the login account. */
  private attributed<T extends LogRecord>(record: T, policy: Policy): T {
    const isAnonymous = record.author.email === "" && !("imported" in record && record.imported);
    return this.copy(isAnonymous ? { ...record, author: this.repo.author() } : record, policy);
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
