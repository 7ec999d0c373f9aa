import type { Stats } from "node:fs";
import type { Version } from "../../git/status.js";
import { MODE } from "./work-tree.js";

// A mark says in a few characters what a changed file held. It stays in the entry, so the file can
// still be judged when its content was not kept, or has expired.

export const MAX_MARKS = 100;
const ABSENT = "-";
const SUFFIXES: Record<string, string> = { [MODE.executable]: "x", [MODE.link]: "l" };

export function markOf(version: Version | null): string {
  return version ? version.oid.slice(0, 12) + (SUFFIXES[version.mode] ?? "") : ABSENT;
}

/** For a file that was not read. */
export const markOfUnread = ({ size, mtimeMs }: Stats): string => `${size}@${Math.floor(mtimeMs)}`;

/** The version in a mark, with a shortened id. Undefined when the mark does not say. */
export function versionInMark(mark = ""): Version | null | undefined {
  if (mark === ABSENT) return null;
  const [, oid, suffix] = /^([0-9a-f]{12})([xl]?)$/.exec(mark) ?? [];
  const mode = Object.keys(SUFFIXES).find((each) => SUFFIXES[each] === suffix) ?? MODE.file;
  return oid === undefined ? undefined : { oid, mode };
}
