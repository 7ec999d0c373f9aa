import { CONVERSATION_ID, REASONS } from "../entry/fields/conversation.js";
import type { ConversationUpdate } from "../entry/fields/conversation.js";
import type { EntryInput } from "../entry/schema.js";
import { UsageError } from "../support/errors.js";
import { defined } from "../support/json.js";
import { unique } from "../support/lists.js";
import { fold } from "../support/text.js";
import type { Flags, FlagValues } from "./command.js";

export const CONVERSATION_FLAGS = {
  conversation: { type: "list", value: "<id>", help: "start or continue a named conversation" },
  intent: { type: "text", help: "the conversation's goal and definition of done" },
  abandon: {
    type: "list",
    value: "<item>",
    help: "drop an item of the conversation, by unique words",
  },
  "waiting-user": {
    type: "text",
    value: "<question>",
    help: "the conversation waits for the answer to this question",
  },
  "waiting-external": {
    type: "text",
    value: "<event>",
    help: "the conversation waits for this event",
  },
  park: { type: "text", value: "<trigger>", help: "shelve the conversation until this happens" },
  close: { type: "text", value: "<outcome>", help: "end the conversation with this outcome" },
  base: {
    type: "text",
    value: "<id|absent>",
    help: "save only if the conversation is still where you read it",
  },
  reason: { type: "text", value: "<reason>", choices: REASONS, help: "what prompted the save" },
} as const satisfies Flags;

type ConversationFlags = FlagValues<typeof CONVERSATION_FLAGS> & { done?: string[] };

const STATUS_FLAGS = [
  ["waiting-user", "waiting-user"],
  ["waiting-external", "waiting-external"],
  ["park", "parked"],
  ["close", "closed"],
] as const;

/** Adds what the flags say to an input that already holds the other flags and `--input`. */
export function withConversationFlags(given: EntryInput, flags: ConversationFlags): EntryInput {
  const input = { ...given, ...defined({ reason: flags.reason }) };
  const { intent, done, abandon, base } = flags;
  const said = defined({ intent, abandon, base, ...statusFrom(flags) });
  const updates = [...(input.conversations ?? [])];
  for (const id of flags.conversation ?? []) {
    if (!updates.some((update) => update.id === id)) updates.push({ id: checkConversationId(id) });
  }
  if (updates.length === 0) {
    if (Object.keys(said).length === 0) return input;
    const flag = Object.keys(flags).find((name) => name !== "reason" && name in CONVERSATION_FLAGS);
    throw new UsageError(`'--${flag}' is about a conversation`, {
      hint: "name it with --conversation <id>",
    });
  }
  if (base !== undefined && updates.length > 1) {
    throw new UsageError("'--base' is about one conversation", {
      hint: "give each its own 'base' with --input",
    });
  }
  const named = (id: string): boolean => flags.conversation?.includes(id) ?? true;
  const question = flags["waiting-user"];
  return {
    ...input,
    // As an open question of the entry too, it shows in every view and `--resolve` can close it.
    ...(question && { questions: unique([...(input.questions ?? []), question]) }),
    conversations: updates.map((update) =>
      named(update.id) ? { ...update, ...said, ...defined({ done }) } : update,
    ),
  };
}

function statusFrom(flags: ConversationFlags): Pick<ConversationUpdate, "status" | "lead"> {
  const [first, second] = STATUS_FLAGS.filter(([flag]) => flags[flag] !== undefined);
  if (!first) return {};
  const [flag, status] = first;
  if (second) {
    throw new UsageError(`'--${flag}' and '--${second[0]}' cannot be used together`, {
      hint: "a conversation has one status",
    });
  }
  if (flags[flag]?.trim() === "") {
    throw new UsageError(`the option '--${flag}' is empty`, {
      hint: `give the ${CONVERSATION_FLAGS[flag].value.slice(1, -1)}`,
    });
  }
  return { status, lead: flags[flag] };
}

export function checkConversationId(id: string): string {
  if (CONVERSATION_ID.test(id)) return id;
  const words = fold(id.slice(0, 60)).match(/[a-z0-9]+/g);
  throw new UsageError(`'${id}' is not a conversation id`, {
    hint: `use lowercase words joined by hyphens, such as '${words?.join("-") ?? "release-hardening"}'`,
  });
}
