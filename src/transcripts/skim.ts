import { readRange } from "./bytes.js";
import type { Layout } from "./records.js";
import type { Marks } from "./types.js";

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
}

export const QUICK: Windows = {
  whole: 8 * MIB,
  tail: 2 * MIB,
  start: 4 * MIB,
  end: 16 * MIB,
  farthest: 64 * MIB,
};
export const GLANCE: Windows = {
  whole: 0.75 * MIB,
  tail: MIB / 2,
  start: 2 * MIB,
  end: 6 * MIB,
  farthest: 24 * MIB,
};

export interface Skimmed {
  /** Whole records, in the file's order. */
  chunks: Buffer[];
  /** True when the latest request may be in the part that was passed over. */
  mayLackRequest: boolean;
}

const MARK_BYTES = 1000;
const WORK_BYTES = 4000;
const BLOCK_BYTES = { least: MIB, most: 16 * MIB };
const LINE_FEED = Buffer.from("\n");

/** A huge record is mostly output that is never decoded, so it uses up only this much of the tail. */
const MAX_RECORD_COST = 64 * 1024;
const MAX_USER_LINES = { first: 30, last: 60 };

// Only a rough sieve: what they let through is parsed and judged like any other record.
const CHECKS =
  /(?:command|cmd)\\?"?: ?[^\n]{0,200}?\b(?:test|pytest|vitest|jest|build|lint|tsc|make)\b/;
const EDITS = /"name": ?"(?:\w*Edit|Write|StrReplace|write_file|replace)"|apply_patch/;

/**
 * The records of a long transcript that say where it stands: the first, all the latest, and of the
 * rest what the user said, what that answered, and the last check and edit.
 */
export function skim(
  path: string,
  size: number,
  layout: Layout,
  marks: Marks | undefined,
  windows: Windows,
): Skimmed {
  if (layout !== "lines" || !marks) return bothEnds(path, size, layout, windows.tail);
  const picker = new Picker(marks, windows.tail);
  const isEnough = (from: number): boolean =>
    size - from >= (picker.hasRequest ? windows.end : windows.farthest) && from > windows.start;
  const reached = takeLinesBackwards(path, size, picker, isEnough);
  const mayLackRequest = reached > 0 && !picker.hasRequest;
  if (reached > 0) {
    picker.skip();
    takeLinesBackwards(path, windows.start, picker, () => false);
  }
  return { chunks: [picker.picked()], mayLackRequest };
}

/** Returns the offset that it stopped at. A line longer than the largest block is passed over. */
function takeLinesBackwards(
  path: string,
  end: number,
  picker: Picker,
  isEnough: (from: number) => boolean,
): number {
  let block = Buffer.allocUnsafe(BLOCK_BYTES.least);
  let to = end;
  while (to > 0 && !isEnough(to)) {
    const from = Math.max(0, to - block.length);
    const bytes = readRange(path, from, to - from, block);
    let lineEnd = bytes.length;
    for (let at; lineEnd > 0 && (at = bytes.lastIndexOf(0x0a, lineEnd - 1)) >= 0; lineEnd = at) {
      picker.take(bytes, at + 1, lineEnd, false);
    }
    if (from === 0) picker.take(bytes, 0, lineEnd, true);
    picker.leaveBlock();
    if (from > 0 && lineEnd < bytes.length) to = from + lineEnd;
    else if (from > 0 && block.length < BLOCK_BYTES.most)
      block = Buffer.allocUnsafe(block.length * 4);
    else to = from;
  }
  return to;
}

/** Is shown lines from the last to the first, and keeps copies of those that matter. */
class Picker {
  hasRequest = false;
  private readonly tail: Buffer[] = [];
  /** Each group is a line and the lines that belong with it, last first. */
  private readonly groups: { lines: Buffer[]; isUser: boolean }[] = [];
  private readonly sought = new Set([CHECKS, EDITS]);
  private wantsAgentLine = false;
  /** The results that follow the line at hand. */
  private results: Buffer[] = [];

  constructor(
    private readonly marks: Marks,
    private room: number,
  ) {}

  take(bytes: Buffer, start: number, end: number, isFirst: boolean): void {
    if (end - start < 2) return;
    const { marks } = this;
    const opening = bytes.toString("latin1", start, Math.min(end, start + MARK_BYTES));
    const line = (): Buffer => Buffer.from(bytes.subarray(start, end));
    const isUser = marks.user.test(opening);
    const isAgent = !isUser && marks.agent.test(opening);
    const work =
      isAgent && this.sought.size > 0
        ? bytes.toString("latin1", start, Math.min(end, start + WORK_BYTES))
        : "";
    const isSought =
      work !== "" &&
      [...this.sought].some((pattern) => pattern.test(work) && this.sought.delete(pattern));
    this.hasRequest ||= isUser && !/"isMeta"|ompact|tool_result/.test(opening);
    if (this.room > 0) {
      this.room -= Math.min(end - start, MAX_RECORD_COST);
      this.tail.push(line());
    } else if (isUser || isFirst) this.groups.push({ lines: [line()], isUser: !isFirst });
    else if (isSought) this.groups.push({ lines: [...this.copyResults(), line()], isUser: false });
    else if (isAgent && this.wantsAgentLine) this.groups.push({ lines: [line()], isUser: true });
    if (isUser || isAgent) this.wantsAgentLine = isUser;
    if (this.sought.size > 0 && !isAgent && marks.result.test(opening)) {
      this.results = [...this.results.slice(-2), bytes.subarray(start, end)];
    }
  }

  /** The block is about to be overwritten. */
  leaveBlock(): void {
    this.results = this.copyResults();
  }

  private copyResults(): Buffer[] {
    return this.results.map((line) => Buffer.from(line));
  }

  /** The next line is far from the last one. */
  skip(): void {
    [this.room, this.wantsAgentLine, this.results] = [0, false, []];
    this.sought.clear();
  }

  picked(): Buffer {
    const users = this.groups.filter(({ isUser }) => isUser);
    const dropped = new Set(users.slice(2 * MAX_USER_LINES.last, -2 * MAX_USER_LINES.first));
    const lines = [
      ...this.tail,
      ...this.groups.flatMap((group) => (dropped.has(group) ? [] : group.lines)),
    ];
    return Buffer.concat(lines.reverse().flatMap((line) => [line, LINE_FEED]));
  }
}

/** For layouts whose records are not lines. Gemini CLI indents each message by four spaces. */
function bothEnds(path: string, size: number, layout: Layout, length: number): Skimmed {
  const boundary = layout === "document" ? "\n    {" : "\n";
  const start = readRange(path, 0, length / 4);
  const end = readRange(path, size - length, length);
  const chunks = [
    start.subarray(0, Math.max(0, start.lastIndexOf(boundary))),
    end.subarray(end.includes(boundary) ? end.indexOf(boundary) : length),
  ];
  return { chunks, mayLackRequest: !/"type": ?"user"|^user:/m.test(end.toString("latin1")) };
}
