import type { Entry } from "../entry/schema.js";
import type { Log } from "../log/log.js";
import { redactDerived } from "../redaction/derived.js";
import { createRedactor } from "../redaction/redactor.js";
import { SessionLabels } from "../threads/session-labels.js";

/**
 * Entries for a file that is meant to be committed, without what redacting their text would miss:
 * a private entry's label, and the pieces of a secret. Pass them as the log gave them.
 */
export async function publishable(log: Log, entries: readonly Entry[]): Promise<Entry[]> {
  const labels = new SessionLabels(log);
  const redactor = createRedactor(log.repo);
  const safe: Entry[] = [];
  for (const entry of entries) {
    const labelled = entry.session === undefined ? entry : await labels.shareable(entry);
    safe.push(redactDerived(redactor, labelled));
  }
  return safe;
}
