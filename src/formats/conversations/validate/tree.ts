import { CONVERSATION_ID } from "../../../entry/fields/conversation.js";
import {
  isManaged,
  listOf,
  MANAGED_BY,
  type Document,
} from "../../../threads/conversations/document.js";
import { conversationPath, INDEX_FILE } from "../paths.js";
import type { Tree } from "../tree.js";
import { checkCheckpoint } from "./checkpoint.js";
import { checkConversation, latestCheckpoint } from "./conversation.js";
import { checkIndex } from "./index-rows.js";
import { Review, type Finding } from "./review.js";

export type { Finding } from "./review.js";

export interface Scope {
  /** Check only these. */
  conversations?: readonly string[];
  /** Also check this checkpoint, and that its conversations point back at it. */
  session?: string;
}

/** Checks a conversation root against the format's rules. */
export function validateTree(tree: Tree, { conversations = [], session }: Scope = {}): Finding[] {
  const findings: Finding[] = [];
  const error = (path: string, message: string): undefined => {
    findings.push({ level: "error", path, message });
  };
  const open = (path: string): Review | undefined => {
    const document = tree.document(path);
    if (!document) return error(path, "it does not exist");
    if (!document.fields) return error(path, "it has no front matter");
    if (!isManaged(document)) return error(path, `it lacks 'managed_by: ${MANAGED_BY}'`);
    return new Review(tree, path, document, findings);
  };

  const checkpoint = session === undefined ? undefined : open(session);
  const listed = checkpoint ? listOf(checkpoint.document, "conversations") : [];
  const scoped = conversations.length > 0;
  const isSubset = (a: readonly string[], b: readonly string[]): boolean =>
    a.every((id) => b.includes(id));
  if (scoped && !(isSubset(listed, conversations) && isSubset(conversations, listed))) {
    checkpoint?.error(`conversations must be exactly: ${conversations.join(", ")}`);
  }
  for (const id of conversations.filter((each) => !CONVERSATION_ID.test(each))) {
    error("", `'${id}' is not a conversation id`);
  }
  const selected = (scoped ? conversations : listed).filter((id) => CONVERSATION_ID.test(id));

  const checked = new Map<string, Document>();
  const latest = new Set<string>();
  for (const id of new Set([...selected, ...(scoped ? [] : discover(tree))])) {
    const review = open(conversationPath(id));
    if (!review) continue;
    checkConversation(review, id);
    checked.set(id, review.document);
    const path = latestCheckpoint(tree, id, review.document);
    if (path) latest.add(path);
    if (listed.includes(id) && path !== session) {
      review.error("latest_checkpoint does not point at the given checkpoint");
    }
  }
  if (checkpoint) checkCheckpoint(checkpoint);
  for (const path of latest) {
    const document = path === session ? null : tree.managed(path);
    if (document) checkCheckpoint(new Review(tree, path, document, findings));
  }
  const index = open(INDEX_FILE);
  if (index) checkIndex(index, checked, scoped);
  return findings;
}

/** The folders with a CONVERSATION.md, except those whose front matter is another tool's. */
function discover(tree: Tree): string[] {
  return tree.list("").filter((name) => {
    const document = tree.document(conversationPath(name));
    return document && (!document.fields || isManaged(document));
  });
}

export function describeFinding(tree: Tree, { level, path, message }: Finding): string {
  return `${level.toUpperCase()} ${tree.label(path)}: ${message}`;
}
