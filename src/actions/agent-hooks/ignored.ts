import { statSync } from "node:fs";
import { resolve } from "node:path";
import { orElse, readRange } from "../../agents/folders.js";
import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import { homeFolder, type Repository } from "../../git/repository.js";
import { readIfExists } from "../../support/files.js";
import { isInitialised } from "../setup/initialised.js";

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

function hasOwnHooks(repo: Repository, { agent }: Payload): boolean {
  const { root, env } = repo;
  return (isInitialised(repo) ? [false, true] : [false])
    .flatMap(
      (global) =>
        agentNamed(agent).setUp({ global, env, home: homeFolder(env) }).hooks?.files ?? [],
    )
    .some((path) => readIfExists(resolve(root, path))?.includes("checkpoint hook"));
}
