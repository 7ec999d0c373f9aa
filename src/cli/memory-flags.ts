import type { EntryInput } from "../entry/schema.js";
import type { Flags, FlagValues } from "./command.js";

export const MEMORY_FLAGS = {
  pattern: { type: "list", value: "<name>", help: "count a workflow pattern" },
} as const satisfies Flags;

/** Adds what the flags say to an input that already holds the other flags and `--input`. */
export function withMemoryFlags(
  input: EntryInput,
  flags: FlagValues<typeof MEMORY_FLAGS>,
): EntryInput {
  return flags.pattern ? { ...input, patterns: flags.pattern } : input;
}
