import { basename } from "node:path";
import { derivedId } from "../../entry/id.js";
import { completeEntry, createdTime } from "../../entry/record.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import type { Person } from "../../git/repository.js";
import { defined } from "../../support/json.js";
import { parseTimestamp } from "../../support/time.js";
import { identityOf, utcTimestamp, type Savepoint } from "./savepoint.js";
import type { FoundSavepoint } from "./sources.js";

/** A dropped tag has this id too, so importing the chat that it was printed in adds nothing. */
export function savepointId(savepoint: Savepoint, { email }: Person): string {
  return derivedId("savepoint", email.trim().toLowerCase(), identityOf(savepoint));
}

/** A tag as an entry's fields. */
export function contentOf({ content, project, ...savepoint }: Savepoint): EntryInput {
  const title = content || (savepoint.context ?? "A savepoint with no content");
  return defined({ title, titleInferred: content === "" || undefined, project, savepoint });
}

/** The entry that importing a found tag makes. */
export function savepointEntry(found: FoundSavepoint, author: Person): Entry {
  const { savepoint, source, text } = found;
  const [id, createdAt] = [savepointId(savepoint, author), foundAt(found)];
  return {
    ...completeEntry({ ...contentOf(savepoint), id, kind: "savepoint", createdAt, author }),
    ...(source.chat && { private: true }),
    imported: { format: "savepoint", source: basename(source.path), text },
  };
}

/** The tag's own spelling of its time, where that keeps an offset. */
export function foundAt({ savepoint: { timestamp = "" }, time }: FoundSavepoint): string {
  const isExact = /T[\d:]{8}[+-]\d\d:\d\d$/.test(timestamp) && parseTimestamp(timestamp);
  return isExact ? timestamp : utcTimestamp(time);
}

/** The tag that an entry stands for, also when `save --input` made it with no tag's fields. */
export function savepointOf(entry: Entry): Savepoint {
  const fields = entry.savepoint ?? {
    version: "3.1",
    timestamp: utcTimestamp(new Date(createdTime(entry))),
  };
  const isUntitled = entry.titleInferred && entry.savepoint;
  return defined({ ...fields, project: entry.project, content: isUntitled ? "" : entry.title });
}
