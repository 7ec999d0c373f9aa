import { formatRecord, isUnreadable, parseRecord, subjectOf } from "../entry/record.js";
import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import { openLog } from "../log/log.js";
import { toIncoming } from "../log/merge.js";
import type { NewRecord } from "../log/stored.js";
import { UserError } from "../support/errors.js";
import type { Candidate, Job, Taken } from "./plan.js";

/** Builds a record and checks that it can be stored and read back. Errors start with `label`. */
export function storable<Built extends NewRecord<Entry>>(label: string, build: () => Built): Built {
  try {
    const built = build();
    const stored = parseRecord(formatRecord(built.record));
    if (isUnreadable(stored)) throw new UserError(stored.detail);
    return built;
  } catch (error) {
    const hint = "shorten or correct it, and try again";
    if (error instanceof RangeError) throw new UserError(`${label} is nested too deeply`, { hint });
    throw error instanceof UserError ? new UserError(`${label}: ${error.message}`, { hint }) : error;
  }
}

export function toTaken(entry: Entry, line: number | undefined): Taken {
  const { id, createdAt } = entry;
  return { id, title: subjectOf(entry), createdAt, private: entry.private ?? false, line };
}

export function toCandidate(added: NewRecord<Entry>, line: number | undefined): Candidate {
  return { ...toIncoming(added), taken: toTaken(added.record, line) };
}

/** Those of some ids that a log here holds, a pulled one included. */
export async function heldIds({ repo }: Job, ids: readonly string[]): Promise<Set<string>> {
  const held = new Set<string>();
  if (ids.length === 0) return held;
  const { records } = await openLog(repo);
  for await (const { record } of records.find({ anyOf: ids.map(key.id) }, 256)) held.add(record.id);
  return held;
}
