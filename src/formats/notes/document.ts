import { frontMatterEnd } from "../../markdown/outline.js";
import { defined } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import { oneLine, truncate } from "../../support/text.js";
import { Classifier } from "./classify.js";
import { findDate, type WrittenDate } from "./dates.js";
import { recordIn } from "./decision-record.js";
import { gitFactsIn } from "./git-facts.js";
import { contentOf } from "./items.js";
import { labelled, labelsIn, type Labelled } from "./labels.js";
import { HANDOFF_NAME, SESSION_NAME, type NameHint } from "./names.js";
import { leftoverIn, plainSpaces, type Note, type NoteFormat, type Parsed } from "./note.js";
import { plainHeading, sectionsIn, type Section } from "./sections.js";

// The latest change first, since the file describes the work as it stood then.
const DATE_LABELS = [
  ...["last updated", "last update", "updated at", "updated", "last modified", "saved"],
  ...["date", "session date", "handoff date", "timestamp", "created at", "created", "generated"],
];
const GOAL = /^(?:current (?:work|task|focus)|objective|goal|task)s?\b(?<!tasks)/;

/** Parsing takes seconds for each megabyte, so the rest of a longer file is kept only as text. */
const MAX_CLASSIFIED_LENGTH = 2 ** 21;

export const sessionNotes: NoteFormat = { name: "session", fileName: SESSION_NAME, parse };
export const handoffNotes: NoteFormat = { name: "handoff", fileName: HANDOFF_NAME, parse };

function parse(text: string, name: string): Parsed {
  if (leftoverIn(text, 0, text.length, "").length === 0) return { notes: [], leftovers: [] };
  return { notes: [readDocument(text, name)], leftovers: [] };
}

/** Reads a whole file as one entry. `name` is the file's. */
export function readDocument(
  whole: string,
  name: string,
  hint?: NameHint,
): Note & { isRecord: boolean } {
  const text = whole.slice(0, MAX_CLASSIFIED_LENGTH);
  const sections = sectionsIn(text);
  const title = sections[0]?.depth === 1 ? sections[0] : undefined;
  const parts = sections.slice(title ? 1 : 0);
  // Further down, a date or a branch more likely belongs to something that the notes mention.
  const header = plainSpaces(text.slice(0, parts[1]?.start));
  const labels = labelsIn(header);
  const base = { start: 0, text: whole.trim(), ...dateOf(labels, title, name) };

  const classifier = new Classifier(text);
  const matter = text.slice(0, frontMatterEnd(text));
  const mayBeRecord = !hint?.topic && ![SESSION_NAME, HANDOFF_NAME].some((each) => each.test(name));
  const record = mayBeRecord && recordIn(classifier.top, hint?.isRecord ? "named" : "none", matter);
  if (record) {
    classifier.addRecord(record);
    const { fields, ...report } = classifier.result();
    const named = { title: truncate(record.title || name, 200), status: record.status };
    // The date may share a line with the status.
    const asOf = findDate(/\bdate\W{0,3}:(.*)/i.exec(header)?.[1] ?? "");
    return { ...base, ...report, asOf, fields: defined({ ...fields, ...named }), isRecord: true };
  }

  const isMemory = /^(?:project |long.term )?memory\b(?! bank)/i.test(classifier.top.title);
  const topic = hint?.topic ?? (isMemory ? "context" : undefined);
  const { fields, ...report } = classifier.read(topic).result();
  const { latest, top } = classifier;
  if (text !== whole) report.textOnly.push("all after the first 2 MiB");
  const gitSection = parts.find((section) => /^git\b/.test(plainHeading(section)));
  const goalSection = parts.find((part) => GOAL.test(plainHeading(part)));
  const goal =
    contentOf(goalSection?.body ?? "").items[0]?.text ??
    labelled(labels, "primary goal", "goal", "task");
  const [first] = top.children;
  const heading = top.title || (first?.depth === 1 ? first.title : "");
  const subject = latest.title
    ? unique([heading, latest.title]).filter(Boolean).join(": ")
    : (goal ?? (heading || name));
  return {
    ...base,
    ...report,
    asOf: latest.date ?? lastStamp(text),
    fields: defined({
      ...fields,
      title: truncate(oneLine(subject), 200),
      status: fields.status ?? (latest.title ? undefined : labelled(labels, "status")),
      git: gitFactsIn(gitSection?.body ?? "") ?? gitFactsIn(header),
    }),
    isRecord: false,
  };
}

function dateOf(
  labels: Map<string, Labelled>,
  title: Section | undefined,
  name: string,
): Pick<Note, "date" | "dateOffset"> {
  const places = [
    ...DATE_LABELS.flatMap((label) => labels.get(label) ?? []),
    { value: title?.text ?? "", start: title?.start },
    { value: name, start: 0 },
  ];
  for (const { value, start } of places) {
    const date = findDate(value);
    if (date) return { date, dateOffset: start };
  }
  return { date: undefined };
}

/** The latest of the times that open a log's lines, or that a "Last updated" at the foot gives. */
function lastStamp(text: string): WrittenDate | undefined {
  const stamps = text.match(
    /(?<=^[-*_ []{0,8})\d{4}-\d\d-\d\d[ T]\d\d:[\d:]{2,5}|(?<=^[-*_ ]{0,4}last updated[*_: ]{1,6})\d{4}-\d\d-\d\d/gim,
  );
  return findDate(stamps?.sort().at(-1) ?? "");
}
