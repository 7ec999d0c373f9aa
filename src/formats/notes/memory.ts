import { defined } from "../../support/json.js";
import { oneLine } from "../../support/text.js";
import { classify } from "./classify.js";
import { findDate } from "./dates.js";
import { contentOf } from "./items.js";
import { isTemplate, leftoverIn, withoutSeparator } from "./note.js";
import type { Note, NoteFormat, Parsed } from "./note.js";
import { plainHeading, sectionsIn, type Section } from "./sections.js";

const OUTSIDE = "not a State Snapshot";

const isSnapshot = (section: Section): boolean => /^state\s+snapshot\b/.test(plainHeading(section));

export const memoryNotes: NoteFormat = {
  name: "memory",
  fileName: /^memory\.md$/i,
  headingWord: /snapshot/i,
  parse: parseMemory,
};

/** The State Snapshots of a MEMORY.md, in the file's order. */
function parseMemory(text: string): Parsed {
  const blocks: [Section, ...Section[]][] = [];
  for (const section of sectionsIn(text)) {
    const open = blocks.at(-1);
    const isInside = open && section.depth > Math.max(open[0].depth, isSnapshot(open[0]) ? 1 : 2);
    if (isInside && !isSnapshot(section)) open.push(section);
    else blocks.push([section]);
  }
  const firstStart = blocks[0]?.[0].start ?? text.length;
  const parsed: Parsed = { notes: [], leftovers: leftoverIn(text, 0, firstStart, OUTSIDE) };
  for (const [at, [top]] of blocks.entries()) {
    const end = blocks[at + 1]?.[0].start ?? text.length;
    if (isSnapshot(top) && !isTemplate(top.text)) {
      parsed.notes.push(toNote(withoutSeparator(text.slice(top.start, end)), top));
    } else {
      const found = leftoverIn(text, top.start, end, OUTSIDE);
      const template = isSnapshot(top) && { reason: "a template", text: undefined };
      parsed.leftovers.push(...found.map((each) => ({ ...each, ...template })));
    }
  }
  return parsed;
}

function toNote(text: string, top: Section): Note {
  const heading = oneLine(top.text);
  const date = findDate(heading);
  const { fields, ...report } = classify(text.slice(top.end - top.start + top.body.length));
  // Blocks from before the format had sections are one list.
  const lead = contentOf(top.body).items.map((item) => item.text);
  return {
    start: top.start,
    text,
    date,
    ...report,
    fields: defined({
      ...fields,
      ...labelAndHeadline(date ? heading.replace(date.text, "") : heading),
      findings: [...lead, ...(fields.findings ?? [])],
    }),
  };
}

/** From `State Snapshot (, label — headline)`. The longest kind of dash separates the two. */
function labelAndHeadline(heading: string): { session?: string; title?: string } {
  const rest = heading.replace(/^.*?snapshot[*_: ]*/i, "");
  const inner = rest.startsWith("(") ? rest.slice(1).replace(/\)[*_]{0,2}$|^\)/, "") : rest;
  const words = inner.replace(/^[-–—,: ]+/, "").trim();
  const dash = [/—/, / – /, / -- /, / - /].map((each) => each.exec(words)).find(Boolean);
  if (!dash) return { title: words || undefined };
  return {
    session: words.slice(0, dash.index).trim(),
    title: words.slice(dash.index + dash[0].length).trim(),
  };
}
