import type { EntryInput } from "../entry/schema.js";
import type { Flags, FlagValues } from "./command.js";

export const CONVERSATION_FLAGS = {
  conversation: { type: "list", value: "<id>", help: "start or continue a named thread" },
} as const satisfies Flags;

/** Adds what the flags say to an input that already holds the other flags and `--input`. */
export function withConversationFlags(
  input: EntryInput,
  flags: FlagValues<typeof CONVERSATION_FLAGS>,
): EntryInput {
  return flags.conversation
    ? { ...input, conversations: flags.conversation.map((id) => ({ id })) }
    : input;
}
