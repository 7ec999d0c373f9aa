import { isObject } from "../support/json.js";
import { plural, truncate } from "../support/text.js";

/** The longest result of a tool, in characters. */
export const MAX_CHARACTERS = 20_000;

const MAX_KEYS = 64;
const MIN_TEXT_LENGTH = 32;

export const sizeOf = (value: unknown): number => JSON.stringify(value).length;

/** Cuts the longest texts and lists until the JSON fits, and marks each cut. */
export function bounded(value: object, maxLength: number): object {
  if (sizeOf(value) <= maxLength) return value;
  for (let length = maxLength; length >= MIN_TEXT_LENGTH; length = Math.floor(length * 0.7)) {
    const cut = { ...(shorten(value, length) as object), truncated: true };
    if (sizeOf(cut) <= maxLength) return cut;
  }
  return { id: "id" in value ? value.id : undefined, truncated: true };
}

function shorten(value: unknown, length: number): unknown {
  if (typeof value === "string") return truncate(value, length);
  if (Array.isArray(value)) {
    const kept = value
      .slice(0, Math.ceil(length / MIN_TEXT_LENGTH))
      .map((item) => shorten(item, length));
    const left = value.length - kept.length;
    return left > 0 ? [...kept, `… ${plural(left, "more item")}`] : kept;
  }
  if (!isObject(value)) return value;
  const members = Object.entries(value).slice(0, MAX_KEYS);
  return Object.fromEntries(members.map(([name, item]) => [name, shorten(item, length)]));
}

/** The first `limit` of some results, each with an equal share of the room. */
export function boundedList(found: readonly object[], limit: number): object {
  const shown = found.slice(0, limit);
  const share = Math.floor((MAX_CHARACTERS - 100) / shown.length) - 1;
  return { results: shown.map((item) => bounded(item, share)), more: found.length > limit };
}

/** The stretch of a text from `offset` whose JSON fits, never ending inside a surrogate pair. */
export function pageOf(text: string, offset: number, maxLength: number): string {
  let page = text.slice(offset, offset + maxLength);
  while (sizeOf(page) > maxLength) page = page.slice(0, Math.floor(page.length * 0.9));
  const isCut = offset + page.length < text.length;
  return isCut ? page.replace(/[\ud800-\udbff]$/, "") : page;
}
