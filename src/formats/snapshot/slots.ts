import { parseTimestamp } from "../../support/time.js";
import type { RenderedRange } from "../markers.js";
import type { TextFile } from "../text-file.js";

/** An entry that is in snapshot.md already. */
export interface Slot {
  start: number;
  /** Where the next one starts. */
  end: number;
  /** What it is ordered by, in milliseconds. */
  time: number;
  /** Absent when it was written by hand. */
  range?: RenderedRange;
}

// The camera is given twice: as text, and as its UTF-8 bytes look in a file's view.
export const ENTRY_HEADING =
  /^ {0,3}#[ \t]+(?:(?:📸|\xf0\x9f\x93\xb8).{0,5}snapshot|snapshot[^a-z\r\n]{1,8}\d).*/gim;

/** `2026-06-09 22:47`, when the heading at the start of a text has it. */
export function timeInHeading(text: string): string | undefined {
  const [, date, hour, minute] =
    /^.{0,40}?(\d{4}[-/.]\d\d[-/.]\d\d)\W{1,3}(\d\d?):(\d\d)/.exec(text) ?? [];
  return date && `${date.replace(/\D/g, "-")} ${hour?.padStart(2, "0")}:${minute}`;
}

/**
 * The entries of a file, from the top. Ours are found by their markers, and hand-written ones by
 * their heading's line. A Markdown parser would be wrong here: a hand-written response may leave a
 * fence open, which would hide every entry below it.
 */
export function slotsOf({ view }: TextFile, ranges: readonly RenderedRange[]): Slot[] {
  const slots: Slot[] = [];
  const add = (start: number, time: number, range?: RenderedRange): void => {
    const previous = slots.at(-1);
    if (previous) previous.end = start;
    slots.push({ start, end: view.length, time, range });
  };
  const now = Date.now();
  let done = 0;
  const addHandWritten = (until: number): void => {
    // Most gaps are one blank line, and a long file has thousands.
    if (until - done <= 2) return;
    for (const { 0: line, index } of view.slice(done, until).matchAll(ENTRY_HEADING)) {
      const time = parseTimestamp(timeInHeading(line) ?? "")?.getTime() ?? Infinity;
      // A date that is unreadable or yet to come must not keep new entries from the top.
      add(done + index, time > now ? -Infinity : time);
    }
  };
  for (const range of ranges) {
    addHandWritten(range.start);
    if (range.kind === "snapshot") add(range.start, Number(range.fields.at) * 1000 || 0, range);
    done = range.end;
  }
  addHandWritten(view.length);
  return slots;
}
