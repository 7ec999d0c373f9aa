import { describeResponse } from "../../entry/input.js";
import { completeEntry, createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { NewRecord } from "../../log/stored.js";
import { defined } from "../../support/json.js";
import { oneLine } from "../../support/text.js";
import { about, heldIds, toCandidate } from "../../actions/import/candidate.js";
import { importedId, wordsOf } from "./identity.js";
import type { Candidate, Job, PassedOver, Plan, Source } from "../../actions/import/plan.js";
import { isTracked } from "../../actions/import/tracking.js";
import { Calendar, type Dating } from "./dating.js";
import type { NoteFile } from "./note-file.js";
import { plainSpaces, type Note, type NoteFormat } from "./note.js";

const FOREIGN =
  "rendered from another log ('pull' or an export brings its entries; if that log is lost, " +
  "import a copy without the '<!-- git-checkpoint' lines)";

/** The entries of a hand-kept file. Undefined when it is in none of the formats. */
export async function planNotes(
  job: Job,
  source: Source,
  file: NoteFile,
): Promise<Plan | undefined> {
  const parsed = file.parse();
  if (!parsed) return undefined;
  const { format, notes, leftovers } = parsed;
  // snapshot.md holds whatever was pasted into a chat, even where someone committed it.
  const isPrivate =
    job.options.private ?? (format === "snapshot" || !(await isTracked(job, source)));
  const dates = notes.flatMap(({ date }) => date ?? []);
  const calendar = new Calendar(job, source, dates);
  const candidates: Candidate[] = [];
  const times: number[] = [];
  for (const note of notes) {
    const line = file.lineOf(note.start);
    const dating = await calendar.date(note.date, file.lineOf(note.dateOffset ?? note.start));
    const candidate = about(`the entry on line ${line} of ${source.label}`, () =>
      toCandidate(toRecord(job, source, note, { format, dating, isPrivate }), line),
    );
    candidates.push({ ...candidate, caveat: dating.caveat });
    times.push(createdTime(dating));
  }
  // Entries of one day list by position. The formats put the newest first; some people append.
  if ((times[0] ?? 0) >= (times.at(-1) ?? 0)) candidates.reverse();
  const { present, passedOver } = await accountForRendered(job, file);
  for (const { start, ...why } of leftovers) passedOver.push({ line: file.lineOf(start), ...why });
  return { format, candidates, present, passedOver };
}

interface Placing {
  format: NoteFormat;
  dating: Dating;
  isPrivate: boolean;
}

function toRecord(
  { repo }: Job,
  source: Source,
  { text, date, fields, response: answer }: Note,
  { format, dating, isPrivate }: Placing,
): NewRecord<Entry> {
  const author = repo.author();
  const response = answer === undefined ? undefined : Buffer.from(answer);
  const undated =
    date && dating.stated ? plainSpaces(text).replace(plainSpaces(date.text), "") : text;
  const record = completeEntry(
    defined({
      ...fields,
      id: importedId(format, author, dating.stated, wordsOf(undated), wordsOf(answer ?? "")),
      createdAt: dating.createdAt,
      author,
      title: fields.title || firstLine(text),
      private: isPrivate || undefined,
      responseInfo: response && describeResponse(response),
      imported: defined({ format, source: source.origin, text, dateInferred: dating.inferred }),
    }),
  );
  return { record, response };
}

function firstLine(text: string): string {
  return oneLine(text.slice(0, 300).split("\n", 1).join("").replace(/^#+/, ""));
}

/** A rendered block is a view of entries, so importing it would only make a poorer copy. */
async function accountForRendered(
  job: Job,
  file: NoteFile,
): Promise<{ present: number; passedOver: PassedOver[] }> {
  const held = await heldIds(
    job,
    file.rendered.flatMap(({ ids }) => ids),
  );
  const foreign = file.rendered.filter(({ ids }) => ids.some((id) => !held.has(id)));
  return {
    present: file.rendered.length - foreign.length,
    passedOver: foreign.map(({ start, end }) => ({
      line: file.lineOf(start),
      what: firstLine(file.text.slice(start, end)),
      reason: FOREIGN,
    })),
  };
}
