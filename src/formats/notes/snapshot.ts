import type { Literal } from "../../markdown/chunks.js";
import { leftOpen } from "../../markdown/outline.js";
import { defined } from "../../support/json.js";
import { classify } from "./classify.js";
import { findDate } from "./dates.js";
import { gitFactsIn } from "./git-facts.js";
import { labelled, labelsIn } from "./labels.js";
import { SNAPSHOT_NAME } from "./names.js";
import { isRule, isTemplate, leftoverIn, plainSpaces, withoutSeparator } from "./note.js";
import type { Note, NoteFormat, Parsed } from "./note.js";
import { plainHeading, sectionsIn } from "./sections.js";

const HEADING = /^#[ \t]{0,8}([^\p{L}\p{N}#]{0,8})snapshot\b(.*)/iu;
const RESPONSE = /^##[ \t]{1,8}last response\b.*/im;
const ENTRY_BODY = /^\s*(?:##|[-*_ ]{0,4}(?:session|project|phase|status)\b[^:\n]{0,12}:)/i;
const INFERRED = /\(inferred\)/i;

export const snapshotNotes: NoteFormat = {
  name: "snapshot",
  fileName: SNAPSHOT_NAME,
  headingWord: /snapshot/i,
  // It holds whatever was pasted into a chat, even where someone committed it.
  isPersonal: true,
  parse: parseSnapshots,
};

/** The entries of a snapshot.md, in the file's order. */
function parseSnapshots(text: string): Parsed {
  const starts = entryStarts(plainSpaces(text));
  const parsed: Parsed = {
    notes: [],
    leftovers: leftoverIn(text, 0, starts[0] ?? text.length, "not part of a snapshot"),
  };
  for (const [at, start] of starts.entries()) {
    const block = withoutSeparator(text.slice(start, starts[at + 1]));
    const [heading = ""] = block.split("\n", 1);
    if (isTemplate(heading)) parsed.leftovers.push({ start, what: heading, reason: "a template" });
    else parsed.notes.push(toNote(block, heading, start));
  }
  return parsed;
}

/** An editor may have dropped the camera emoji. Then only a date marks an entry's heading. */
function isEntryHeading(line: string): boolean {
  const [, icon, rest = ""] = HEADING.exec(line) ?? [];
  if (icon === undefined) return false;
  const date = findDate(rest);
  const lead = rest.slice(0, date?.start ?? 0);
  return (
    icon.includes("📸") ||
    (!!date && /^\P{L}*(?:[a-z]{3,9},? )?$/iu.test(lead) && !/^ \p{L}/u.test(lead))
  );
}

/**
 * Responses are unfenced, so a fence or comment that one leaves open ends at the entry's rule. A
 * heading in a response, with no rule above it and no entry below it, is a quotation.
 */
function entryStarts(text: string): number[] {
  const starts: number[] = [];
  // What is open at the last heading, so that no part of the text is read twice.
  let open: Literal | undefined;
  let lastHeading = 0;
  let previous = "";
  let inResponse = false;
  for (const { 0: line, index: start } of text.matchAll(/^.*$/gm)) {
    const end = start + line.length;
    if (isEntryHeading(line)) {
      const isBare = inResponse && !ENTRY_BODY.test(text.slice(end, end + 200));
      const followsEntry = starts.length > 0 && isRule(previous);
      const sinceLast = `${open?.opener ?? ""}\n${text.slice(lastHeading, start)}`;
      open = followsEntry ? undefined : leftOpen(sinceLast);
      lastHeading = start;
      if (followsEntry || (!open && !isBare)) {
        starts.push(start);
        inResponse = false;
      }
    }
    inResponse ||= starts.length > 0 && RESPONSE.test(line);
    if (line.trim() !== "") previous = line;
  }
  return starts;
}

function toNote(block: string, heading: string, start: number): Note {
  const marker = RESPONSE.exec(plainSpaces(block));
  const head = block.slice(0, marker?.index);
  const after = marker ? block.slice(marker.index + marker[0].length) : "";
  const answer = after.slice(after.lastIndexOf("\n", after.search(/\S|$/)) + 1);
  const isLight =
    answer.length < 300 && /^\W*no new substantive response/i.test(plainSpaces(answer));
  const response = answer && !isLight ? `${answer}\n` : undefined;
  const [top, ...sections] = sectionsIn(head);
  const labels = labelsIn(top?.body ?? "");
  const [session, status] = [labelled(labels, "session"), labelled(labels, "status")];
  const { fields, ...report } = classify(head.slice(sections[0]?.start ?? head.length));
  const gitSection = sections.find((section) => plainHeading(section).startsWith("git"));
  return {
    start,
    text: response ? block.slice(0, -answer.length).trimEnd() : block,
    response,
    date: findDate(heading),
    ...report,
    fields: {
      ...fields,
      ...defined({
        title: [session, status].filter(Boolean).join(" — ") || undefined,
        session,
        status,
        project: labelled(labels, "project repo", "project", "repo"),
        phase: labelled(labels, "phase"),
        git: gitSection && gitFactsIn(gitSection.body),
        nextInferred: fields.next?.every((step) => INFERRED.test(step)) || undefined,
        bestAvailable: (!!response && /best.available/i.test(marker?.[0] ?? "")) || undefined,
      }),
    },
  };
}
