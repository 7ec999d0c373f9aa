import { statesNext } from "../../entry/describe.js";
import { ITEMS, type ItemKind } from "../../entry/items.js";
import { derivedId } from "../../entry/id.js";
import { createdTime, listedTime } from "../../entry/record.js";
import { digestOf, statedIn } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { wordsOf } from "../../formats/notes/identity.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { identityOf, InForce, itemsOf, placeOfHead } from "../../threads/in-force.js";

/** The formats whose files hold many entries. In any other, the file is the entry. */
const ENTRY_LISTS = ["snapshot", "memory"];

/** The earlier imports of one file, so that an edited file gives what is true now. */
export class Versions {
  private constructor(
    private readonly log: Log,
    /** Newest first. */
    private readonly entries: Entry[],
  ) {}

  static async of(log: Log, source: string | undefined): Promise<Versions> {
    const keys = [key.local, key.kind("snapshot"), key.importedFrom(source ?? "")];
    return new Versions(log, source === undefined ? [] : await log.list({ keys }));
  }

  /**
   * The entry as the next version of its note: it lists after the others, and retires what they
   * state and it does not. `siblings` are the ids of the file's entries as it is now.
   */
  async follow(entry: Entry, siblings: ReadonlySet<string>): Promise<Entry> {
    const earlier = this.entries.filter((each) => isSameNote(each, entry, siblings));
    const [latest] = earlier;
    if (!latest || latest.id === entry.id) return entry;
    if (!isListed(entry) && wordsIn(latest) === wordsIn(entry)) return { ...entry, id: latest.id };
    const next: Entry = { ...entry };
    // An edit may have been undone, and the log holds each id only once.
    if (earlier.some(({ id }) => id === entry.id)) next.id = derivedId(entry.id, latest.id);
    if (listedTime(latest) > createdTime(entry))
      next.listedAt = new Date(listedTime(latest)).toISOString();
    // Otherwise a brief would look back for the steps that have since been ticked.
    if (entry.next.length === 0 && earlier.some(statesNext))
      next.finished = latest.next.filter((step) => entry.findings.includes(step));

    const inForce = new InForce(this.log, await placeOfHead(this.log));
    const stated = new Set(itemsOf(entry).map(identityOf));
    for (const item of await inForce.judge(earlier.flatMap(itemsOf))) {
      const { kind, text, retiredBy } = item;
      if (!retiredBy && !stated.has(identityOf(item))) retire(next, kind, text, item.entry);
      // What someone retired by hand stays retired, though the file still has it.
      else if (retiredBy && !earlier.some(({ id }) => id === retiredBy.id)) omit(next, kind, text);
    }
    return next;
  }

  /** True when the user has kept the latest import of this file private. */
  get arePrivate(): boolean {
    return !!this.entries[0]?.private;
  }
}

const isListed = ({ imported }: Entry): boolean => ENTRY_LISTS.includes(imported?.format ?? "");
const wordsIn = ({ imported }: Entry): string => wordsOf(imported?.text ?? "");

function isSameNote(old: Entry, entry: Entry, siblings: ReadonlySet<string>): boolean {
  if (isListed(old) || isListed(entry)) {
    const isRewritten = old.id === entry.id || !siblings.has(old.id);
    return isRewritten && old.createdAt === entry.createdAt && old.title === entry.title;
  }
  // Each branch may keep a file of this name for its own work.
  const [was, is] = [old.git?.branch, entry.git?.branch];
  return !was || !is || was === is;
}

export function retire(by: Entry, kind: ItemKind, text: string, entry: Entry): void {
  const field = ITEMS[kind].retiredIn;
  const index = statedIn(entry, kind).indexOf(text);
  const retirement = { kind, entry: entry.id, index, digest: digestOf(text), everywhere: true };
  Object.assign(by, { [field]: [...(by[field] ?? []), retirement] });
}

function omit(entry: Entry, kind: ItemKind, text: string): void {
  const { name } = ITEMS[kind];
  entry[name] = entry[name].filter((each) => digestOf(each) !== digestOf(text));
}
