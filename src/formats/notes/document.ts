import { defined } from "../../support/json.js";
import { oneLine, truncate } from "../../support/text.js";
import { findDate } from "./dates.js";
import { gitFactsIn } from "./git-facts.js";
import { contentOf } from "./items.js";
import { labelled, labelsIn, type Labelled } from "./labels.js";
import { leftoverIn, plainSpaces, type Note, type NoteFormat, type Parsed } from "./note.js";
import { fieldsFrom, plainHeading, sectionsIn, type Section } from "./sections.js";

// The latest change first, since the file describes the work as it stood then.
const DATE_LABELS = [
  ...["last updated", "last update", "updated at", "updated", "last modified", "saved"],
  ...["date", "session date", "handoff date", "timestamp", "created at", "created", "generated"],
];
const GOAL = /^(?:current (?:work|task|focus)|objective|goal|task)s?\b/;

export const sessionNotes: NoteFormat = {
  name: "session",
  fileName: /(?:^|[^a-z])session[-_ ]?memory(?![a-z])/i,
  parse: parseDocument,
};

export const handoffNotes: NoteFormat = {
  name: "handoff",
  fileName: /(?:^|[^a-z])hand-?off(?![a-z])/i,
  parse: parseDocument,
};

/** A SESSION_MEMORY.md or HANDOFF.md, which is one entry. `name` is the file's. */
function parseDocument(text: string, name: string): Parsed {
  if (leftoverIn(text, 0, text.length, "").length === 0) return { notes: [], leftovers: [] };
  const sections = sectionsIn(text);
  const title = sections[0]?.depth === 1 ? sections[0] : undefined;
  const parts = sections.slice(title ? 1 : 0);
  // Further down, a date or a branch more likely belongs to something that the notes mention.
  const header = plainSpaces(text.slice(0, parts[1]?.start));
  const gitSection = parts.find((section) => /^git\b/.test(plainHeading(section)));
  const fields = fieldsFrom(parts);
  const labels = labelsIn(header);
  const goal = contentOf(parts.find((part) => GOAL.test(plainHeading(part)))?.body ?? "").items[0];
  const subject = goal ?? labelled(labels, "primary goal", "goal", "task") ?? title?.text ?? name;
  const note: Note = {
    start: 0,
    text: text.trim(),
    ...dateOf(labels, title, name),
    fields: defined({
      ...fields,
      title: truncate(oneLine(subject), 200),
      status: fields.status ?? labelled(labels, "status"),
      git: gitFactsIn(gitSection?.body ?? "") ?? gitFactsIn(header),
    }),
  };
  return { notes: [note], leftovers: [] };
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
