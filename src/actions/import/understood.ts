import { byList, type ListName } from "../../entry/items.js";
import { retirementsOf } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import type { Note } from "../../formats/notes/note.js";
import { unique, uniqueBy } from "../../support/lists.js";

/** What an import made of hand-kept notes. */
export interface Understood {
  /** How many items each list was given. */
  counts: Record<ListName, number>;
  hasStatus: boolean;
  /** How many items the notes mark as superseded, rejected or struck out. */
  dropped: number;
  /** How many items of an earlier import of the file are no longer in force. */
  retired: number;
  /** The headings whose text is stored and searchable, but fills no field. */
  textOnly: string[];
}

export function understoodIn(entry: Entry, { dropped, textOnly }: Note): Understood {
  return {
    counts: byList(({ name }) => entry[name].length),
    hasStatus: !!entry.status,
    dropped,
    retired: uniqueBy(retirementsOf(entry), ({ kind, digest }) => `${kind} ${digest}`).length,
    textOnly,
  };
}

export function sumUnderstood(all: readonly Understood[]): Understood | undefined {
  if (all.length === 0) return undefined;
  const sum = (count: (each: Understood) => number): number =>
    all.reduce((total, each) => total + count(each), 0);
  return {
    counts: byList(({ name }) => sum(({ counts }) => counts[name])),
    hasStatus: all.some(({ hasStatus }) => hasStatus),
    dropped: sum(({ dropped }) => dropped),
    retired: sum(({ retired }) => retired),
    textOnly: unique(all.flatMap(({ textOnly }) => textOnly)),
  };
}
