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

type Imported = { imported?: { format: string } };

/** These hold decisions or standing facts, and do not say where the work stands. */
const REFERENCE_FORMATS = ["decisions", "background"];
const NOTE_FORMATS = ["snapshot", "memory", "session", "handoff", "notes", ...REFERENCE_FORMATS];

/** True for an entry that was read from hand-kept notes, as against one that was once saved. */
export const isImportedNote = ({ imported }: Imported): boolean =>
  NOTE_FORMATS.includes(imported?.format ?? "");

export const isReference = ({ imported }: Imported): boolean =>
  REFERENCE_FORMATS.includes(imported?.format ?? "");
