import { posix, win32 } from "node:path";
import {
  CONVERSATION_ID,
  isOneOf,
  ITEM_STATES,
  OPEN_STATES,
  STATUSES,
} from "../../../entry/fields/conversation.js";
import {
  fieldOf,
  firstResumeLine,
  isManaged,
  listOf,
  type Document,
} from "../../../threads/conversations/document.js";
import {
  LEAD_OPENINGS,
  leadMatches,
  parseFluent,
  parseItem,
  parseLead,
  subjectKey,
  type ItemLine,
} from "../../../threads/conversations/grammar.js";
import { SESSIONS } from "../paths.js";
import { quoted } from "../refusal.js";
import type { Tree } from "../tree.js";
import type { Review } from "./review.js";

const CONVERSATION_SECTIONS = [
  "Resume",
  "Intent",
  "Current state",
  "Decisions",
  "Changes",
  "Evidence",
  "Open questions and risks",
  "Artifacts",
  "History",
];

const MAX_LEAD_LENGTH = 120;

export function checkConversation(review: Review, id: string): void {
  review.basics(CONVERSATION_SECTIONS);
  review.oneOf("status", STATUSES);
  review.oneOf("mode", ["standalone", "fluent-linked"]);
  review.timestamp("updated_at");
  const named = review.field("conversation");
  if (!CONVERSATION_ID.test(named)) review.error(`conversation is not an id: ${quoted(named)}`);
  else if (named !== id) review.error(`conversation is '${named}', but its folder is '${id}'`);
  checkStatus(review, checkItems(review));
  review.evidence("Evidence");
  checkLatest(review, id);
  checkFluent(review);
  review.links();
}

function checkItems(review: Review): ItemLine[] {
  const lines = review.document.sections.get("Current state") ?? [];
  const items = new Map<string, ItemLine>();
  for (const { text } of lines.filter((line) => line.text.startsWith("- "))) {
    const item = parseItem(text.slice(2));
    if (!item) review.error(`an item must read '- [state] subject: detail', not ${quoted(text)}`);
    else if (!isOneOf(ITEM_STATES, item.state)) {
      review.error(`the item state ${quoted(item.state)} is not one of ${ITEM_STATES.join(", ")}`);
    } else if (items.has(subjectKey(item.subject))) {
      review.error(`the item ${quoted(item.subject)} is repeated`);
    } else items.set(subjectKey(item.subject), item);
  }
  if (items.size === 0) review.error("Current state has no item");
  return [...items.values()];
}

function checkStatus(review: Review, items: ItemLine[]): void {
  const status = review.field("status");
  const line = firstResumeLine(review.document);
  if (line.includes("|")) review.error("the first Resume line holds a '|'");
  if ([...line].length > MAX_LEAD_LENGTH) {
    review.error(`the first Resume line is longer than ${MAX_LEAD_LENGTH} characters`);
  }
  if (!isOneOf(STATUSES, status)) return;
  const lead = parseLead(line);
  if (lead?.status !== status) {
    review.error(`the first Resume line must be '${LEAD_OPENINGS[status]}: ' and some text`);
  }
  const inState = (...states: string[]): ItemLine[] =>
    items.filter(({ state }) => states.includes(state));
  if (status === "closed") {
    if (inState("deferred", ...OPEN_STATES).length === 0) return;
    return review.error("a closed conversation may have only done and abandoned items");
  }
  const needed = status === "parked" ? "deferred" : status;
  if (inState(needed).length === 0) review.error(`a ${status} conversation needs a ${needed} item`);
  else if (status !== "parked" && lead) {
    if (inState(status).some((item) => leadMatches(lead.text, item))) return;
    review.error(`the first Resume line matches the subject or detail of no ${status} item`);
  }
  if (status === "parked" && inState(...OPEN_STATES).length > 0) {
    review.error("a parked conversation may have no ready or waiting item");
  }
}

/** The checkpoint that a conversation points at. Null unless it is directly in the sessions folder. */
export function latestCheckpoint(tree: Tree, id: string, document: Document): string | null {
  const target = fieldOf(document, "latest_checkpoint");
  if (target === "" || win32.isAbsolute(target)) return null;
  const path = tree.within(tree.absolute(posix.join(id, target)));
  return posix.dirname(path) === SESSIONS ? path : null;
}

function checkLatest(review: Review, id: string): void {
  const path = latestCheckpoint(review.tree, id, review.document);
  const checkpoint = path && review.tree.document(path);
  const fault = (words: string): void => review.error(`latest_checkpoint ${words}`);
  if (!path) fault(`must be a relative path to a file directly in ${SESSIONS}`);
  else if (!checkpoint) fault("does not exist");
  else if (!isManaged(checkpoint) || fieldOf(checkpoint, "conversation_version") !== "1") {
    fault("is not a managed version 1 checkpoint");
  } else if (!listOf(checkpoint, "conversations").includes(id)) fault(`does not list '${id}'`);
}

function checkFluent(review: Review): void {
  const mode = review.field("mode");
  if (mode === "standalone" && review.document.fields?.has("fluent")) {
    review.error("a standalone conversation may have no 'fluent' key");
  }
  if (mode !== "fluent-linked") return;
  review.section("Fluent");
  const { draftIds, workItemIds } = parseFluent(review.document);
  if (draftIds.length + workItemIds.length === 0) {
    review.error("a fluent-linked conversation needs an identifier under 'fluent'");
  }
}
