import { bisect } from "../support/lists.js";
import type { StatusItem } from "./status.js";

/**
 * The reading part of an array of items. Its own items may be made anew at each call: holding tens
 * of thousands of them costs the garbage collector half as much as `git status` took.
 */
export interface StatusLines {
  readonly length: number;
  at(index: number): StatusItem | undefined;
  slice(start?: number, end?: number): StatusItem[];
}

/** Lines that are made when they are asked for. No index may be negative. */
export function linesFrom(length: number, itemAt: (index: number) => StatusItem): StatusLines {
  return {
    length,
    at: (index) => (index < length ? itemAt(index) : undefined),
    slice(start = 0, end = length) {
      const items: StatusItem[] = [];
      for (let index = start; index < end && index < length; index++) items.push(itemAt(index));
      return items;
    },
  };
}

/** Where the untracked files start, since git lists them last. */
export function countTracked(lines: StatusLines): number {
  return endOfRun(lines, 0, ({ status }) => status !== "??");
}

/** The index after the lines that pass a test, given that from `start` on those come first. */
export function endOfRun(
  lines: StatusLines,
  start: number,
  test: (item: StatusItem) => boolean,
): number {
  return bisect(start, lines.length, (at) => test(lines.at(at) as StatusItem));
}
