import { realpathSync } from "node:fs";
import { isAbsolute, posix } from "node:path";
import { CHECKPOINT_NAME, CONVERSATION_ID, REASONS } from "../../../entry/fields/conversation.js";
import { fieldOf, listOf, type Document } from "../../../threads/conversations/document.js";
import { SESSIONS } from "../paths.js";
import { quoted } from "../refusal.js";
import type { Review } from "./review.js";

const CHECKPOINT_SECTIONS = [
  "Resume",
  "User direction",
  "What happened",
  "Decisions",
  "Changes and side effects",
  "Verification",
  "Open loops",
  "State snapshot",
  "Coverage gaps",
];

export function checkCheckpoint(review: Review): void {
  const { path, document, tree } = review;
  if (posix.dirname(path) !== SESSIONS) review.error(`it is not directly in ${SESSIONS}`);
  const agent = CHECKPOINT_NAME.exec(posix.basename(path))?.[1];
  if (!agent) review.error("its name is not of the form 2026-07-21T143000-0700-claude.md");
  else if (agent !== review.field("agent")) review.error("its name and its agent differ");
  review.basics(CHECKPOINT_SECTIONS);
  review.timestamp("created_at");
  review.oneOf("agent", ["claude", "codex", "other"]);
  review.oneOf("reason", REASONS);
  review.oneOf("coverage", ["full-visible-context", "partial"]);
  if (!belongsTo(tree.project, document)) {
    review.error(`project_root must be the absolute path of this project, '${tree.project}'`);
  }
  const ids = listOf(document, "conversations");
  if (ids.length === 0) review.error("conversations must be a list of ids, one a line");
  if (new Set(ids).size < ids.length) review.error("conversations repeats an id");
  for (const id of ids.filter((each) => !CONVERSATION_ID.test(each))) {
    review.error(`conversations holds ${quoted(id)}, which is not an id`);
  }
  review.evidence("Verification");
  review.links();
}

/** Whether a checkpoint's `project_root` leads to `project`, which is a real path. */
export function belongsTo(project: string, checkpoint: Document): boolean {
  const root = fieldOf(checkpoint, "project_root");
  try {
    return root === project || (isAbsolute(root) && realpathSync.native(root) === project);
  } catch {
    return false;
  }
}
