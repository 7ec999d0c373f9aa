import type { Json, TranscriptFormat } from "../types.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";

/** The format that a record gives away, if it does. */
export function formatOf(record: Json): TranscriptFormat | undefined {
  return [claude, codex, gemini, cursor].find((format) => format.recognises(record));
}
