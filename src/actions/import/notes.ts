import { sep } from "node:path";
import { MAX_INPUT_BYTES } from "../../entry/limits.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { importedId, wordsOf } from "../../formats/notes/identity.js";
import { NoteFile, type Document, type KnownNotes } from "../../formats/notes/note-file.js";
import { plainSpaces, type Note } from "../../formats/notes/note.js";
import { openLog } from "../../log/log.js";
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
import { withSuperseded } from "./superseded.js";
import { understoodIn } from "./understood.js";
import { Versions } from "./versions.js";

const FOREIGN =
  "rendered from another log ('pull' or an export brings its entries; if that log is lost, " +
  "import a copy without the '<!-- git-checkpoint' lines)";

/** The hand-kept entries and the savepoint tags of a text file. Undefined when it has neither. */
export async function planText(job: Job, source: Source): Promise<Plan | undefined> {
  const { path, label, origin = "" } = source;
  const file = new NoteFile(readLimited(path, MAX_INPUT_BYTES, label), origin.replaceAll(sep, "/"));
  const known = file.parse();
  const tags = await planSavepoints(job, source, { file, personal: known?.format.isPersonal });
  const hasTags = tags.candidates.length > 0;
  const document = file.readRest(known, { isNamed: !source.isFound, hasTags });
  if (!known && !document) return hasTags || tags.passedOver.length > 0 ? tags : undefined;
  const notes = await planNotes(job, source, file, known, document);
  return {
    ...notes,
    format: !known && hasTags ? tags.format : notes.format,
    candidates: [...notes.candidates, ...tags.candidates],
    passedOver: [...notes.passedOver, ...tags.passedOver],
  };
}

async function planNotes(
  job: Job,
  source: Source,
  file: NoteFile,
  known: KnownNotes | undefined,
  document: Document | undefined,
): Promise<Plan> {
  const { notes = [], leftovers = [] } = known ?? {};
  const format = known?.format.name ?? document?.format ?? "";
  const log = await (job.log ??= openLog(job.repo));
  const versions = await Versions.of(log, source.origin);
  const isPrivate =
    job.options.private ??
    (known?.format.isPersonal || versions.arePrivate || !(await isTrackedSource(job, source)));
  const all = document ? [...notes, document] : notes;
  const calendar = new Calendar(
    job,
    source,
    all.flatMap(({ date, asOf }) => [date ?? [], asOf ?? []].flat()),
  );
  const draft = async (note: Note, name: string, isWhole: boolean): Promise<Drafted> => {
    const line = file.lineOf(note.start);
    const dateLine = file.lineOf(note.dateOffset ?? note.start);
    const dating = await (isWhole
      ? calendar.dateDocument(note.date, note.asOf, dateLine)
      : calendar.date(note.date, dateLine));
    return {
      note,
      line,
      dating,
      ...toRecord(job, source, note, { format: name, dating, isPrivate }),
    };
  };
  const drafts: Drafted[] = [];
  for (const note of notes) drafts.push(await draft(note, format, !known?.format.headingWord));
  // Entries of one day list by position. The formats put the newest first; some people append.
  const times = drafts.map(({ dating }) => createdTime(dating));
  if ((times[0] ?? 0) >= (times.at(-1) ?? 0)) drafts.reverse();
  if (document) {
    // What stands around a file's entries is as current as the latest of them, and lists below it.
    const asOf = drafts.at(-1)?.note.date ?? document.asOf;
    drafts.unshift(await draft({ ...document, asOf }, document.format, true));
  }

  const siblings = new Set(drafts.map(({ record }) => record.id));
  const candidates: Candidate[] = [];
  for (const { note, line, dating, record: drafted, response } of drafts) {
    const record = await withSuperseded(job, log, await versions.follow(drafted, siblings));
    const candidate = about(`the entry on line ${line} of ${source.label}`, () =>
      toCandidate({ record, response }, line),
    );
    candidates.push({
      ...candidate,
      caveat: dating.caveat,
      understood: understoodIn(record, note),
    });
  }
  const { present, passedOver } = await accountForRendered(job, file);
  for (const { start, what, reason, text } of leftovers) {
    if (!document || text === undefined)
      passedOver.push({ line: file.lineOf(start), what, reason });
  }
  return { format, candidates, present, passedOver };
}

interface Drafted extends NewRecord<Entry> {
  note: Note;
  line: number;
  dating: Dating;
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
