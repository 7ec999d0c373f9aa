import { CONVERSATION_ID, isOneOf, REASONS } from "../../entry/fields/conversation.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { defined } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import {
  blocksOf,
  fieldOf,
  listOf,
  parseDocument,
  titleOf,
} from "../../threads/conversations/document.js";
import { updateFromDocument } from "../../threads/conversations/from-document.js";
import { placeAfter } from "../../threads/conversations/steps.js";
import { importedId } from "../notes/identity.js";

export type CheckpointFile = NonNullable<Entry["checkpointFile"]>;

/**
 * Makes an entry's content from a checkpoint file and its CONVERSATION.md texts, by id. `seen` is
 * the entries that their writer could read in the files.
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
    // These are for `log`, `search` and the other formats. Replay reads the documents instead.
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

/** The id comes from the content, so publishing or importing a checkpoint twice adds one entry. */
export function checkpointId(repo: Repository, { name, document }: CheckpointFile): string {
  return importedId("conversations", repo.author(), `${name}\n${document}`);
}
