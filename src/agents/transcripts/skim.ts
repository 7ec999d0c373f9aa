import type { DatabaseOptions, Gaps, TranscriptFormat } from "../dialogue/format.js";
import { readRange } from "../folders.js";
import { Picker } from "./picker.js";
import type { Layout } from "./records.js";

const MIB = 2 ** 20;

/** How much of a long file is looked at, in bytes. */
export interface Windows {
  /** A file up to this size is read whole. */
  whole: number;
  /** Of a longer one, every record is read in this much of the end. */
  tail: number;
  /** This much of the start, and of the end, is skimmed. */
  start: number;
  end: number;
  /** The end grows up to this size until it holds a request. */
  farthest: number;
  /** The same for a session in a database, which is counted in messages. */
  messages: DatabaseOptions["messages"];
}

export const QUICK: Windows = {
  whole: 8 * MIB,
  tail: 2 * MIB,
  start: 4 * MIB,
  end: 16 * MIB,
  farthest: 64 * MIB,
  messages: { whole: 500, skimmed: 5000 },
};
export const GLANCE: Windows = {
  whole: MIB / 4,
  tail: MIB / 16,
  start: 2 * MIB,
  end: 3 * MIB,
  farthest: 32 * MIB,
  messages: { whole: 80, skimmed: 600 },
};

/** The chunks are whole records, in the file's order. */
type Skimmed = Gaps & { chunks: Buffer[] };

// The text of a small block goes in memory that V8 has already touched.
const BLOCK_BYTES = { min: MIB / 16, max: 16 * MIB };

/**
 * The records of a long transcript that say where it stands: the first, all the latest, and of the
 * rest what the user said, what that answered, the latest turn's work, and the last checks and edits.
 */
export function skim(
  path: string,
  size: number,
  layout: Layout,
  format: TranscriptFormat,
  windows: Windows,
): Skimmed {
  const { marks } = format;
  if (layout !== "lines" || !marks)
    return bothEnds(path, size, layout, Math.max(windows.tail, MIB / 2));
  const picker = new Picker(format, marks, windows.tail);
  const isEnough = (from: number): boolean =>
    size - from >= (picker.hasRequest ? windows.end : windows.farthest) && from > windows.start;
  const reached = takeLinesBackwards(path, size, picker, isEnough);
  const partial = reached > 0 && !picker.hasRequest;
  if (reached > 0) {
    picker.skip();
    takeLinesBackwards(path, windows.start, picker, () => false);
  }
  return { chunks: [picker.picked()], partial, lacksSteps: picker.lacksSteps };
}

/** Returns the offset that it stopped at. A line longer than the largest block is passed over. */
function takeLinesBackwards(
  path: string,
  end: number,
  picker: Picker,
  isEnough: (from: number) => boolean,
): number {
  let block = Buffer.allocUnsafe(BLOCK_BYTES.min);
  let to = end;
  while (to > 0 && !isEnough(to)) {
    const from = Math.max(0, to - block.length);
    const bytes = readRange(path, from, to - from, block);
    const text = bytes.toString("latin1");
    let lineEnd = bytes.length;
    for (let at; lineEnd > 0 && (at = text.lastIndexOf("\n", lineEnd - 1)) >= 0; lineEnd = at) {
      picker.take(bytes, text, at + 1, lineEnd, false);
    }
    if (from === 0) picker.take(bytes, text, 0, lineEnd, true);
    picker.leaveBlock();
    if (from > 0 && lineEnd < bytes.length) to = from + lineEnd;
    else if (from > 0 && block.length < BLOCK_BYTES.max)
      block = Buffer.allocUnsafe(block.length * 4);
    else to = from;
  }
  return to;
}

/** For layouts whose records are not lines. In a document, each message is indented by four spaces. */
function bothEnds(path: string, size: number, layout: Layout, length: number): Skimmed {
  const boundary = layout === "document" ? "\n    {" : "\n";
  if (size < 2 * length)
    return { chunks: [readRange(path, 0, size)], partial: false, lacksSteps: false };
  const start = readRange(path, 0, length / 4);
  const end = readRange(path, size - length, length);
  const chunks = [
    start.subarray(0, Math.max(0, start.lastIndexOf(boundary))),
    end.subarray(end.includes(boundary) ? end.indexOf(boundary) : length),
  ];
  const partial = !/"type": ?"user"|^user:/m.test(end.toString("latin1"));
  return { chunks, partial, lacksSteps: false };
}
