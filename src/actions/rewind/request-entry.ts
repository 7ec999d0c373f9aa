import { isDeepStrictEqual } from "node:util";
import type { Entry } from "../../entry/schema.js";
import { renderedFiles } from "../../formats/list.js";
import type { Repository } from "../../git/repository.js";
import type { Status } from "../../git/status.js";
import type { StatusLines } from "../../git/status-lines.js";
import { key } from "../../log/keys.js";
import { recordEntry, type Condition } from "../../record/record.js";
import { defined } from "../../support/json.js";
import { oneLine, truncate } from "../../support/text.js";
import { workFingerprint } from "../../worktree/fingerprint.js";
import { withCheckpointFilesFolded } from "../../worktree/fold.js";
import { observe } from "../../worktree/observe.js";
import { captureWork } from "../../worktree/rescue/capture.js";

export interface AgentRequest {
  /** The agent's name. */
  agent?: string;
  sessionId?: string;
  /** What it was asked. */
  prompt?: string;
}

const MAX_QUOTED = 72;

/** A checkpoint of the work tree as it is: the latest if that has the same files, else a new one. */
export async function checkpointOf(
  repo: Repository,
  status: Status<StatusLines>,
  { agent: name, sessionId, prompt = "" }: AgentRequest,
): Promise<Entry> {
  const observation = await observe(repo, [], status);
  const rendered = renderedFiles(repo);
  const rescue = await captureWork(
    repo,
    { kind: "snapshot", ...observation },
    observation,
    rendered,
  );
  const asked = truncate(oneLine(prompt.slice(0, 10 * MAX_QUOTED)).trim(), MAX_QUOTED);
  const content = defined({
    title: asked ? `Before the request: ${asked}` : "Before a request",
    titleInferred: true,
    automatic: "prompt",
    private: true,
    agent: name === undefined ? undefined : defined({ name, sessionId }),
    fingerprint: workFingerprint(repo, observation, rendered),
    ...withCheckpointFilesFolded({ git: observation.git, rescue }, rendered),
  });
  let latest: Entry | undefined;
  const condition: Condition = async (entry, log) => {
    latest = await log.first({
      keys: [key.madeHere, key.kind("snapshot"), key.worktree(repo.root)],
    });
    return !latest?.fingerprint || !isDeepStrictEqual(filesOf(latest), filesOf(entry));
  };
  return (await recordEntry(repo, content, { observation, condition })) ?? (latest as Entry);
}

function filesOf({ git, rescue }: Entry): unknown[] {
  const position = [git?.branch, git?.head, git?.operation];
  return [position, git?.changes, git?.changesOmitted, rescue];
}
