import type { EntryInput } from "../../entry/schema.js";
import type { WrittenDate } from "./dates.js";

/** A kind of hand-kept file that `import` reads. */
export interface NoteFormat {
  /** It is stored with each entry and is part of the entry's id, so it can never change. */
  name: string;
  /** Matches the names that such a file has. */
  fileName: RegExp;
  /**
   * For a file of several entries: a word that every entry's heading has. Such entries are looked
   * for in a file of any name. Without it, a file is one entry and is known by its name or title.
   */
  headingWord?: RegExp;
  /** True when its entries are private even if git tracks the file. */
  isPersonal?: boolean;
  /** The text has LF line ends, and none of the blocks that we rendered. */
  parse(text: string, fileName: string): Parsed;
}

/** One entry of a hand-kept file. Offsets count in the text that the parser was given. */
export interface Note {
  start: number;
  /** The original text, up to the response. */
  text: string;
  response?: string;
  date: WrittenDate | undefined;
  /** Where the date is, when not on the note's first line. */
  dateOffset?: number;
  /** The latest date that its text speaks of. It dates the entry, but is no part of its id. */
  asOf?: WrittenDate;
  fields: EntryInput;
  /** The headings under which nothing filled a field. */
  textOnly: string[];
  /** How many of its items it has itself struck out or superseded. */
  dropped: number;
}

/** Text that is no entry. */
export interface Leftover {
  start: number;
  /** The whole of it, if it may be read as a note of its own. */
  text?: string;
  what: string;
  reason: string;
}

export interface Parsed {
  notes: Note[];
  leftovers: Leftover[];
}

/** Text pasted from a chat has no-break spaces. Offsets stay the same. */
export const plainSpaces = (text: string): string => text.replace(/[\u00a0\u202f]/g, " ");

export const isRule = (line: string): boolean =>
  /^ {0,3}[-*_][-*_ \t]*$/.test(line) && /^(?:-{3,}|\*{3,}|_{3,})$/.test(line.replace(/\s/g, ""));

/** A block without the blank lines and the one rule that separate it from the next. */
export function withoutSeparator(block: string): string {
  const text = block.trimEnd();
  const lastLine = text.lastIndexOf("\n") + 1;
  return isRule(text.slice(lastLine)) ? text.slice(0, lastLine).trimEnd() : text;
}

/** Reports a stretch of text by its first line, unless it is blank or only a title. */
export function leftoverIn(text: string, start: number, end: number, reason: string): Leftover[] {
  const stretch = withoutSeparator(text.slice(start, end));
  const first = /^.*[\p{L}\p{N}].*/mu.exec(stretch);
  if (!first || (first[0].startsWith("# ") && first[0].trim() === stretch.trim())) return [];
  return [{ start: start + first.index, what: first[0].trim(), reason, text: stretch }];
}

export const isTemplate = (heading: string): boolean => /YYYY.MM.DD/i.test(heading);
