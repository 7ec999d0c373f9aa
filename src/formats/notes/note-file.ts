import { posix } from "node:path";
import { MAX_RECORD_BYTES } from "../../entry/limits.js";
import { headings } from "../../markdown/outline.js";
import { bisect } from "../../support/lists.js";
import { decodeText } from "../../support/text.js";
import { renderedRanges, type RenderedRange } from "../markers.js";
import { readDocument, sessionNotes } from "./document.js";
import { NOTE_FORMATS } from "./list.js";
import { hintFor, type NameHint } from "./names.js";
import { plainSpaces, type Note, type NoteFormat, type Parsed } from "./note.js";

const ENTRY_LISTS = NOTE_FORMATS.filter(({ headingWord }) => headingWord);
const DOCUMENTS = NOTE_FORMATS.filter(({ headingWord }) => !headingWord);

export type KnownNotes = Parsed & { format: NoteFormat };

/** A note with the format to store it under. */
export type Document = Note & Pick<NameHint, "format">;

interface Circumstances {
  /** False when the file was found in a folder. */
  isNamed: boolean;
  /** True when it holds savepoints, which are entries of their own. */
  hasTags: boolean;
}

const MAX_PREAMBLE_WORDS = 40;
/** In plain text, a title is a first line of up to three words. */
const TITLE = /^\s*(?:# .*|[\p{L}\p{N}]+(?: [\p{L}\p{N}]+){0,2}:?(?=\n))/u;

/** A text file, divided into what a person wrote and what we rendered. */
export class NoteFile {
  /** With LF line ends, however it was saved. */
  readonly text: string;
  readonly rendered: RenderedRange[];
  private readonly name: string;
  private readonly lineStarts: number[] = [0];

  constructor(
    bytes: Buffer,
    /** With forward slashes. Empty for a stream. */
    private readonly path: string,
  ) {
    this.name = posix.basename(path);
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
  parse(): KnownNotes | undefined {
    const named = documentNamed(this.name);
    const renderedKind = this.rendered[0]?.kind;
    // The name or our markers settle the format only if no other format finds an entry.
    let expected: KnownNotes | undefined;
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

  /**
   * Whatever `parse` did not take, as one note: the whole of a file in no format, or the text around
   * a file's entries. A file that was only found must look like notes.
   */
  readRest(
    known: KnownNotes | undefined,
    { isNamed, hasTags }: Circumstances,
  ): Document | undefined {
    if (known && !known.format.headingWord) return undefined;
    const hint = hintFor(this.path);
    if (!isNamed && !known && !hint && !mayBeRecord(this.path, this.text)) return undefined;
    const hasEntries = !!known && known.notes.length + this.rendered.length > 0;
    const text = hasEntries ? this.around(known) : this.text;
    if (text.trim() === "" || (hasTags && text.length > MAX_RECORD_BYTES / 2)) return undefined;
    const preamble = hasEntries || hasTags ? preambleIn(text) : undefined;
    if (preamble && (preamble.length === 0 || !isNamed)) return undefined;
    const { isRecord, ...note } = readDocument(text, this.name, preamble ? undefined : hint);
    if (preamble) note.fields = { title: note.fields.title };
    if (!isNamed && !known && !hint && !isRecord) return undefined;
    const format = isRecord
      ? "decisions"
      : hasEntries || hasTags
        ? "background"
        : (hint?.format ?? "notes");
    return { ...note, format };
  }

  /** The text outside a file's entries. The file's title goes with it, if there is any. */
  private around({ notes, leftovers }: Parsed): string {
    const text = leftovers.flatMap((each) => each.text ?? []).join("\n\n");
    const [title] = /^# .*/.exec(this.text) ?? [];
    const isTaken = [...notes, ...leftovers].some(({ start }) => start === 0);
    return text && title && !isTaken ? `${title}\n\n${text}` : text;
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

/**
 * The few words under a file's title, if they are all that stands beside its entries. They mostly say
 * how the file is kept, so they are stored as text and put nothing in force.
 */
function preambleIn(text: string): string[] | undefined {
  if (text.length > 2 ** 16) return undefined;
  const outsideTags = plainSpaces(text).replace(/<savepoint\b[^<]*?\/>/gi, "");
  const hasSections = /^(?:#{2,6}|[-*+]) +\S/m.test(outsideTags);
  const words =
    outsideTags
      .replace(TITLE, "")
      .replace(/^```.*/gm, "")
      .match(/[\p{L}\p{N}]\S*/gu) ?? [];
  return hasSections || words.length > MAX_PREAMBLE_WORDS ? undefined : words;
}

/** A quick test, since most of a folder's files are not worth parsing. */
const mayBeRecord = (path: string, text: string): boolean =>
  !/template/i.test(path) && /^\W{0,8}decision(?: outcome)?\W{0,4}$/im.test(text);

function documentNamed(name: string): NoteFormat | undefined {
  return DOCUMENTS.find(({ fileName }) => fileName.test(name));
}

function documentTitled(text: string): NoteFormat | undefined {
  const title = headings(plainSpaces(text)).next().value;
  return title?.depth === 1 ? documentNamed(title.text.slice(0, 40)) : undefined;
}

/** How many items at the start of a sorted list pass a test. */
function countUpTo<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  return bisect(0, items.length, (at) => passes(items[at] as Item));
}
