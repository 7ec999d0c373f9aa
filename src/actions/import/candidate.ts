import { isUnreadable, parseRecord } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { CommitDraft } from "../../git/commit-chain.js";
import { key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { RECORD_FILE } from "../../log/refs.js";
import { toCommitDraft, type NewRecord } from "../../log/stored.js";
import { UserError } from "../../support/errors.js";
import type { Candidate, Job, Taken } from "./plan.js";

// Indented this far, a record may be too deep to be read back.
const DEEP_INDENT = `\n${" ".repeat(32)}`;

export interface Checked extends Candidate {
  taken: Taken;
  draft(): CommitDraft;
}

/** Checks now that an entry can be stored, so that a bad one fails before anything is written. */
export function toCandidate(added: NewRecord<Entry>, line: number | undefined): Checked {
  const draft = toCommitDraft(added);
  const json = draft.files.find(([name]) => name === RECORD_FILE)?.[1];
  const stored = json?.includes(DEEP_INDENT) && parseRecord(json);
  if (stored && isUnreadable(stored)) throw new UserError(stored.detail);
  const { id, createdAt, private: secret = false } = added.record;
  const taken = { id, title: draft.subject, createdAt, private: secret, line };
  return { id, taken, caveat: undefined, draft: () => draft };
}

/** Runs one entry's share of the work, and names the entry in any complaint. */
export function about<T>(label: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const hint = "shorten or correct it, and try again";
    if (error instanceof RangeError) throw new UserError(`${label} is nested too deeply`, { hint });
    // One with a cause is the system's failure, not the entry's.
    if (!(error instanceof UserError) || error.cause) throw error;
    throw new UserError(`${label}: ${error.message}`, { hint });
  }
}

/** Those of some ids that a log here holds, a pulled one included. */
export async function heldIds(job: Job, ids: readonly string[]): Promise<Set<string>> {
  const held = new Set<string>();
  if (ids.length === 0) return held;
  const { records } = await (job.log ??= openLog(job.repo));
  for await (const { record } of records.find({ anyOf: ids.map(key.id) }, 256)) held.add(record.id);
  return held;
}
