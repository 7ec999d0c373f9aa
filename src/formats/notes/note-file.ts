import { headings } from "../../markdown/outline.js";
import { decodeText } from "../../support/text.js";
import { renderedRanges, type RenderedRange } from "../markers.js";
import { sessionNotes } from "./document.js";
import { NOTE_FORMATS } from "./list.js";
import { plainSpaces, type NoteFormat, type Parsed } from "./note.js";

const ENTRY_LISTS = NOTE_FORMATS.filter(({ headingWord }) => headingWord);
const DOCUMENTS = NOTE_FORMATS.filter(({ headingWord }) => !headingWord);

/** A text file, divided into what a person wrote and what we rendered. */
export class NoteFile {
  /** With LF line ends, however it was saved. */
  readonly text: string;
  readonly rendered: RenderedRange[];
  private readonly lineStarts: number[] = [0];

  constructor(
    bytes: Buffer,
    private readonly name: string,
  ) {
    // Putting a block above a file's first line moves its BOM to a later one.
    this.text = decodeText(bytes).replace(/(?:\r{0,2}\n|\r)\ufeff?/g, "\n");
    this.rendered = renderedRanges(this.text);
    for (let at = 0; (at = this.text.indexOf("\n", at) + 1) > 0;) this.lineStarts.push(at);
  }

  lineOf(offset: number): number {
    return countUpTo(this.lineStarts, (start) => start <= offset);
  }

  isRenderedLine(line: number): boolean {
    const offset = this.lineStarts[line - 1] ?? Infinity;
    const before = countUpTo(this.rendered, ({ start }) => start <= offset);
    return offset < (this.rendered[before - 1]?.end ?? 0);
  }

  /** The hand-written entries. Undefined when the file is in none of the formats. */
  parse(): (Parsed & { format: NoteFormat }) | undefined {
    const named = documentNamed(this.name);
    const renderedKind = this.rendered[0]?.kind;
    // The name or our markers settle the format only if no other format finds an entry.
    let expected: (Parsed & { format: NoteFormat }) | undefined;
    for (const format of ENTRY_LISTS) {
      const isExpected = format.name === renderedKind || format.fileName.test(this.name);
      if (!isExpected && (named || !format.headingWord?.test(this.text))) continue;
      const parsed = { ...this.parseParts(format), format };
      if (parsed.notes.length > 0 && !named) return parsed;
      if (isExpected) expected ??= parsed;
    }
    if (expected) return expected;
    const written = this.parts()
      .map(([, part]) => part)
      .join("");
    // The other blocks that we render, a session and its quick start, belong to session memory.
    const format = named ?? (renderedKind ? sessionNotes : documentTitled(written));
    return format && { ...format.parse(written, this.name), format };
  }

  /** What stands before, between and after the rendered blocks. */
  private parts(): [start: number, text: string][] {
    const starts = [0, ...this.rendered.map(({ end }) => end)];
    return starts.map((start, at) => [start, this.text.slice(start, this.rendered[at]?.start)]);
  }

  private parseParts(format: NoteFormat): Parsed {
    const all: Parsed = { notes: [], leftovers: [] };
    for (const [offset, text] of this.parts()) {
      const { notes, leftovers } = format.parse(text, this.name);
      for (const note of notes) all.notes.push({ ...note, start: note.start + offset });
      for (const each of leftovers) all.leftovers.push({ ...each, start: each.start + offset });
    }
    return all;
  }
}

function documentNamed(name: string): NoteFormat | undefined {
  return DOCUMENTS.find(({ fileName }) => fileName.test(name));
}

function documentTitled(text: string): NoteFormat | undefined {
  const title = headings(plainSpaces(text)).next().value;
  return title?.depth === 1 ? documentNamed(title.text.slice(0, 40)) : undefined;
}

/** How many items at the start of a sorted list pass a test. */
function countUpTo<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
