import type { ListedKind } from "../entry/schema.js";
import { fold } from "../support/text.js";
import { key } from "./keys.js";
import type { Log, Query } from "./log.js";

/** What `log` and `search` narrow by. */
export interface Filters {
  kind?: ListedKind;
  branch?: string;
  /** Any part of a name or an e-mail address, in any case. */
  author?: string;
  conversation?: string;
  since?: Date;
  until?: Date;
  limit?: number;
}

export function toQuery(log: Log, filters: Filters): Query {
  const { kind, branch, author, conversation, since, until, limit } = filters;
  const keys = [
    ...(kind === undefined ? [] : [key.kind(kind)]),
    ...(branch === undefined ? [] : [key.branch(branch.replace(/^refs\/heads\//, ""))]),
    ...(conversation === undefined ? [] : [key.conversation(conversation)]),
  ];
  const anyOf =
    author === undefined ? undefined : log.authorKeys((name) => fold(name).includes(fold(author)));
  return { keys, anyOf, since, until, limit };
}
