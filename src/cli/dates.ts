import { gitDate } from "../git/dates.js";
import type { Repository } from "../git/repository.js";
import { UsageError } from "../support/errors.js";
import { localDate, parseTimestamp, SECONDS_IN } from "../support/time.js";

/** Which end of a day is meant, when a date has no time. */
type Edge = "start" | "end";

const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const COUNTS = "last one two three four five six seven eight nine ten".split(" ");
const CLOCK_WORDS = ["noon", "midnight", "tea", "am", "pm"];
const ZONES = "z utc gmt bst wet cet cest eet eest est edt cst cdt mst mdt pst pdt jst nzst nzdt";
const OTHER_WORDS = [
  "ago",
  "at",
  "today",
  "yesterday",
  "st",
  "nd",
  "rd",
  "th",
  ...ZONES.split(" "),
];

const isOneOf = (names: readonly string[], word: string): boolean =>
  word.length >= 3 && names.some((name) => name.startsWith(word));
const isUnit = (word: string): boolean => Object.hasOwn(SECONDS_IN, word.replace(/s$/, ""));
const namesDay = (word: string): boolean => isOneOf([...WEEKDAYS, ...MONTHS], word);

/** Reads the value of `--since` or `--until`. */
export async function parseDate(repo: Repository, typed: string, edge: Edge): Promise<Date> {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/^an?(?=[ .])/, "1");
  const date = exactDate(text, edge) ?? (await spokenDate(repo, text, edge));
  if (date) return date;
  throw new UsageError(`cannot read the date '${typed}'`, {
    hint: "write it as 2026-06-09, 2026-06-09T22:47, monday, 'last week' or '2 days ago'",
  });
}

function edgeOf(day: string, edge: Edge): Date | null {
  return parseTimestamp(`${day}T${edge === "start" ? "00:00:00" : "23:59:59.999"}`);
}

/** The forms that git lacks, or reads at the present time of day. */
function exactDate(text: string, edge: Edge): Date | null {
  const date = new Date();
  if (text === "now") return date;
  const [, amount, unit = ""] = /^(\d{1,6})[ .]?([a-z]+?)s?(?:[ .]ago)?$/.exec(text) ?? [];
  const [span, other] = Object.entries(SECONDS_IN).filter(
    ([name]) => unit && name.startsWith(unit),
  );
  if (span && !other) return new Date(date.getTime() - Number(amount) * span[1] * 1000);
  const weekday = WEEKDAYS.findIndex((name) => isOneOf([name], text));
  const daysBack =
    weekday < 0 ? ["today", "yesterday"].indexOf(text) : (date.getDay() + 7 - weekday) % 7;
  if (daysBack >= 0) {
    date.setDate(date.getDate() - daysBack);
    return edgeOf(localDate(date), edge);
  }
  const iso = text.replace(/^(\d{4})[/.](\d\d)[/.]/, "$1-$2-");
  return iso.length === 10 ? edgeOf(iso, edge) : parseTimestamp(iso);
}

/** Git skips the words that it does not know, so it is asked only when it knows them all. */
async function spokenDate(repo: Repository, text: string, edge: Edge): Promise<Date | null> {
  const words: string[] = text.match(/\p{L}+/gu) ?? [];
  const isKnown = (word: string): boolean =>
    namesDay(word) || isUnit(word) || [...COUNTS, ...CLOCK_WORDS, ...OTHER_WORDS].includes(word);
  const hasClock = /\d:\d|\d{9}/.test(text) || words.some((word) => CLOCK_WORDS.includes(word));
  const hasMonth = words.some((word) => isOneOf(MONTHS, word));
  const isCounted = /\d/.test(text) || words.some((word) => COUNTS.includes(word));
  const isRelative = isCounted && words.some((word) => isUnit(word) || isOneOf(WEEKDAYS, word));
  const numeric = /^(\d\d?)[/.-](\d\d?)[/.-]\d{4}\b/.exec(text);
  // 01/02/2026 is in January for some people and in February for others.
  const isAmbiguous = !!numeric && Math.max(Number(numeric[1]), Number(numeric[2])) <= 12;
  const isBadIso = /^\d{4}-\d\d-\d\d/.test(text) && !parseTimestamp(text.slice(0, 10));
  const isDay = hasMonth || !!numeric || /^\d{4}[/.-]\d\d?[/.-]\d/.test(text);
  if (!words.every(isKnown) || isAmbiguous || isBadIso) return null;
  if (!hasClock && !isDay && !isRelative) return null;
  // Git ignores a weekday that has no count, as in "monday 9am".
  const needsCount = !isDay && !words.includes("last") && isOneOf(WEEKDAYS, words[0] ?? "");
  // It also gives a month that has no day today's day of the month.
  const isWholeMonth = hasMonth && !/(?<![\d:])\d\d?(?![\d:])/.test(text);
  const asked = needsCount ? `last ${text}` : isWholeMonth ? `1 ${text}` : text;
  const date = await gitDate(repo, asked).catch(() => null);
  if (!date || hasClock || words.some(isUnit)) return date;
  if (isWholeMonth && edge === "end") date.setMonth(date.getMonth() + 1, 0);
  return edgeOf(localDate(date), edge);
}
