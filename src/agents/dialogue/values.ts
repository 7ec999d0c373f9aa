import { isObject } from "../../support/json.js";
import type { Json, Step, Todo, Tokens } from "./types.js";

// Transcripts have no schema and change with each release, so a wrong type reads as nothing.

const NOTHING: Json = Object.freeze({});

export const objectIn = (value: unknown): Json => (isObject(value) ? value : NOTHING);

export const objectsIn = (value: unknown): Json[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export const textIn = (value: unknown): string | undefined =>
  typeof value === "string" && value.trim() !== "" ? value : undefined;

export const idIn = (value: unknown): string | undefined =>
  typeof value === "number" ? String(value) : textIn(value);

export const countIn = (value: unknown): number =>
  typeof value === "number" && value > 0 && value < 2 ** 40 ? Math.floor(value) : 0;

/** An ISO 8601 time or seconds since the epoch, as milliseconds. */
export function timeIn(value: unknown): number | undefined {
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  const time = typeof value === "number" ? Math.floor(value * 1000) : Date.parse(value);
  return time > 0 && time < Date.UTC(9999) ? time : undefined;
}

/** Gives a record's time to those of its steps that have none of their own. */
export function timed(record: Json, steps: Step[]): Step[] {
  const time = timeIn(record.timestamp);
  return steps.map((step) => ({ ...step, time: step.time ?? time }));
}

/** The text of content that is a string, or a list of blocks of which `types` are visible. */
export function textBlocks(content: unknown, types: readonly unknown[] = ["text"]): string[] {
  if (!Array.isArray(content)) return textIn(content) ? [content as string] : [];
  return content.flatMap((block: unknown) => {
    const { type, text } = objectIn(block);
    return textIn(types.includes(type) ? text : block) ?? [];
  });
}

/** A to-do list whose items keep their words under `field`. */
export function todosIn(items: unknown, field: string): Todo[] {
  return objectsIn(items).map((item) => ({
    id: idIn(item.id),
    text: textIn(item[field]) ?? "",
    status: textIn(item.status) ?? "pending",
  }));
}

export type Usage = Omit<Tokens, "total">;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function combine(a: Usage, b: Usage, each: (a: number, b: number) => number): Usage {
  return {
    input: each(a.input, b.input),
    output: each(a.output, b.output),
    cacheRead: each(a.cacheRead, b.cacheRead),
    cacheWrite: each(a.cacheWrite, b.cacheWrite),
  };
}

/** For an agent that counts cached tokens inside the input, and reasoning inside the output. */
export function inclusiveUsage(counts: Record<keyof Usage, unknown>): Usage {
  const [cacheRead, cacheWrite] = [countIn(counts.cacheRead), countIn(counts.cacheWrite)];
  const input = Math.max(0, countIn(counts.input) - cacheRead - cacheWrite);
  return { input, output: countIn(counts.output), cacheRead, cacheWrite };
}

export const addUsage = (a: Usage, b: Usage): Usage => combine(a, b, (x, y) => x + y);

export const totalOf = (usage: Usage): number =>
  usage.input + usage.output + usage.cacheRead + usage.cacheWrite;

/** `sum`, plus whatever each counter gained from `before` to `after`. */
export function addGrowth(sum: Usage, before: Usage, after: Usage): Usage {
  const growth = combine(before, after, (old, now) => Math.max(0, now - old));
  return addUsage(sum, growth);
}

export function toTokens(usage: Usage): Tokens | undefined {
  const total = totalOf(usage);
  return total === 0 ? undefined : { ...usage, total };
}
