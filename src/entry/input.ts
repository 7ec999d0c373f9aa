import { UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { isObject } from "../support/json.js";
import { formatBytes } from "../support/text.js";
import { localTimestamp, parseTimestamp } from "../support/time.js";
import { FORMAT, MAX_RESPONSE_BYTES } from "./limits.js";
import { inputSchema, type Entry, type EntryInput } from "./schema.js";
import { validate } from "./validate.js";

/** Checks an entry that a user wrote. `label` names where it came from, for the error. */
export function parseInput(value: unknown, label: string): EntryInput {
  if (!isObject(value)) {
    throw new UserError(`${label} is not a JSON object`, {
      hint: `give one entry such as {"title": "…"}; 'git checkpoint import' takes many, one a line`,
    });
  }
  if (typeof value.format === "number" && value.format > FORMAT) {
    throw new UserError(`${label} has format ${value.format}`, { hint: "upgrade git-checkpoint" });
  }
  // Most JSON writers spell a missing value as null. Only `git` gives null a meaning.
  const given = Object.entries(value).filter(
    ([name, item]) => item !== undefined && (item !== null || name === "git"),
  );
  // A whole record that a later release printed may have fields that this one does not know.
  const printed = value.format === FORMAT && "id" in value && "createdAt" in value;
  const input = validate(
    inputSchema,
    Object.fromEntries(given),
    label,
    ({ suggestion }) => printed && suggestion === undefined,
  );
  return input.createdAt === undefined
    ? input
    : { ...input, createdAt: withOffset(input.createdAt) };
}

/** A time without an offset would mean another instant on another machine. */
function withOffset(time: string): string {
  if (/^[\d-]{10}T[\d:]{8}(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(time)) return time;
  return localTimestamp(parseTimestamp(time) ?? new Date());
}

export function responseIn({ response, responseBase64 }: EntryInput): Buffer | undefined {
  if (responseBase64 !== undefined) return Buffer.from(responseBase64, "base64");
  return response === undefined ? undefined : Buffer.from(response);
}

export function describeResponse(response: Buffer): NonNullable<Entry["responseInfo"]> {
  if (response.length > MAX_RESPONSE_BYTES) {
    const limit = formatBytes(MAX_RESPONSE_BYTES);
    throw new UserError(`the response is larger than the limit of ${limit}`, {
      hint: "split it, or keep it elsewhere and save its path",
    });
  }
  return { bytes: response.length, sha256: sha256(response) };
}
