import { isAutomatic, isBare, statesNext } from "../entry/describe.js";
import type { Change } from "../entry/fields/git.js";
import { isImportedNote } from "../entry/fields/imported.js";
import { allPatchIds } from "../entry/fields/link.js";
import { ITEM_KINDS, type ItemKind } from "../entry/items.js";
import { MIN_PREFIX_LENGTH } from "../entry/limits.js";
import { plainWords, retirementsOf, statedIn } from "../entry/retired.js";
import { isEntry, type Entry, type LogRecord } from "../entry/schema.js";
import type { Person } from "../git/repository.js";
import type { Origin } from "./refs.js";

/** Raise this when `keysOf`, the searchable text or a schema changes, to have indexes rebuilt. */
export const INDEX_VERSION = 11;

const MAX_KEYED_ITEMS = 1000;
const MAX_KEYED_FILES = 40;
const MAX_HELD = 100;

/** What the index finds records by. Any query made of keys is quick, however long the log. */
export const key = {
  /** A snapshot, savepoint or commit. */
  listed: "listed",
  /** In the private log, as against a pulled ref. */
  local: "local",
  pulled: "pulled",
  /** Pulled from this author's ref. */
  sharedBy: (authorKey: string) => `shared-by:${authorKey}`,
  /** Local and not imported. */
  madeHere: "made-here",
  /** An entry that was read from hand-kept notes. */
  importedNote: "imported-note",
  /** Such an entry, from the file at this path. */
  importedFrom: (source: string) => `source:${source}`,
  /** An entry that is not private. */
  shareable: "shareable",
  /** An entry that someone asked for, as against a hook's or a timer's. */
  explicit: "explicit",
  /** An entry that is not bare. */
  meaningful: "meaningful",
  hasNext: "has-next",
  hasRescue: "has-rescue",
  hasActivity: "has-activity",
  /** An entry with a decision, question, lesson or piece of context. */
  hasItems: "has-items",
  hasItemsFrom: (authorKey: string | undefined) => `items-from:${authorKey ?? "here"}`,
  /** An entry whose number of items has this bit set, so that the index alone can add them up. */
  itemCount: (bit: number) => `items:${bit}`,
  has: (kind: ItemKind) => `has-${kind}`,
  pinned: "pinned",
  /** An entry that states this item. */
  item: (kind: ItemKind, text: string) => `item:${kind} ${plainWords(text).slice(0, 200)}`,
  /** An entry with items, saved while this file was changed or naming a file of this name. */
  file: (path: string) => `file:${path}`,
  hasRetires: "has-retires",
  /** An entry that gives a conversation a whole document. */
  hasDocument: "has-document",
  /** A record whose response is too long for the index to hold. Only the index knows this key. */
  longResponse: "long-response",
  /** A tombstone whose entry must also leave the history. */
  purge: "purge",
  /** An entry that retires an item, by its digest or by the id of the entry that stated it. */
  retires: (item: string) => `retires:${item}`,
  kind: (kind: string) => `kind:${kind}`,
  id: (id: string) => `id:${id}`,
  idPrefix: (id: string) => `prefix:${id.slice(0, MIN_PREFIX_LENGTH)}`,
  /** An amendment, tombstone or link that names this entry. */
  target: (id: string) => `target:${id}`,
  /** Null stands for a detached HEAD, or no repository. */
  branch: (branch: string | null | undefined) => `branch:${branch ?? ""}`,
  worktree: (path: string) => `worktree:${path}`,
  /** An entry saved at this HEAD, or a link to this commit. */
  commit: (oid: string) => `commit:${oid}`,
  /** A link whose squash or rewrite holds this entry or commit. */
  holds: (name: string) => `holds:${name}`,
  /** An entry of a branch that was cut from this one. */
  cutFrom: (branch: string) => `cut-from:${branch}`,
  patch: (patchId: string) => `patch:${patchId}`,
  author: ({ name, email }: Person) => `author:${name} <${email}>`,
  /** The entries of the same session as this one. A pulled entry can join only its author's. */
  session: (
    { sessionId, session, git }: Pick<Entry, "sessionId" | "session" | "git">,
    origin?: Origin,
  ) => `session:${origin?.authorKey ?? ""}:${sessionId ?? `${git?.branch ?? ""} ${session ?? ""}`}`,
  /** Undefined stands for an entry that no agent's session made. */
  agentSession: (sessionId: string | undefined) => `agent:${sessionId ?? ""}`,
  conversation: (name: string) => `conversation:${name}`,
} as const;

/** Keys whose values the index also lists. */
export const ENUMERATED = /^(author|conversation|items):/;

/** Keys that an amendment can give to an entry, which queries must then look for there too. */
export const AMENDABLE =
  /^(shareable|meaningful|has-(?!rescue|activity)|pinned|item:|file:|retires:|conversation:|agent:.)/;

/** Whether a key takes a look at every word of every item, which few queries need. */
export const isOfText = (name: string): boolean => /^(item|file):/.test(name);

export function keysOf(record: LogRecord, origin: Origin | undefined, ofText = true): string[] {
  const keys = [key.kind(record.kind), key.id(record.id)];
  keys.push(...(origin ? [key.pulled, key.sharedBy(origin.authorKey)] : [key.local]));
  if (!origin && !(isEntry(record) && record.imported)) keys.push(key.madeHere);
  if (isEntry(record)) {
    const content = contentKeys(record, ofText, record.git?.changes);
    if (content.includes(key.hasItems)) keys.push(key.hasItemsFrom(origin?.authorKey));
    return [...keys, ...entryKeys(record, origin), ...content];
  }
  if (record.kind === "link") {
    const patches = allPatchIds(record).map(key.patch);
    const squashed = record.combined?.flatMap(({ entries, commits = [] }) => [
      ...entries.slice(-MAX_HELD),
      ...commits.slice(0, MAX_HELD),
    ]);
    const held = [...(squashed ?? []), ...(record.replaces ?? [])].map(key.holds);
    return [
      ...keys,
      ...held,
      key.commit(record.commit),
      ...record.entries.map(key.target),
      ...patches,
    ];
  }
  keys.push(key.target(record.target));
  if (record.kind === "tombstone") return record.purge ? [...keys, key.purge] : keys;
  const { changes } = record;
  if (changes.private === false) keys.push(key.shareable);
  if (changes.agent?.sessionId) keys.push(key.agentSession(changes.agent.sessionId));
  return [...keys, key.meaningful, ...contentKeys(changes, ofText)];
}

function entryKeys(entry: Entry, origin: Origin | undefined): string[] {
  const { git } = entry;
  return [
    key.listed,
    key.idPrefix(entry.id),
    key.author(entry.author),
    key.branch(git?.branch),
    key.session(entry, origin),
    key.agentSession(entry.agent?.sessionId),
    git?.head && key.commit(git.head),
    git?.cut?.from && key.cutFrom(git.cut.from),
    git?.worktree && key.worktree(git.worktree),
    isImportedNote(entry) && key.importedNote,
    isImportedNote(entry) && entry.imported?.source && key.importedFrom(entry.imported.source),
    !entry.private && key.shareable,
    !isAutomatic(entry) && key.explicit,
    (entry.activity || !isBare(entry)) && key.meaningful,
    entry.rescue?.manifest && key.hasRescue,
    entry.activity && key.hasActivity,
  ].filter((found) => typeof found === "string" && found !== "") as string[];
}

export function conversationKeys({ conversations = [] }: Pick<Entry, "conversations">): string[] {
  return conversations.map(({ id }) => key.conversation(id));
}

function contentKeys(
  content: Partial<Omit<Entry, "git">>,
  ofText: boolean,
  changes: readonly Change[] = [],
): string[] {
  const keys = conversationKeys(content);
  if (statesNext(content)) keys.push(key.hasNext);
  if (content.conversations?.some(({ document }) => document !== undefined))
    keys.push(key.hasDocument);
  if (content.pinned) keys.push(key.pinned);
  for (const { entry, digest } of retirementsOf(content)) {
    keys.push(key.hasRetires, key.retires(digest ?? entry), key.retires(entry));
  }
  let count = 0;
  for (const kind of ITEM_KINDS) {
    for (const text of statedIn(content, kind)) {
      if (count++ >= MAX_KEYED_ITEMS) continue;
      keys.push(key.has(kind));
      if (!ofText) continue;
      keys.push(key.item(kind, text));
      for (const name of filesNamedIn(text)) keys.push(key.file(name));
    }
  }
  if (count === 0) return keys;
  for (let bit = 0; count >> bit > 0; bit++) if ((count >> bit) & 1) keys.push(key.itemCount(bit));
  return [
    ...keys,
    key.hasItems,
    ...changes.slice(0, ofText ? MAX_KEYED_FILES : 0).map(({ path }) => key.file(path)),
  ];
}

/** The words of a text that look like a file's name, without their folders. */
export function filesNamedIn(text: string): string[] {
  const words = text.includes(".") ? text.slice(0, 2000).split(/[^\w.-]+/) : [];
  return words.flatMap(
    (word) => /^[\w.-]*\w\.[a-z]\w{0,9}(?=\.?$)/i.exec(word.slice(0, 100))?.[0] ?? [],
  );
}
