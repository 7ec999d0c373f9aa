import { posix } from "node:path";
import type { Entry } from "../../entry/schema.js";
import { numbersSuperseded, recordNumberOf } from "../../formats/notes/supersedes.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { uniqueBy } from "../../support/lists.js";
import type { Job } from "./plan.js";
import { retire } from "./versions.js";

/**
 * A decision record that also retires those of its folder which it says that it supersedes. People
 * often write that in the new record, and leave the old one's status as it was.
 */
export async function withSuperseded(job: Job, log: Log, entry: Entry): Promise<Entry> {
  const { format, source, text = "" } = entry.imported ?? {};
  if (format !== "decisions" || source === undefined) return entry;
  const planned = (job.decisionRecords ??= []);
  planned.unshift(entry);
  const numbers = entry.decisions.length > 0 ? numbersSuperseded(text) : [];
  if (numbers.length === 0) return entry;
  job.importedNotes ??= log.list({ keys: [key.local, key.importedNote] });
  const pathOf = ({ imported }: Entry): string => imported?.source ?? "";
  const next = { ...entry };
  for (const old of uniqueBy([...planned, ...(await job.importedNotes)], pathOf)) {
    const isBeside = old !== entry && posix.dirname(pathOf(old)) === posix.dirname(source);
    if (!isBeside || old.imported?.format !== format) continue;
    if (!numbers.includes(recordNumberOf(posix.basename(pathOf(old))))) continue;
    for (const decision of old.decisions) retire(next, "decision", decision, old);
  }
  return next;
}
