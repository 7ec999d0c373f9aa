import { plural } from "./text.js";

// Intl is avoided throughout: its first use costs more than a whole save.

const two = (value: number): string => String(value).padStart(2, "0");

export function localDate(date: Date): string {
  const year = String(date.getFullYear()).padStart(4, "0");
  return `${year}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** `22:47` */
export function localTime(date: Date): string {
  return `${two(date.getHours())}:${two(date.getMinutes())}`;
}

/** `22:47:09` */
export function localSeconds(date: Date): string {
  return `${localTime(date)}:${two(date.getSeconds())}`;
}

/** `2026-06-09 22:47` */
export function localMinute(date: Date): string {
  return `${localDate(date)} ${localTime(date)}`;
}

/** `2026-06-09T22:47:00-07:00`, never with a `Z`. */
export function localTimestamp(date: Date): string {
  const east = -Math.round(date.getTimezoneOffset());
  const minutes = Math.abs(east);
  const offset = `${east < 0 ? "-" : "+"}${two(Math.floor(minutes / 60))}:${two(minutes % 60)}`;
  return `${localDate(date)}T${localSeconds(date)}${offset}`;
}

const ISO_8601 =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

const PLAIN_TIME =
  /^\d{4}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?(?:Z|[+-][01]\d:[0-5]\d)$/;

/** An ISO 8601 date or time, local unless it has an offset. Null for any other text. */
export function parseTimestamp(text: string): Date | null {
  // What we write ourselves, on a day that every year has.
  if (PLAIN_TIME.test(text)) return new Date(text);
  const match = ISO_8601.exec(text.trim());
  if (!match) return null;
  const [, year, month, day, time = "00:00", seconds = ":00", zone = ""] = match;
  // Date would roll 30 February over into March.
  if (Number(day) > new Date(Date.UTC(Number(year), Number(month), 0)).getUTCDate()) return null;
  const digits = zone.slice(1).replace(":", "").padEnd(4, "0");
  const offset = zone.length > 1 ? `${zone[0]}${digits.slice(0, 2)}:${digits.slice(2)}` : zone;
  const date = new Date(`${year}-${month}-${day}T${time}${seconds}${offset.toUpperCase()}`);
  return Number.isNaN(date.getTime()) ? null : date;
}

export const SECONDS_IN = {
  year: 31_536_000,
  month: 2_592_000,
  week: 604_800,
  day: 86_400,
  hour: 3_600,
  minute: 60,
  second: 1,
} as const;

/** `3 hours ago` */
export function timeAgo(then: Date, now: Date): string {
  const seconds = (now.getTime() - then.getTime()) / 1000;
  if (seconds < -60) return "dated in the future";
  if (seconds < 60) return "just now";
  const [unit, size] = Object.entries(SECONDS_IN).find(([, span]) => seconds >= span) ?? ["", 1];
  return `${plural(Math.floor(seconds / size), unit)} ago`;
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Waits a random time that grows with each lost race, so that the losers spread out. */
export function backOff(attempt: number, baseMs: number, capMs: number): Promise<void> {
  return sleep(Math.random() * Math.min(capMs, baseMs * 2 ** attempt));
}
