import { IN_FORCE_LISTS, LIST_OF, RETIRED_AS, type ItemKind } from "../entry/items.js";
import type { Entry } from "../entry/schema.js";
import type { Log } from "../log/log.js";
import { Marker, type Marks } from "../threads/marks.js";

/**
 * Entries with a word after each item that is retired on this branch. An entry that retires an item
 * of some other entry says so, since the file may hold that item in a part that is never rewritten.
 * With `openQuestionsOnly`, resolved questions are left out instead.
 */
export async function withRetiredMarked(
  log: Log,
  entries: readonly Entry[],
  { openQuestionsOnly = false } = {},
): Promise<Entry[]> {
  const present = new Set(entries.map(({ id }) => id));
  return (await new Marker(log).mark(entries)).map((marked: Entry & Marks) => {
    const { retired = [], closed = [], ...entry } = marked;
    if (retired.length + closed.length === 0) return marked;
    const listOf = (kind: ItemKind): string[] => {
      const gone = retired
        .filter((item) => item.kind === kind && !item.retired?.elsewhere)
        .map(({ text }) => text);
      const older = closed
        .filter((item) => item.kind === kind && !item.private && !present.has(item.entry))
        .map(({ text }) => text);
      const own = entry[LIST_OF[kind]];
      if (kind === "question" && openQuestionsOnly)
        return own.filter((text) => !gone.includes(text));
      const mark = (text: string): string => `${text} (${RETIRED_AS[kind]})`;
      return [...own.map((text) => (gone.includes(text) ? mark(text) : text)), ...older.map(mark)];
    };
    for (const { name, singular } of IN_FORCE_LISTS) entry[name] = listOf(singular);
    return entry;
  });
}
