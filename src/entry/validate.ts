import * as v from "valibot";
import { UserError } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { closestWord } from "../support/suggest.js";
import { truncate } from "../support/text.js";

const narrowed = new WeakMap<object, Map<string, v.GenericSchema>>();

/** The first thing wrong with a value. */
export function firstIssue(
  schema: v.GenericSchema,
  value: unknown,
): v.BaseIssue<unknown> | undefined {
  return v.safeParse(narrow(schema, value), value, { abortEarly: true }).issues?.[0];
}

/** valibot visits every optional field, and a record has few of its fifty, so the rest are dropped. */
function narrow(schema: v.GenericSchema, value: unknown): v.GenericSchema {
  const { entries } = schema as Partial<v.ObjectSchema<v.ObjectEntries, undefined>>;
  if (!entries || "pipe" in schema || !isObject(value)) return schema;
  const shapes = narrowed.get(schema) ?? new Map<string, v.GenericSchema>();
  const shape = JSON.stringify(Object.keys(value));
  if (!shapes.has(shape) && shapes.size < 64) {
    const needed = Object.entries(entries).filter(
      ([name, { type }]) => type !== "optional" || name in value,
    );
    narrowed.set(schema, shapes.set(shape, v.object(Object.fromEntries(needed))));
  }
  return shapes.get(shape) ?? schema;
}

export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const path = v.getDotPath(issue);
  const subject = path ? `the field '${truncate(path, 80)}'` : "it";
  if (issue.input === undefined) return `${subject} is missing`;
  const wanted = issue.message.startsWith("must ")
    ? issue.message
    : `must be ${EXPECTED[issue.expected ?? ""] ?? issue.expected ?? `a valid ${issue.type}`}`;
  return `${subject} ${wanted}, not ${truncate(issue.received, 60)}`;
}

const EXPECTED: Record<string, string> = {
  Array: "a list in square brackets",
  Object: "an object in braces",
  string: "text in quotes",
  boolean: "true or false",
  number: "a number",
};

export interface UnknownField {
  path: string;
  suggestion: string | undefined;
}

/** The parts of valibot's schemas that hold other schemas. */
interface Nesting {
  entries?: Record<string, Nesting>;
  wrapped?: Nesting;
  item?: Nesting;
  options?: readonly unknown[];
}

/** The fields of `value` that a schema does not name, at any depth. */
export function unknownFields(schema: object, value: unknown, prefix = ""): UnknownField[] {
  const { entries, wrapped, item, options } = schema as Nesting;
  if (wrapped) return unknownFields(wrapped, value, prefix);
  if (item && Array.isArray(value)) {
    if (!value.some(isObject)) return [];
    return value.flatMap((member, at) => unknownFields(item, member, `${prefix}${at}.`));
  }
  const option = options?.find((each) => isObject(each) && v.is(each as never, value));
  if (isObject(option)) return unknownFields(option, value, prefix);
  if (!entries || !isObject(value)) return [];
  const found: UnknownField[] = [];
  for (const name of Object.keys(value)) {
    const known = Object.hasOwn(entries, name) ? entries[name] : undefined;
    if (!known)
      found.push({ path: prefix + name, suggestion: closestWord(name, Object.keys(entries)) });
    else if (typeof value[name] === "object")
      for (const inner of unknownFields(known, value[name], `${prefix}${name}.`)) found.push(inner);
  }
  return found;
}

/** Checks a user's value against a schema. A field that the schema lacks is an error. */
export function validate<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  label: string,
  isTolerated: (field: UnknownField) => boolean = () => false,
): v.InferOutput<Schema> {
  const unknown = unknownFields(schema, value).find((found) => !isTolerated(found));
  if (unknown) {
    throw new UserError(`${label} has an unknown field '${truncate(unknown.path, 80)}'`, {
      hint: unknown.suggestion
        ? `did you mean '${unknown.suggestion}'?`
        : "remove it, or put its text under 'context'",
    });
  }
  const issue = firstIssue(schema, value);
  if (issue) {
    throw new UserError(`${label}: ${describeIssue(issue)}`, { hint: "correct it and try again" });
  }
  return value;
}
