import type { Entry, LogRecord } from "../entry/schema.js";
import { isObject } from "../support/json.js";
import { fold } from "../support/text.js";

// These fields are bookkeeping, and would match words that nobody wrote.
const UNSEARCHED = new Set([
  ...["kind", "createdAt", "listedAt", "amendedAt", "sessionId", "fingerprint", "automatic"],
  ...["responseInfo", "rescue", "worktree", "format", "sharedBy", "oid", "dateInferred", "retires"],
  ...["at", "askedAt", "ending", "outcome", "retiresNotes", "cut"],
]);

/** Every piece of text in a value, with the name of the top-level field that holds it. */
export function textsIn(value: unknown): [field: string, text: string][] {
  const texts: [string, string][] = [];
  const visit = (item: unknown, field?: string): void => {
    if (typeof item === "string") texts.push([field ?? "", item]);
    else if (Array.isArray(item)) for (const member of item) visit(member, field);
    else if (isObject(item)) {
      for (const name of Object.keys(item))
        if (!UNSEARCHED.has(name)) visit(item[name], field ?? name);
    }
  };
  visit(value);
  return texts;
}

/** Separates the title, the other fields and the response in a record's searchable text. */
export const PART_BREAK = "\u0001";

/** A record's words, folded, as the index holds them. */
export function searchableText(record: LogRecord, response: string): string {
  if (record.kind === "link" || record.kind === "tombstone") return "";
  const { title, ...others }: Partial<Entry> =
    record.kind === "amendment" ? record.changes : record;
  const fields = textsIn(others)
    .map(([, text]) => text)
    .join("\n");
  return [title ?? "", fields, response]
    .map((part) => withoutRepeats(fold(part).replaceAll(PART_BREAK, " ")))
    .join(PART_BREAK);
}

const MAX_DISTINCT_WORDS = 1_000_000;

/** The index only shortlists, and phrases are checked on the entry, so word order can go. */
function withoutRepeats(text: string): string {
  if (text.length < 4096) return text;
  const words = new Set<string>();
  for (const [word] of text.matchAll(/\S+/g)) {
    words.add(word);
    if (words.size === MAX_DISTINCT_WORDS) return text;
  }
  return [...words].join(" ");
}
