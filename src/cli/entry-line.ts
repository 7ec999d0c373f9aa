import { RETIRED_AS } from "../entry/items.js";
import { createdTime } from "../entry/record.js";
import type { Entry } from "../entry/schema.js";
import { oneLine, truncate } from "../support/text.js";
import { localMinute } from "../support/time.js";
import type { ListedItem } from "../threads/marks.js";
import { styled, type Piece } from "./output.js";

/** A stored time, in local time and to the minute. */
export const minuteOf = (createdAt: string): string =>
  localMinute(new Date(createdTime({ createdAt })));

/** An entry on one line, as lists show it. */
export function entryLine(entry: Entry): Piece[] {
  const tags = [
    entry.git?.branch,
    entry.kind !== "snapshot" && entry.kind,
    entry.automatic && entry.kind !== "commit" && "automatic",
    entry.private && "private",
    entry.pinned && "pinned",
    entry.sharedBy && `from ${entry.author.name || entry.sharedBy.authorKey}`,
  ].filter(Boolean);
  return [
    styled("yellow", entry.id),
    ` ${minuteOf(entry.createdAt)} `,
    styled("cyan", tags.length > 0 ? `(${truncate(oneLine(tags.join(", ")), 100)}) ` : ""),
    shownTitle(entry),
  ];
}

/** The column at which a long line of a list carries on, clear of the ids. */
export const LIST_INDENT = 17;

const SHORT_ID_LENGTH = 8;

/** An entry on as short a line as will still name it. */
export function shortLine(entry: Entry): Piece[] {
  return [styled("yellow", entry.id.slice(0, SHORT_ID_LENGTH)), " ", shownTitle(entry)];
}

/** A save that only finished a step is better known by that than by its branch and commit. */
function shownTitle({ title, titleInferred, finished = [] }: Entry): string {
  const text = titleInferred && finished.length > 0 ? `Finished: ${finished.join("; ")}` : title;
  return truncate(oneLine(text), 200);
}

/** `Superseded [d-3fa9c] At most 5 retries` */
export function describeClosed({ kind, handle, text }: ListedItem): string {
  const verb = RETIRED_AS[kind];
  return `${verb.charAt(0).toUpperCase()}${verb.slice(1)} [${handle}] ${truncate(oneLine(text), 200)}`;
}
