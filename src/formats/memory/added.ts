import { headings } from "../../markdown/outline.js";
import { renderedRanges, type RenderedRange } from "../markers.js";
import type { TextFile } from "../text-file.js";

/** A block that one side of a merge added. It ends after any notes that were typed under it. */
export interface AddedBlock extends RenderedRange {
  file: TextFile;
}

/** The blocks whose ends are known, which alone can be moved. */
export const closedBlocks = ({ view }: TextFile): RenderedRange[] =>
  renderedRanges(view).filter(({ kind, closed }) => kind === "memory" && closed);

export const withPlainLineEnds = (text: string): string => text.replace(/\r\n?/g, "\n");

export const textOf = ({ file, start, end }: AddedBlock): string =>
  withPlainLineEnds(file.decode(start, end));

export function addedBlocks(file: TextFile, base: TextFile): AddedBlock[] {
  const known = new Set(closedBlocks(base).map(({ fields }) => fields.sum));
  const blocks = closedBlocks(file);
  return blocks.flatMap((block, at) => {
    if (known.has(block.fields.sum)) return [];
    const notes = notesAtStartOf(file.view.slice(block.end, blocks[at + 1]?.start));
    const isOld = withPlainLineEnds(base.view).includes(withPlainLineEnds(notes).trim());
    return { ...block, file, end: block.end + (isOld ? 0 : notes.length) };
  });
}

/** The lines up to the next section, without the blank ones at their end. */
function notesAtStartOf(text: string): string {
  if (/^\s*(?:##? |$)/.test(text)) return "";
  let end = text.length;
  for (const { depth, start } of headings(text)) {
    if (depth > 2) continue;
    end = start;
    break;
  }
  const length = text.slice(0, end).replace(/(?<![\r\n])[\r\n]+$/, "").length;
  return text.slice(0, length + (/^(?:\r\n?|\n)/.exec(text.slice(length))?.[0].length ?? 0));
}

/** A file's bytes without some blocks, and without the blank line that came with each. */
export function withoutBlocks(file: TextFile, blocks: readonly RenderedRange[]): Buffer {
  const { view } = file;
  const cuts: { start: number; end: number; pieces: [] }[] = [];
  for (const { start, end } of blocks) {
    const blank = /^(?:\r\n?|\n)/.exec(view.slice(end, end + 2))?.[0] ?? "";
    const joined = cuts.at(-1)?.end === start ? cuts.pop() : undefined;
    cuts.push({ start: joined?.start ?? start, end: end + blank.length, pieces: [] });
  }
  // A block that was put last has its blank line before it.
  const last = cuts.at(-1);
  if (last && blocks.at(-1)?.end === view.length) {
    const before = view.slice(Math.max(0, last.start - 3), last.start);
    last.start -= /\n(\r?\n)$/.exec(before)?.[1]?.length ?? 0;
  }
  return file.splice(cuts);
}
