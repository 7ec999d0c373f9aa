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
    truncate(oneLine(entry.title), 200),
  ];
}

/** `Superseded [d-3fa9c] At most 5 retries` */
export function describeClosed({ kind, handle, text }: ListedItem): string {
  const verb = RETIRED_AS[kind];
  return `${verb.charAt(0).toUpperCase()}${verb.slice(1)} [${handle}] ${truncate(oneLine(text), 200)}`;
}
