import { lstatSync } from "node:fs";
import { join } from "node:path";
import { carriedOn } from "../../agents/dialogue/carry-on.js";
import { orElse } from "../../agents/folders.js";
import { statesNext } from "../../entry/describe.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { projectionMatcher } from "../../formats/list.js";
import { readCommit } from "../../git/commits.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { uniqueBy } from "../../support/lists.js";
import type { Clock } from "../../threads/clock.js";
import type { Present } from "../../worktree/present.js";
import { findWork, namedWork, storedWork, type AgentWork, type FoundWork } from "./agent-work.js";
import type { Choice } from "./choose.js";

/** The agent's request that a brief opens with, and what the repository adds to it. */
export interface CurrentWork {
  work?: AgentWork;
  otherWork: AgentWork[];
  /** Why a transcript could not be read. */
  transcriptProblem?: string;
  /** HEAD, if it was already there when the work stopped. */
  headAtWork?: string;
  /** The uncommitted files that were written after the session's last test or build. */
  changedAfterCheck: string[];
}

export interface WorkOptions {
  transcript?: string;
  agentSessionId?: string;
  continuing?: boolean;
  branch: string | null;
  /** False for a branch that is not checked out, whose sessions are not this worktree's. */
  isCheckedOut: boolean;
}

const LAST_FEW = 8;
const MAX_FILES_DATED = 500;
/** A test may still be writing its reports as its result is recorded. */
const CHECK_SLACK_MS = 1000;

export async function findCurrentWork(
  log: Log,
  clock: Clock,
  present: Present | null,
  choice: Choice | undefined,
  options: WorkOptions,
): Promise<CurrentWork> {
  const { work, others, problem } = await chooseWork(log, clock, choice, options);
  const found = { work, otherWork: others, transcriptProblem: problem, changedAfterCheck: [] };
  if (!work || !present || work.folder || work.branch !== present.status.branch) return found;
  const { repo, status } = present;
  const head = status.head ? await readCommit(repo, status.head) : null;
  const checked = Date.parse(work.activity.check?.at ?? "") + CHECK_SLACK_MS;
  const isProjection = projectionMatcher(repo);
  const isLater = (path: string): boolean =>
    !isProjection(path) && orElse(0, () => lstatSync(join(repo.root, path)).mtimeMs) > checked;
  return {
    ...found,
    headAtWork:
      head && head.committed * 1000 <= Date.parse(work.activity.at) ? head.oid : undefined,
    changedAfterCheck: checked
      ? status.items
          .slice(0, MAX_FILES_DATED)
          .map(({ path }) => path)
          .filter(isLater)
      : [],
  };
}

async function chooseWork(
  log: Log,
  clock: Clock,
  choice: Choice | undefined,
  options: WorkOptions,
): Promise<{ work?: AgentWork; others: AgentWork[]; problem?: string }> {
  const { transcript, agentSessionId, branch } = options;
  if (transcript !== undefined) {
    const { sessions, problem } = await namedWork(log.repo, transcript, branch);
    return { work: sessions[0], others: [], problem };
  }
  if (choice?.by === "conversation") return { others: [] };
  if (choice?.by === "id") return { work: storedWork(choice.checkpoint), others: [] };

  const prefersOwn = !!options.continuing || choice?.by === "agent";
  const here = [key.local, key.branch(branch), key.hasActivity];
  const [lastSave, kept] = await Promise.all([
    lastExplicitSave(log, branch),
    log.list({ keys: here, limit: LAST_FEW }),
  ]);
  const savedAt = lastSave ? await clock.instantOf(lastSave) : 0;
  const saver = lastSave?.agent?.sessionId;
  // Work from before the last save is left out, since the save describes it. If an agent made that
  // save, its own work and the caller's are still shown whole.
  const since = (sessionId: string | undefined): number =>
    saver !== undefined &&
    sessionId !== undefined &&
    (sessionId === saver || sessionId === agentSessionId)
      ? 0
      : savedAt;
  const live: FoundWork = options.isCheckedOut
    ? await findWork(log.repo, { branch, agentSessionId, prefersOwn, since })
    : { sessions: [] };
  const stored = kept
    .filter(
      ({ git }) => !options.isCheckedOut || (git?.worktree ?? log.repo.root) === log.repo.root,
    )
    .flatMap((entry) => storedWork(entry) ?? [])
    .filter((each) => timeOf(each) >= since(each.sessionId));
  // A transcript is never behind the record that was made from it.
  const all = withHandOvers(
    uniqueBy([...live.sessions, ...stored], (each) => each.sessionId ?? each),
  );
  const isElsewhere = await Promise.all(all.map((each) => isOnAnotherBranch(log, each, branch)));
  const own = all.find(({ sessionId }) => sessionId !== undefined && sessionId === agentSessionId);
  const work =
    prefersOwn && (own || choice?.by === "agent")
      ? own
      : (own ?? all.find((_, at) => !isElsewhere[at]));
  const isOtherUnfinished = (each: AgentWork): boolean =>
    each !== work && !!each.transcript && each.activity.ending !== "finished";
  const others = prefersOwn ? [] : all.filter(isOtherUnfinished);
  // An agent session with no transcript may have answered since, which makes this answer outdated.
  const { checkpoint } = choice ?? {};
  const isOutdated =
    work?.activity.ending === "finished" &&
    checkpoint?.automatic &&
    checkpoint.responseInfo &&
    !checkpoint.activity &&
    checkpoint.agent?.sessionId !== work.sessionId &&
    createdTime(checkpoint) + 1000 > timeOf(work);
  return { work: isOutdated ? undefined : work, others, problem: live.problem };
}

/** Sorts agent sessions latest first, and joins each that only carried on to the one before it. */
function withHandOvers(sessions: AgentWork[]): AgentWork[] {
  const joined: AgentWork[] = [];
  for (const later of sessions.sort((a, b) => timeOf(a) - timeOf(b))) {
    const earlier = later.activity.carriesOn ? joined.pop() : undefined;
    const keepsOwn = !earlier || later.todos.length > 0 || later.activity.ending === "finished";
    const activity = earlier ? carriedOn(earlier.activity, later.activity) : later.activity;
    joined.push({ ...later, activity, todos: keepsOwn ? later.todos : earlier.todos });
  }
  return joined.reverse();
}

/** False when the branch is gone, since its work would otherwise be shown nowhere. */
async function isOnAnotherBranch(
  { repo }: Log,
  { branch }: AgentWork,
  current: string | null,
): Promise<boolean> {
  if (!branch || branch === current || current === null) return false;
  return (await repo.objects.resolve(`refs/heads/${branch}`)) !== null;
}

const timeOf = ({ activity }: AgentWork): number => Date.parse(activity.at);

/** The user's latest checkpoint on a branch that says where the work stands. */
async function lastExplicitSave(log: Log, branch: string | null): Promise<Entry | undefined> {
  const keys = [key.branch(branch), key.explicit, key.meaningful, key.kind("snapshot")];
  const entries = await log.list({ keys, anyOf: log.ownKeys, until: new Date(), limit: LAST_FEW });
  return entries.find((entry) => {
    const { titleInferred, nextInferred, status, conversations, git } = entry;
    const isHere = (git?.worktree ?? log.repo.root) === log.repo.root;
    const saysNext = statesNext(entry) && !nextInferred;
    return isHere && (!titleInferred || status || conversations?.length || saysNext);
  });
}
