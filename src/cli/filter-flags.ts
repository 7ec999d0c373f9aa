import { LISTED_KINDS } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import type { Filters } from "../log/filters.js";
import type { Flags, FlagValues } from "./command.js";
import { LIMIT_FLAG, limitOf } from "./counts.js";
import { parseDate } from "./dates.js";

export const FILTER_FLAGS = {
  ...LIMIT_FLAG,
  kind: { type: "text", value: "<kind>", choices: LISTED_KINDS, help: "only this kind" },
  branch: { type: "text", value: "<name>", help: "only those saved on this branch" },
  author: { type: "text", help: "only authors whose name or address holds this text" },
  since: {
    type: "text",
    value: "<date>",
    help: "from this time: 2026-06-09, monday, 'last week'",
  },
  until: { type: "text", value: "<date>", help: "up to this time; a day counts to its end" },
  conversation: { type: "text", value: "<id>", help: "only this conversation" },
} as const satisfies Flags;

export async function readFilterFlags(
  repo: Repository,
  flags: FlagValues<typeof FILTER_FLAGS>,
): Promise<Filters> {
  const { kind, branch, author, conversation, since, until } = flags;
  return {
    kind,
    branch,
    author,
    conversation,
    since: since === undefined ? undefined : await parseDate(repo, since, "start"),
    until: until === undefined ? undefined : await parseDate(repo, until, "end"),
    limit: limitOf(flags),
  };
}
