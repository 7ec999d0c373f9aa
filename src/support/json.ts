import { errorText, UserError } from "./errors.js";

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses a user's JSON. `label` names where it came from, for the error. */
export function parseJson(text: string, label: string): unknown {
  if (text.trim() === "") {
    throw new UserError(`${label} is empty`, { hint: 'give a JSON object such as {"title": "…"}' });
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`${label} is not valid JSON: ${errorText(error)}`, {
      hint: "correct it and try again",
    });
  }
}

/** Parses JSON that may be anything. Undefined when it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Drops the keys whose value is undefined, so that spreading the result erases nothing. */
export function defined<T extends object>(value: T): T {
  const kept: Partial<T> = {};
  for (const name of Object.keys(value) as (keyof T)[]) {
    // Assigning to this name would set the prototype.
    if (value[name] !== undefined && name !== "__proto__") kept[name] = value[name];
  }
  return kept as T;
}
