import { UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { isObject } from "../support/json.js";
import { formatBytes } from "../support/text.js";
import { localTimestamp, parseTimestamp } from "../support/time.js";
import type { GitInput } from "./fields/git.js";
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
  // Most JSON writers spell a missing value as null.
  const given = withoutNulls(value);
  // A whole record that a later release printed may have fields that this one does not know.
  const printed = value.format === FORMAT && "id" in value && "createdAt" in value;
  const input = validate(
    inputSchema,
    given,
    label,
    ({ suggestion }) => printed && suggestion === undefined,
  );
  if (input.createdAt !== undefined) input.createdAt = withOffset(input.createdAt);
  if (input.git) input.git = withGapsNamed(input.git);
  return input;
}

/** A copy without the fields that are null or undefined. Only in `git` does null mean something. */
function withoutNulls(value: Record<string, unknown>, depth = 0): Record<string, unknown> {
  const kept = { ...value };
  for (const name of Object.keys(kept)) {
    const item = kept[name];
    if (item === undefined || (item === null && name !== "git")) delete kept[name];
    else if (isObject(item) && name !== "git" && depth < 2)
      kept[name] = withoutNulls(item, depth + 1);
  }
  return kept;
}

/** What was left out must not read as "no commits yet", "detached" or "clean". */
function withGapsNamed(git: GitInput): GitInput {
  const gaps = (["branch", "head", "changes"] as const).filter((part) => git[part] === undefined);
  if (gaps.length === 0) return git;
  const unavailable = Object.fromEntries(gaps.map((part) => [part, "not given"]));
  return { ...git, unavailable: { ...unavailable, ...git.unavailable } };
}

/** A time without an offset would mean another instant on another machine. */
function withOffset(time: string): string {
  const spelt = time.replace(/^(.{10}) /, "$1T").replace(/ ?([+-]\d\d)(\d\d)$/, "$1:$2");
  if (/^[\d-]{10}T[\d:]{8}(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(spelt)) return spelt;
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
