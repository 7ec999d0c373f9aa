import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { isOpen } from "../../threads/conversations/replay.js";
import type { ConversationItem } from "../../threads/conversations/state.js";
import type { Notes } from "./notes.js";

/** The steps that someone stated and nobody has finished, by where they are kept. */
export interface OpenSteps {
  tracked: ConversationItem[];
  stated: string[];
  backlog: string[];
}

/** What a brief shows as next, and so what a save can finish. */
export function openStepsIn({
  conversation,
  stated,
  backlog,
}: Pick<Notes, "conversation" | "stated" | "backlog">): OpenSteps {
  // A conversation already has the steps of its own entries, and it replaces an earlier plan.
  const isCurrent = (entry: Entry): boolean =>
    !conversation ||
    (!entry.conversations?.length && createdTime(entry) >= createdTime(conversation.latest));
  return {
    tracked: conversation?.items.filter((item) => isOpen(item) && !item.inferred) ?? [],
    stated: stated && isCurrent(stated) ? stated.next : [],
    backlog: backlog?.next.filter((text) => !stated?.next.includes(text)) ?? [],
  };
}
