import type { Activity } from "../entry/fields/activity.js";
import type { Repository } from "../git/repository.js";
import { createRedactor } from "../redaction/redactor.js";
import { advanceProgress, endingOf, type Progress } from "./dialogue/progress.js";
import { summarise } from "./dialogue/summary.js";
import type { Spool } from "./spool.js";
import type { SessionFile } from "./transcripts/read.js";

/** What a session was asked and had done, redacted. `spool` is the last answer that a hook was given. */
export function activityOf(
  repo: Repository,
  file: SessionFile,
  spool?: Spool,
): Activity | undefined {
  const { facts, writtenAt, partial, lacksSteps } = file;
  const redact = createRedactor(repo).secrets;
  const cwd = facts.cwd ?? repo.root;
  return summarise(withAnswer(file, spool), { redact, cwd, writtenAt, partial, lacksSteps });
}

/** A transcript can lag behind the hook that ends its turn. */
function withAnswer(
  { dialogue: { progress }, writtenAt }: SessionFile,
  spool: Spool | undefined,
): Progress {
  const { turn } = progress;
  if (!spool || spool.at < Math.floor(writtenAt) || turn.ending) return progress;
  const text = spool.response.trim();
  if (text === turn.previousReply) return progress;
  const last = turn.steps.at(-1);
  const hasIt =
    endingOf(turn) === "finished" || (last?.kind === "said" && text.endsWith(last.text));
  const said = hasIt ? progress : advanceProgress(progress, { kind: "reply", text });
  return advanceProgress(said, { kind: "end", ending: "finished" });
}
