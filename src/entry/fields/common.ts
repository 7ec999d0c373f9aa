import * as v from "valibot";
import { parseTimestamp } from "../../support/time.js";

// The schemas have no defaults and no transforms: a record that passes is used as it was stored.

export const text = v.string();
export const texts = v.array(text);
export const flag = v.boolean();
export const count = v.pipe(v.number(), v.integer(), v.minValue(0));
export const id = v.pipe(text, v.regex(/^[k-z]{16}$/, "must be 16 letters from k to z"));
/** Shorter than a full hash only when it came from a hand-kept file. */
export const objectId = v.pipe(text, v.regex(/^[0-9a-f]{4,64}$/, "must be a commit hash"));
export const timestamp = v.pipe(
  text,
  v.check(
    (value) => parseTimestamp(value) !== null,
    "must be an ISO 8601 time such as 2026-06-09T22:47:00-07:00",
  ),
);

/** An optional field, with the description that the JSON Schema shows. */
export function field<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.OptionalSchema<Schema, undefined> & { description: string } {
  return Object.assign(v.optional(schema), { description });
}
