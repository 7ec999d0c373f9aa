import { contentSchema, type Amendment, type Entry, type LogRecord } from "../entry/schema.js";
import type { Row } from "./index/row.js";
import { LOG_REF, type Origin } from "./refs.js";

/** A record as it was stored, and where. */
export interface Stored<Kind extends LogRecord = LogRecord> {
  record: Kind;
  row: Row;
  /** Undefined in the private log. */
  origin: Origin | undefined;
}

/** Applies corrections, oldest first. */
export function applyAmendments(entry: Entry, amendments: readonly Amendment[]): Entry {
  return amendments.reduce((current, { changes, createdAt }) => {
    const { titleInferred, nextInferred, ...kept } = current;
    const stillInferred = {
      ...(titleInferred && changes.title === undefined && { titleInferred }),
      ...(nextInferred && changes.next === undefined && { nextInferred }),
    };
    return { ...kept, ...stillInferred, ...amendable(changes), amendedAt: createdAt };
  }, entry);
}

/** A correction from elsewhere must not reach an entry's id, author or git state. */
function amendable(changes: Amendment["changes"]): Amendment["changes"] {
  const known = Object.entries(changes).filter(
    ([name]) => name === "responseInfo" || Object.hasOwn(contentSchema.entries, name),
  );
  return Object.fromEntries(known);
}

/** Anyone who can push can write to our shared ref, so nothing pulled may touch a private entry. */
export function trustedAmendments(
  original: Stored<Entry>,
  amendments: Stored<Amendment>[],
): Stored<Amendment>[] {
  const own = amendments.filter(({ origin }) => !origin);
  if (original.origin || own.length === amendments.length) return amendments;
  const changes = own.map(({ record }) => record);
  return applyAmendments(original.record, changes).private ? own : amendments;
}

/** Of two copies of one record, the one to show: our own, else the first by ref and position. */
export function outranks(a: Row, b: Row): boolean {
  if (a.ref === b.ref) return a.sequence < b.sequence;
  return a.ref === LOG_REF || (b.ref !== LOG_REF && a.ref < b.ref);
}
