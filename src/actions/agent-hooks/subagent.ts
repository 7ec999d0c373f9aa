import { statSync } from "node:fs";
import { readRange } from "../../agents/transcripts/bytes.js";
import type { Payload } from "../../agents/payload.js";

const HEADER_BYTES = 65_536;
// Inside a string the quotes would be escaped, so no message can hold this.
const MARK = /"source": ?\{ ?"subagent"|"kind": ?"subagent"/;

/** Codex and Gemini CLI say so only in the first line of the transcript. */
export function hasSubagentHeader({ agent, transcriptPath: path }: Payload): boolean {
  if (!path || (agent !== "codex" && agent !== "gemini")) return false;
  try {
    if (!statSync(path).isFile()) return false;
    const start = readRange(path, 0, HEADER_BYTES);
    return MARK.test(start.toString("latin1").split("\n", 1)[0] ?? "");
  } catch {
    // It has not been written yet.
    return false;
  }
}
