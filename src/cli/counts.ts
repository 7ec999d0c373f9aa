import { UsageError } from "../support/errors.js";
import type { Flags, FlagValues } from "./command.js";

export const LIMIT_FLAG = {
  "max-count": { type: "text", short: "n", value: "<count>", help: "show at most this many" },
} as const satisfies Flags;

export const limitOf = (flags: FlagValues<typeof LIMIT_FLAG>): number | undefined =>
  parseCount("-n", flags["max-count"]);

/** A flag's value as a whole number. */
export function parseCount(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw new UsageError(`'${value}' is not a value of '${flag}'`, { hint: "give a whole number" });
}

/** The value of a flag that counts something. Thousands may be grouped. */
export function wholeNumber(flag: string, value: string): number {
  if (/^(\d{1,15}|\d{1,3}([,_ ]\d{3}){1,4})$/.test(value)) return Number(value.replace(/\D/g, ""));
  throw new UsageError(`--${flag} is '${value}', not a whole number`, { hint: "give digits" });
}
