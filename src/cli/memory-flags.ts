import type { EntryInput } from "../entry/schema.js";
import { defined } from "../support/json.js";
import type { Flags, FlagValues } from "./command.js";
import { wholeNumber } from "./counts.js";

export const MEMORY_FLAGS = {
  changed: {
    type: "list",
    value: "<layer>=<state>",
    help: "a part or file that changed, and its state now",
  },
  issue: { type: "list", help: "an issue or pull request touched, such as '#42 merged'" },
  routing: { type: "list", help: "where something lives now" },
  pattern: { type: "list", value: "<name>", help: "count a workflow pattern" },
  tokens: { type: "text", value: "<count>", help: "the tokens used by the session so far" },
  cost: { type: "text", help: "what the session cost, in your own words" },
} as const satisfies Flags;

export const withoutBlanks = (items?: string[]): string[] | undefined =>
  items?.filter((item) => item.trim());

/** Adds what the flags say to an input that already holds the other flags and `--input`. */
export function withMemoryFlags(
  input: EntryInput,
  flags: FlagValues<typeof MEMORY_FLAGS>,
): EntryInput {
  return {
    ...input,
    ...defined({
      changed: withoutBlanks(flags.changed)?.map(toRow),
      issues: withoutBlanks(flags.issue),
      routing: withoutBlanks(flags.routing),
      patterns: withoutBlanks(flags.pattern),
      tokens:
        flags.tokens === undefined ? undefined : { total: wholeNumber("tokens", flags.tokens) },
      cost: flags.cost,
    }),
  };
}

function toRow(text: string): NonNullable<EntryInput["changed"]>[number] {
  const split = /=|: /.exec(text);
  if (!split) return { layer: text };
  const state = text.slice(split.index + split[0].length).trim();
  return { layer: text.slice(0, split.index).trim(), state };
}
