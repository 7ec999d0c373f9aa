import type { Json, TranscriptFormat } from "../types.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import { EXPORT_FORMATS } from "./exports.js";
import { gemini } from "./gemini.js";

const FORMATS = [claude, codex, gemini, cursor, ...EXPORT_FORMATS];

/** The format that a record gives away, if it does. */
export function formatOf(record: Json): TranscriptFormat | undefined {
  return FORMATS.find((format) => format.recognises(record));
}
