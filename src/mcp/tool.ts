import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { field } from "../entry/fields/common.js";
import { validate } from "../entry/validate.js";
import type { CurrentAgent, Entry, Repository } from "../index.js";

export interface Call {
  repo: Repository;
  agent: CurrentAgent | undefined;
}

export interface Tool<Schema extends v.GenericSchema = v.GenericSchema> {
  description: string;
  schema: Schema;
  readOnly: boolean;
  /** Text is sent as it is, and anything else as JSON. */
  run(call: Call, input: v.InferOutput<Schema>): Promise<string | object>;
}

export function defineTool<Schema extends v.GenericSchema>(tool: Tool<Schema>): Tool {
  return tool;
}

export function inputOf({ schema }: Tool, given: Record<string, unknown> = {}): unknown {
  // Models often spell a missing value as null.
  const present = Object.entries(given).filter(([, value]) => value !== null);
  return validate(schema, Object.fromEntries(present), "the input");
}

export function jsonSchemaOf({ schema }: Tool): { type: "object" } {
  // Clients disagree on the dialect, and nothing here depends on it.
  const { $schema, ...converted } = toJsonSchema(schema, {
    ignoreActions: ["check"],
    overrideSchema: ({ valibotSchema, jsonSchema }) =>
      "description" in valibotSchema
        ? { ...jsonSchema, description: String(valibotSchema.description) }
        : undefined,
  });
  return { ...converted, type: "object" };
}

export const between = (min: number, max: number): v.GenericSchema<number> =>
  v.pipe(
    v.number(),
    v.integer("must be a whole number"),
    v.minValue(min, `must be at least ${min}`),
    v.maxValue(max, `must be at most ${max}`),
  );

export const DEFAULT_LIMIT = 10;
export const limitField = field(between(1, 25), `The most results; ${DEFAULT_LIMIT} by default`);

/** What a list shows of an entry. `show` has the rest. */
export function summaryOf(entry: Entry): object {
  const { id, kind, createdAt, author, title, session, git, sharedBy } = entry;
  const branch = git?.branch ?? undefined;
  const facts = { id, kind, createdAt, author: author.name, title, session, branch };
  return { ...facts, private: entry.private, pulledFrom: sharedBy?.remote };
}
