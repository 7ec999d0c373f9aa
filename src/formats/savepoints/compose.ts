import * as v from "valibot";
import { field, text, texts } from "../../entry/fields/common.js";
import { UsageError } from "../../support/errors.js";
import { defined } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import { oneLine } from "../../support/text.js";
import { withoutBrackets } from "./fields.js";
import { CATEGORIES, FUNCTIONS, inferCategory, inferFunction, inferKeywords } from "./infer.js";
import { parseSavepoints } from "./parse.js";
import { renderSavepoint, utcTimestamp, type Savepoint } from "./savepoint.js";

export const IMPORTANCES = ["high", "medium", "low"] as const;
export const CONFIDENCES = ["strong", "moderate", "provisional"] as const;

const MAX_DRAFT_LENGTH = 16_000;

export const savepointDraftSchema = v.object({
  content: Object.assign(v.string(), { description: "The thought, in one sentence" }),
  category: field(text, `Inferred unless given: ${CATEGORIES.join(", ")}`),
  function: field(text, `Inferred unless given: ${FUNCTIONS.join(", ")}`),
  project: field(text, "The repository's name unless given; empty for none"),
  keywords: field(texts, "Search terms; inferred unless given"),
  context: field(text, "A sentence that makes it understandable without the chat"),
  importance: field(v.picklist(IMPORTANCES), "How much it matters"),
  confidence: field(v.picklist(CONFIDENCES), "How sure it is"),
  influence: field(text, "The person, source or savepoint behind it"),
});

export type SavepointDraft = v.InferOutput<typeof savepointDraftSchema>;

/**
 * A whole savepoint from what the user gave. The format has no escapes, so values become one line.
 * Keywords are taken from `mask(content)`: a secret's lower-cased pieces would escape redaction.
 */
export function composeSavepoint(
  draft: SavepointDraft,
  now: Date,
  mask: (text: string) => string = (same) => same,
): Savepoint {
  if (JSON.stringify(draft).length > MAX_DRAFT_LENGTH) {
    const message = `the savepoint is longer than the limit of ${MAX_DRAFT_LENGTH} characters`;
    throw new UsageError(message, {
      hint: "keep long text with 'git checkpoint save --response-file'",
    });
  }
  const content = oneLine(draft.content);
  if (content === "") {
    throw new UsageError("the savepoint has no content", { hint: "give one sentence" });
  }
  const clean = (value = ""): string | undefined => withoutBrackets(oneLine(value)) || undefined;
  const words = draft.keywords?.join(",").split(",") ?? inferKeywords(mask(content));
  // A bracket that opens in one keyword and closes in another would read as wrapping them all.
  const keywords = unique(
    words.flatMap((word) => clean(word.replace(/^[\s[]+(?!.*\])/s, "")) ?? []),
  );
  const context = clean(draft.context);
  const savepoint = defined<Savepoint>({
    version: context ? "3.2" : "3.1",
    category: clean(draft.category) ?? inferCategory(content),
    function: clean(draft.function) ?? inferFunction(content),
    timestamp: utcTimestamp(now),
    project: clean(draft.project),
    keywords: keywords.length > 0 ? keywords : undefined,
    context,
    importance: draft.importance,
    confidence: draft.confidence,
    influence: clean(draft.influence),
    content,
  });
  const [read] = parseSavepoints(renderSavepoint(savepoint));
  if (!read || Object.keys(read.savepoint).length < Object.keys(savepoint).length) {
    throw new UsageError("the savepoint holds a placeholder, so it would be read as a template", {
      hint: "replace the placeholder with real text",
    });
  }
  return savepoint;
}
