import * as v from "valibot";
import { field, text, texts } from "./common.js";

/** A tag's fields. Its `#` line is the entry's title, and its project the entry's own. */
export const savepointFields = {
  savepoint: field(
    v.object({
      version: v.optional(text),
      category: v.optional(text),
      function: v.optional(text),
      /** As the tag spells it. */
      timestamp: v.optional(text),
      keywords: v.optional(texts),
      context: v.optional(text),
      importance: v.optional(text),
      confidence: v.optional(text),
      influence: v.optional(text),
      /** Paragraphs after the `#` line. */
      body: v.optional(text),
    }),
    "The fields of a savepoint's tag",
  ),
};
