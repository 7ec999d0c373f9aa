import { localTimestamp, parseTimestamp } from "../../support/time.js";

export type DateOrder = "dmy" | "mdy";

/** A date as someone wrote it. */
export interface WrittenDate {
  /** The date and time as they are spelt, and where in the text. */
  text: string;
  start: number;
  /** Each day that it can mean, as `2026-06-09`. None when it is not on the calendar. */
  readings: Reading[];
  /** `22:47:00` */
  time: string | undefined;
  /** `-07:00` */
  offset: string | undefined;
  /** An abbreviation that stands for several zones, or for none that is known. */
  unknownZone: string | undefined;
  /** With two digits for the year, even the year could come first. */
  shortYear: boolean;
}

interface Reading {
  day: string;
  /** Set when the month is a number and the year comes last. */
  order?: DateOrder;
}

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const ZONES: Record<string, number> = {
  ...{ Z: 0, UTC: 0, GMT: 0, CET: 1, CEST: 2, EET: 2, EEST: 3, JST: 9, KST: 9, AEST: 10, AEDT: 11 },
  ...{ EST: -5, EDT: -4, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7 },
};

const MONTH = String.raw`(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?`;
const SPELLINGS = [
  String.raw`(?<year>\d{4})(?:[-–/.] ?|[年년] ?)(?<month>\d\d?)(?:[-–/.] ?|[月월] ?)(?<day>\d\d?)[日일]?`,
  String.raw`(?<year>(?:19|20)\d\d)(?<month>[01]\d)(?<day>[0-3]\d)`,
  String.raw`(?<year>\d{4})[ -]${MONTH}[ -]${DAY}`,
  String.raw`${DAY}(?: of)?[ /-]?${MONTH},?[ /-]?(?<year>\d{4})`,
  String.raw`${DAY}[/-]${MONTH}[/-](?<year>\d\d)`,
  String.raw`${MONTH}[ -]${DAY},?[ -](?<year>\d{4})`,
  String.raw`(?<first>\d\d?)(?<mark>[-/.]) ?(?<second>\d\d?)\k<mark> ?(?<year>\d{4})`,
  String.raw`(?<first>\d\d?)(?<mark>[-/])(?<second>\d\d?)\k<mark>(?<year>\d\d)`,
  // Without its leading zeros, this would be a version number.
  String.raw`(?<first>[0-3]\d)\.(?<second>[0-3]\d)\.(?<year>\d\d)`,
].map((spelling) => new RegExp(String.raw`(?<![\da-z.])${spelling}(?!\d)`, "i"));

const TIME =
  /^(?: ?\([a-z]{3,9}\))?(?:T|,? (?:at |[-–—@] )?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,]\d{1,9})?)?|(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b\.?)?/i;
const ZONE = /^ ?(?:(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?(?![\d:])|(Z|UTC|[A-Z]{1,3}T)\b)/;

const two = (value: string | number): string => String(value).padStart(2, "0");

/** The first date in a heading or a field's value. */
export function findDate(written: string): WrittenDate | undefined {
  const text = written.slice(0, 300).replace(/\s/g, " ");
  const matches = SPELLINGS.map((spelling) => spelling.exec(text)).filter((match) => !!match);
  const [match] = matches.sort((a, b) => a.index - b.index);
  if (!match?.groups) return undefined;
  const { year = "", month = "", day = "", first, second = "" } = match.groups;
  const on = (m: string | number, d: string): string =>
    `${year.padStart(4, "20")}-${two(m)}-${two(d)}`;
  const named = MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
  const possible: Reading[] =
    first === undefined
      ? [{ day: on(named || month, day) }]
      : [
          { day: on(second, first), order: "dmy" },
          { day: on(first, second), order: "mdy" },
        ];
  const { length, ...clock } = readClock(text.slice(match.index + match[0].length));
  const found = {
    text: written.slice(match.index, match.index + match[0].length + length),
    start: match.index,
    shortYear: first !== undefined && year.length === 2,
    ...clock,
  };
  const real = possible.filter((each) => parseTimestamp(spell(each.day, found)));
  const weekday = /\b(sun|mon|tue|wed|thu|fri|sat)(?:[a-z]{0,3}day|s|rs?)?\b/i.exec(
    text.slice(Math.max(0, found.start - 12), found.start + found.text.length + 12),
  );
  const onWeekday = real.filter(
    (each) => WEEKDAYS[new Date(each.day).getUTCDay()] === weekday?.[1]?.toLowerCase(),
  );
  return { ...found, readings: onWeekday.length > 0 ? onWeekday : real };
}

type Clock = Pick<WrittenDate, "time" | "offset" | "unknownZone">;

function readClock(text: string): Clock & { length: number } {
  const time = TIME.exec(text);
  if (!time) return { length: 0, time: undefined, offset: undefined, unknownZone: undefined };
  const [spelt, hour = "", minute = "00", second = "00", half] = time;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
  const rest = text.slice(spelt.length);
  // `14:00-16:00` is a span of time, not an offset.
  const until = /^ \d\d?:\d\d$/.test(spelt) ? /^-(\d\d?):/.exec(rest)?.[1] : undefined;
  const isSpan = Number(until) >= Number(hour);
  const [zone = "", sign, east = "", minutes = "00", name] = ZONE.exec(isSpan ? "" : rest) ?? [];
  const known = name === undefined ? undefined : ZONES[name];
  const named =
    known === undefined ? undefined : `${known < 0 ? "-" : "+"}${two(Math.abs(known))}:00`;
  return {
    length: spelt.length + zone.length,
    time: `${two(hours)}:${minute}:${second}`,
    offset: sign ? `${sign}${two(east)}:${minutes}` : named,
    unknownZone: named ? undefined : name,
  };
}

/** ISO 8601, with an offset only if one was written, so it is the same on every machine. */
export function spell(day: string, { time = "00:00:00", offset = "" }: Clock): string {
  return `${day}T${time}${offset}`;
}

/** The days that a date can mean, given the order that its file uses. */
export function daysMeant({ readings }: WrittenDate, order: DateOrder | undefined): string[] {
  const fitting = readings.filter((each) => !order || !each.order || each.order === order);
  return [...new Set(fitting.map(({ day }) => day))];
}

/** The order that a file's dates settle: 25/03/2026 shows how to read 03/04/2026. */
export function settledOrder(dates: readonly WrittenDate[]): DateOrder | undefined {
  const orders = new Set(
    dates.flatMap(({ readings, shortYear }) =>
      readings.length === 1 && !shortYear ? (readings[0]?.order ?? []) : [],
    ),
  );
  return orders.size === 1 ? [...orders][0] : undefined;
}

/** A time without an offset is the user's local time. */
export function toCreatedAt(day: string, date: WrittenDate): string {
  const spelt = spell(day, date);
  return date.offset ? spelt : localTimestamp(parseTimestamp(spelt) as Date);
}
