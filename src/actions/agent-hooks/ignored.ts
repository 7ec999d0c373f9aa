import { statSync } from "node:fs";
import { join } from "node:path";
import { readRange } from "../../agents/folders.js";
import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import type { Repository } from "../../git/repository.js";
import { readIfExists } from "../../support/files.js";

const HEADER_BYTES = 65_536;

/** Whether an event is a subagent's, or will arrive again through the agent's own hooks. */
export function isIgnored(repo: Repository, payload: Payload): boolean {
  return hasSubagentHeader(payload) || (payload.borrowed && hasOwnHooks(repo, payload));
}

/** Some agents say so only in the first line of the transcript. */
function hasSubagentHeader({ agent, transcriptPath: path }: Payload): boolean {
  const mark = agentNamed(agent).subagent?.header;
  if (!path || !mark) return false;
  try {
    if (!statSync(path).isFile()) return false;
    const start = readRange(path, 0, HEADER_BYTES);
    return mark.test(start.toString("latin1").split("\n", 1)[0] ?? "");
  } catch {
    // It has not been written yet.
    return false;
  }
}

function hasOwnHooks({ root }: Repository, { agent }: Payload): boolean {
  const { files } = agentNamed(agent).setUp.hooks;
  return files.some((path) => readIfExists(join(root, path))?.includes("checkpoint hook"));
}
