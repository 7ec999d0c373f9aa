import { isBare } from "../entry/describe.js";
import { allPatchIds } from "../entry/fields/link.js";
import { SHORTEST_PREFIX } from "../entry/limits.js";
import { isEntry, type Entry, type LogRecord } from "../entry/schema.js";
import type { Person } from "../git/repository.js";
import type { Origin } from "./refs.js";

/** Raise this when `keysOf`, the searchable text or a schema changes, to have indexes rebuilt. */
export const INDEX_VERSION = 6;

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
  /** An entry that is not private. */
  shareable: "shareable",
  /** An entry that someone asked for, as against a hook's or a timer's. */
  explicit: "explicit",
  /** An entry that is not bare. */
  meaningful: "meaningful",
  hasNext: "has-next",
  hasRescue: "has-rescue",
  hasActivity: "has-activity",
  /** An entry with a decision, question, lesson, piece of context or retirement. */
  hasItems: "has-items",
  /** An entry that asks or resolves a question. */
  hasQuestions: "has-questions",
  /** An entry with a lesson or a piece of context. */
  hasLessons: "has-lessons",
  hasRetires: "has-retires",
  /** A tombstone whose entry must also leave the history. */
  purge: "purge",
  /** An entry that retires an item, by its digest or by the id of the entry that stated it. */
  retires: (item: string) => `retires:${item}`,
  kind: (kind: string) => `kind:${kind}`,
  id: (id: string) => `id:${id}`,
  idPrefix: (id: string) => `prefix:${id.slice(0, SHORTEST_PREFIX)}`,
  /** An amendment, tombstone or link that names this entry. */
  target: (id: string) => `target:${id}`,
  /** Null stands for a detached HEAD, or no repository. */
  branch: (branch: string | null | undefined) => `branch:${branch ?? ""}`,
  worktree: (path: string) => `worktree:${path}`,
  /** An entry saved at this HEAD, or a link to this commit. */
  commit: (oid: string) => `commit:${oid}`,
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
export const ENUMERATED = /^(author|conversation):/;

/** Keys that an amendment can give to an entry, which queries must then look for there too. */
export const AMENDABLE =
  /^(shareable|meaningful|has-(?!rescue|activity)|retires:|conversation:|agent:.)/;

export function keysOf(record: LogRecord, origin: Origin | undefined): string[] {
  const keys = [key.kind(record.kind), key.id(record.id)];
  keys.push(...(origin ? [key.pulled, key.sharedBy(origin.authorKey)] : [key.local]));
  if (!origin && !(isEntry(record) && record.imported)) keys.push(key.madeHere);
  if (isEntry(record)) return [...keys, ...entryKeys(record, origin), ...contentKeys(record)];
  if (record.kind === "link") {
    const patches = allPatchIds(record).map(key.patch);
    return [...keys, key.commit(record.commit), ...record.entries.map(key.target), ...patches];
  }
  keys.push(key.target(record.target));
  if (record.kind === "tombstone") return record.purge ? [...keys, key.purge] : keys;
  const { changes } = record;
  if (changes.private === false) keys.push(key.shareable);
  if (changes.agent?.sessionId) keys.push(key.agentSession(changes.agent.sessionId));
  return [...keys, key.meaningful, ...contentKeys(changes)];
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
    git?.worktree && key.worktree(git.worktree),
    !entry.private && key.shareable,
    !entry.automatic && entry.kind !== "commit" && key.explicit,
    (entry.activity || !isBare(entry)) && key.meaningful,
    entry.rescue?.manifest && key.hasRescue,
    entry.activity && key.hasActivity,
  ].filter((found) => typeof found === "string" && found !== "") as string[];
}

function contentKeys(content: Partial<Omit<Entry, "git">>): string[] {
  const keys: string[] = (content.conversations ?? []).map(({ id }) => key.conversation(id));
  const { decisions, questions, lessons, context, retires } = content;
  if (content.next?.length) keys.push(key.hasNext);
  if (retires?.length) keys.push(key.hasRetires);
  if (lessons?.length || context?.length) keys.push(key.hasLessons);
  if (questions?.length || retires?.some(({ kind }) => kind === "question"))
    keys.push(key.hasQuestions);
  for (const { entry, digest } of retires ?? [])
    keys.push(key.retires(digest ?? entry), key.retires(entry));
  if ([decisions, questions, lessons, context, retires].some((list) => list?.length)) {
    keys.push(key.hasItems);
  }
  return keys;
}
