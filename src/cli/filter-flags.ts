import { LISTED_KINDS } from "../entry/schema.js";
import type { Filters } from "../log/filters.js";
import { UsageError } from "../support/errors.js";
import { localDate, parseTimestamp, SECONDS_IN } from "../support/time.js";
import type { Flags, FlagValues } from "./command.js";
import { LIMIT_FLAG, limitOf } from "./counts.js";

export const FILTER_FLAGS = {
  ...LIMIT_FLAG,
  kind: { type: "text", value: "<kind>", choices: LISTED_KINDS, help: "only this kind" },
  branch: { type: "text", value: "<name>", help: "only those saved on this branch" },
  author: { type: "text", help: "only authors whose name or address holds this text" },
  since: {
    type: "text",
    value: "<date>",
    help: "from this time: 2026-06-09, yesterday, '2 days ago'",
  },
  until: { type: "text", value: "<date>", help: "up to this time; a day counts to its end" },
  conversation: { type: "text", value: "<id>", help: "only this conversation" },
} as const satisfies Flags;

export function readFilterFlags(flags: FlagValues<typeof FILTER_FLAGS>): Filters {
  const { kind, branch, author, conversation, since, until } = flags;
  return {
    kind,
    branch,
    author,
    conversation,
    since: since === undefined ? undefined : parseMoment(since, "00:00:00"),
    until: until === undefined ? undefined : parseMoment(until, "23:59:59.999"),
    limit: limitOf(flags),
  };
}

/** Git's own date parser reads any nonsense as "now", so it cannot report a mistake. */
function parseMoment(typed: string, timeOfDay: string): Date {
  const text = typed.trim().toLowerCase();
  const now = new Date();
  if (text === "now") return now;
  const [, amount, unit = ""] = /^(\d{1,6})[ .]?([a-z]+?)s?(?:[ .]ago)?$/.exec(text) ?? [];
  const names = Object.keys(SECONDS_IN).filter((name) => unit !== "" && name.startsWith(unit));
  if (names.length === 1) {
    return new Date(
      now.getTime() - Number(amount) * SECONDS_IN[names[0] as keyof typeof SECONDS_IN] * 1000,
    );
  }
  if (text === "yesterday") now.setDate(now.getDate() - 1);
  const day = /^(today|yesterday)$/.test(text)
    ? localDate(now)
    : text.replace(/^(\d{4})[/.](\d\d)[/.]/, "$1-$2-");
  const moment = parseTimestamp(day.length === 10 ? `${day}T${timeOfDay}` : day);
  if (moment) return moment;
  throw new UsageError(`cannot read the date '${typed}'`, {
    hint: "write it as 2026-06-09, 2026-06-09T22:47, yesterday or '2 days ago'",
  });
}
