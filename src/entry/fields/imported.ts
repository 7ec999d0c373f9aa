import * as v from "valibot";
import { text } from "./common.js";

export const importedFields = {
  /** Present on whatever did not come from a save, so it lists by its own date. */
  imported: v.optional(
    v.object({
      format: text,
      /** The file that it came from: from the top of the project, with `/`, when it is inside. */
      source: v.optional(text),
      /** The original text, whole. */
      text: v.optional(text),
      /** Where `createdAt` came from, when the source did not state it. */
      dateInferred: v.optional(text),
    }),
  ),
};
