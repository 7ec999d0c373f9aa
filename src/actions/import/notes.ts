import { basename } from "node:path";
import { MAX_INPUT_BYTES } from "../../entry/limits.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { importedId, wordsOf } from "../../formats/notes/identity.js";
import { NoteFile } from "../../formats/notes/note-file.js";
import { plainSpaces, type Note, type NoteFormat, type Parsed } from "../../formats/notes/note.js";
import type { NewRecord } from "../../log/stored.js";
import { draftEntry } from "../../record/draft.js";
import { readLimited } from "../../support/files.js";
import { defined } from "../../support/json.js";
import { oneLine } from "../../support/text.js";
import { about, heldIds, toCandidate } from "./candidate.js";
import { Calendar, type Dating } from "./dating.js";
import type { Candidate, Job, PassedOver, Plan, Source } from "./plan.js";
import { planSavepoints } from "./savepoints.js";
import { isTrackedSource } from "./source.js";

const FOREIGN =
  "rendered from another log ('pull' or an export brings its entries; if that log is lost, " +
  "import a copy without the '<!-- git-checkpoint' lines)";

/** The hand-kept entries and the savepoint tags of a text file. Undefined when it has neither. */
export async function planText(job: Job, source: Source): Promise<Plan | undefined> {
  const { path, label, origin = "" } = source;
  const file = new NoteFile(readLimited(path, MAX_INPUT_BYTES, label), basename(origin));
  const parsed = file.parse();
  const notes = parsed && (await planNotes(job, source, file, parsed));
  const tags = await planSavepoints(job, source, { file, personal: parsed?.format.isPersonal });
  if (!notes) return tags.candidates.length + tags.passedOver.length > 0 ? tags : undefined;
  return {
    ...notes,
    candidates: [...notes.candidates, ...tags.candidates],
    passedOver: [...notes.passedOver, ...tags.passedOver],
  };
}

async function planNotes(
  job: Job,
  source: Source,
  file: NoteFile,
  { format: { name: format, isPersonal }, notes, leftovers }: Parsed & { format: NoteFormat },
): Promise<Plan> {
  const isPrivate = job.options.private ?? (isPersonal || !(await isTrackedSource(job, source)));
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

interface EntryContext {
  format: string;
  dating: Dating;
  isPrivate: boolean;
}

function toRecord(
  { repo }: Job,
  source: Source,
  { text, date, fields, response: answer }: Note,
  { format, dating, isPrivate }: EntryContext,
): NewRecord<Entry> {
  const author = repo.author();
  const response = answer === undefined ? undefined : Buffer.from(answer);
  const undated =
    date && dating.stated ? plainSpaces(text).replace(plainSpaces(date.text), "") : text;
  const record = draftEntry(
    repo,
    defined({
      ...fields,
      id: importedId(format, author, dating.stated, wordsOf(undated), wordsOf(answer ?? "")),
      createdAt: dating.createdAt,
      author,
      title: fields.title || firstLine(text),
      private: isPrivate || undefined,
      imported: defined({ format, source: source.origin, text, dateInferred: dating.inferred }),
    }),
    response,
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
  const shown = file.rendered.flatMap(({ ids }) => ids);
  const held = await heldIds(job, shown);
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
