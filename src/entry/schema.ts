import * as v from "valibot";
import type { Person } from "../git/repository.js";
import { activityFields } from "./fields/activity.js";
import { agentFields } from "./fields/agent.js";
import { count, field, flag, id, text, texts, timestamp } from "./fields/common.js";
import { conversationFields } from "./fields/conversation.js";
import { gitSchema, type GitState } from "./fields/git.js";
import { importedFields } from "./fields/imported.js";
import { linkFields } from "./fields/link.js";
import { memoryFields } from "./fields/memory.js";
import { rescueFields, retirementFields } from "./fields/resume.js";
import { savepointFields } from "./fields/savepoint.js";
import { byList, type ListName } from "./items.js";

export const LISTED_KINDS = ["snapshot", "savepoint", "commit"] as const;

const { findings, decisions, next, ...laterLists } = byList((list) =>
  field(texts, list.description),
);

/** What a person or an agent says. An amendment can replace any of it. */
export const contentSchema = v.object({
  title: field(text, "One searchable line: what was just achieved or decided"),
  session: field(text, "A searchable label for the stretch of work; it carries over"),
  project: field(text, "The project's name"),
  phase: field(text, "The current phase or milestone"),
  status: field(text, "One line on where things stand"),
  // The published JSON Schema lists the fields in this order.
  findings,
  decisions,
  next,
  nextInferred: field(flag, "True when nobody stated the next steps and they were derived"),
  finished: field(texts, "Earlier next steps now done. With it, even an empty next replaces them"),
  ...laterLists,
  bestAvailable: field(flag, "True when the response is not guaranteed verbatim"),
  private: field(flag, "True keeps it off remotes, notes and committed files"),
  ...agentFields,
  ...conversationFields,
  ...memoryFields,
  ...retirementFields,
  ...savepointFields,
});

const person = v.object({ name: v.optional(text), email: v.optional(text) });
const responseInfo = v.object({ bytes: count, sha256: text });

/** What the tool records by itself. */
const recordedFields = {
  git: v.optional(v.nullable(gitSchema)),
  /** Groups a session's entries. It is the id of the first. */
  sessionId: v.optional(id),
  /** The entry that stated the session's label. The first of a session needs none. */
  sessionFrom: v.optional(id),
  /** What saved it, when no one asked: a hook's event, `watch` or `restore`. */
  automatic: v.optional(text),
  /** True when the title was made from the git state or an agent's request. */
  titleInferred: v.optional(flag),
  /** Changes when the work on disk does. */
  fingerprint: v.optional(text),
  responseInfo: v.optional(responseInfo),
  ...activityFields,
  ...rescueFields,
  ...importedFields,
};

const header = {
  format: v.literal(1),
  id,
  createdAt: timestamp,
  /** Set when the clock stepped back: the time to sort by, so that saves keep their order. */
  listedAt: v.optional(timestamp),
  author: v.optional(person),
};

const entrySchema = v.object({
  ...header,
  kind: v.picklist(LISTED_KINDS),
  ...contentSchema.entries,
  ...recordedFields,
});

const amendmentSchema = v.object({
  ...header,
  kind: v.literal("amendment"),
  target: id,
  changes: v.object({ ...contentSchema.entries, responseInfo: v.optional(responseInfo) }),
});

export const recordSchemas = {
  snapshot: entrySchema,
  savepoint: entrySchema,
  commit: entrySchema,
  amendment: amendmentSchema,
  link: v.object({ ...header, kind: v.literal("link"), ...linkFields }),
  tombstone: v.object({
    ...header,
    kind: v.literal("tombstone"),
    target: id,
    /** True when the entry must also leave the history. */
    purge: v.optional(flag),
  }),
};

/** `--input`, and each line of a `.jsonl`: an entry as `--json` prints it, every field optional. */
export const inputSchema = v.object({
  ...entrySchema.entries,
  format: v.optional(header.format),
  id: v.optional(id),
  kind: v.optional(entrySchema.entries.kind),
  createdAt: v.optional(timestamp),
  response: field(text, "The last substantive response, verbatim"),
  /** The exact bytes of a response that is not UTF-8. */
  responseBase64: v.optional(v.pipe(text, v.base64())),
  amendedAt: v.optional(text),
  retired: v.optional(v.array(v.unknown())),
  closed: v.optional(v.array(v.unknown())),
  sharedBy: v.optional(v.object({ remote: text, authorKey: text })),
});

export type Content = v.InferOutput<typeof contentSchema>;
export type EntryInput = v.InferOutput<typeof inputSchema>;
export type ListedKind = (typeof LISTED_KINDS)[number];

type Authored<Schema extends v.GenericSchema> = Omit<v.InferOutput<Schema>, "author"> & {
  author: Person;
};

export type Entry = Omit<Authored<typeof entrySchema>, "git" | "title" | ListName> &
  Record<ListName, string[]> & {
    title: string;
    /** Null outside a repository. */
    git: GitState | null;
    /** Added on reading, when corrections were applied. */
    amendedAt?: string;
    /** Added on reading, when it was pulled: the ref that it came from. */
    sharedBy?: { remote: string; authorKey: string };
  };

export type Amendment = Authored<typeof amendmentSchema>;
export type Link = Authored<typeof recordSchemas.link>;
export type Tombstone = Authored<typeof recordSchemas.tombstone>;
export type LogRecord = Entry | Amendment | Link | Tombstone;

export function isEntry(record: LogRecord): record is Entry {
  return (LISTED_KINDS as readonly string[]).includes(record.kind);
}
