import { projectSetUp } from "../../agents/settings/project.js";
import { statSync } from "node:fs";
import { join } from "node:path";
import { orElse, readRange } from "../../agents/folders.js";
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
  // It may not have been written yet.
  const start = orElse("", () =>
    statSync(path).isFile() ? readRange(path, 0, HEADER_BYTES).toString("latin1") : "",
  );
  return mark.test(start.split("\n", 1)[0] ?? "");
}

function hasOwnHooks({ root }: Repository, { agent }: Payload): boolean {
  const { files } = projectSetUp(agent).hooks;
  return files.some((path) => readIfExists(join(root, path))?.includes("checkpoint hook"));
}
