import { basename } from "node:path";
import { MAX_INPUT_BYTES } from "../../entry/limits.js";
import { headings } from "../../markdown/outline.js";
import { renderedRanges, type RenderedRange } from "../markers.js";
import { readLimited } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import type { Source } from "../../actions/import/plan.js";
import { parseDocument } from "./document.js";
import { parseMemory } from "./memory.js";
import { plainSpaces, type NoteFormat, type Parsed } from "./note.js";
import { parseSnapshots } from "./snapshot.js";

/** A text file, parted into what a person wrote and what we rendered. */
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

  static read({ path, label, origin = "" }: Source): NoteFile {
    return new NoteFile(readLimited(path, MAX_INPUT_BYTES, label), basename(origin));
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
    const snapshots = { ...this.parseParts(parseSnapshots), format: "snapshot" as const };
    const named = documentFormat(this.name);
    if (snapshots.notes.length > 0 && !named) return snapshots;
    const memory = { ...this.parseParts(parseMemory), format: "memory" as const };
    if (memory.notes.length > 0 && !named) return memory;
    const kind = this.rendered[0]?.kind;
    if (kind === "snapshot" || /^snapshot(?:-archive)?\.md$/i.test(this.name)) return snapshots;
    if (kind === "memory" || /^memory\.md$/i.test(this.name)) return memory;
    const written = this.parts()
      .map(([, part]) => part)
      .join("");
    const format = named ?? (kind ? "session" : formatByTitle(written));
    return format && { ...parseDocument(written, this.name), format };
  }

  /** What stands before, between and after the rendered blocks. */
  private parts(): [start: number, text: string][] {
    const starts = [0, ...this.rendered.map(({ end }) => end)];
    return starts.map((start, at) => [start, this.text.slice(start, this.rendered[at]?.start)]);
  }

  private parseParts(parse: (text: string) => Parsed): Parsed {
    const parsed = this.parts().map(([offset, text]) => ({ offset, ...parse(text) }));
    const placed = <Item extends { start: number }>(items: Item[], offset: number): Item[] =>
      items.map((item) => ({ ...item, start: item.start + offset }));
    return {
      notes: parsed.flatMap(({ notes, offset }) => placed(notes, offset)),
      leftovers: parsed.flatMap(({ leftovers, offset }) => placed(leftovers, offset)),
    };
  }
}

function documentFormat(name: string): NoteFormat | undefined {
  if (/(?:^|[^a-z])session[-_ ]?memory(?![a-z])/i.test(name)) return "session";
  return /(?:^|[^a-z])hand-?off(?![a-z])/i.test(name) ? "handoff" : undefined;
}

function formatByTitle(text: string): NoteFormat | undefined {
  const title = headings(plainSpaces(text)).next().value;
  return title?.depth === 1 ? documentFormat(title.text.slice(0, 40)) : undefined;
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
