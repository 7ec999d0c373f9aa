import { CONVERSATION_ID, isOneOf, REASONS } from "../../entry/fields/conversation.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import { defined } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import { blocksOf, fieldOf, listOf, parseDocument, titleOf } from "../../threads/conversations/document.js";
import { updateFromDocument } from "../../threads/conversations/from-document.js";
import { placeAfter } from "../../threads/conversations/steps.js";

export type CheckpointFile = NonNullable<Entry["checkpointFile"]>;

/**
 * An entry's content, from a checkpoint and the conversations that it left, by id. `seen` is the
 * entries whose files their writer had.
 */
export function contentFromDocuments(
  checkpointFile: CheckpointFile | undefined,
  conversations: ReadonlyMap<string, string>,
  seen: readonly Entry[],
): EntryInput {
  const checkpoint = parseDocument(checkpointFile?.document ?? "");
  const listed = listOf(checkpoint, "conversations").filter((id) => CONVERSATION_ID.test(id));
  const ids = unique([...listed, ...conversations.keys()]);
  const updates = Array.from(conversations, ([id, text]) => updateFromDocument(id, text));
  const agent = fieldOf(checkpoint, "agent");
  const [reason, coverage] = [fieldOf(checkpoint, "reason"), fieldOf(checkpoint, "coverage")];
  return defined({
    title: titleOf(checkpoint) || `${checkpointFile ? "Checkpoint" : "Edit"} of ${ids.join(", ")}`,
    // These let `log`, `search` and the other projections show it. Threads read the documents.
    decisions: blocksOf(checkpoint, "Decisions"),
    questions: blocksOf(checkpoint, "Open loops"),
    next: updates.flatMap(({ status, lead }) => (status === "ready" && lead) || []),
    agent: agent === "claude" || agent === "codex" ? { name: agent } : undefined,
    reason: isOneOf(REASONS, reason) ? reason : undefined,
    coverage: coverage === "partial" || coverage === "full-visible-context" ? coverage : undefined,
    conversations: ids.map((id) => {
      const document = conversations.get(id);
      return document === undefined ? { id } : { id, document, ...placeAfter(id, seen) };
    }),
    checkpointFile,
  });
}
