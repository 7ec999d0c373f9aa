import { lstatSync } from "node:fs";
import { join } from "node:path";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { projectionMatcher } from "../../formats/paths.js";
import { uniqueBy } from "../../support/lists.js";
import type { Clock } from "../../threads/clock.js";
import { carriedOn } from "../../agents/transcripts/activity/carry-on.js";
import { orElse } from "../../agents/transcripts/folder-cache.js";
import { findWork, namedWork, storedWork, type AgentWork, type FoundWork } from "./agent-work.js";
import type { Choice } from "./choose.js";
import type { Present } from "../../worktree/present.js";

/** The agent's request that a brief opens with, and what the repository adds to it. */
export interface WorkInHand {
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

export async function workInHand(
  log: Log,
  clock: Clock,
  present: Present | null,
  choice: Choice | undefined,
  options: WorkOptions,
): Promise<WorkInHand> {
  const { work, others, problem } = await chooseWork(log, clock, choice, options);
  const found = { work, otherWork: others, transcriptProblem: problem, changedAfterCheck: [] };
  if (!work || !present || work.folder || work.branch !== present.status.branch) return found;
  const { repo, status } = present;
  const head = status.head ? await repo.objects.read(status.head) : null;
  const committed = Number(/^committer .*> (\d+) /m.exec(String(head?.content))?.[1]) * 1000;
  const checked = Date.parse(work.activity.check?.at ?? "") + CHECK_SLACK_MS;
  const isProjection = projectionMatcher(repo);
  const isLater = (path: string): boolean =>
    !isProjection(path) && orElse(0, () => lstatSync(join(repo.root, path)).mtimeMs) > checked;
  return {
    ...found,
    headAtWork: committed <= Date.parse(work.activity.at) ? head?.oid : undefined,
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
  const [spoken, kept] = await Promise.all([
    lastSpoken(log, branch),
    log.list({ keys: here, limit: LAST_FEW }),
  ]);
  const spokenAt = spoken ? await clock.instantOf(spoken) : 0;
  const speaker = spoken?.agent?.sessionId;
  // A session's own save is part of its work, and another agent's says nothing of the caller's.
  const since = (sessionId: string | undefined): number =>
    speaker !== undefined &&
    sessionId !== undefined &&
    (sessionId === speaker || sessionId === agentSessionId)
      ? 0
      : spokenAt;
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
  const isRival = (each: AgentWork): boolean =>
    each !== work && !!each.transcript && each.activity.ending !== "finished";
  const others = prefersOwn ? [] : all.filter(isRival);
  // A session with no transcript may have answered since, and then this answer is not the last word.
  const { checkpoint } = choice ?? {};
  const isOvertaken =
    work?.activity.ending === "finished" &&
    checkpoint?.automatic &&
    checkpoint.responseInfo &&
    !checkpoint.activity &&
    checkpoint.agent?.sessionId !== work.sessionId &&
    createdTime(checkpoint) + 1000 > timeOf(work);
  return { work: isOvertaken ? undefined : work, others, problem: live.problem };
}

/** The latest first, with each session that only carried on joined to the one before it. */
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

/** Work whose branch is gone has no other place to be shown. */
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
async function lastSpoken(log: Log, branch: string | null): Promise<Entry | undefined> {
  const keys = [key.branch(branch), key.explicit, key.meaningful, key.kind("snapshot")];
  const entries = await log.list({ keys, anyOf: log.ownKeys, until: new Date(), limit: LAST_FEW });
  return entries.find(({ titleInferred, next, nextInferred, status, conversations, git }) => {
    const isHere = (git?.worktree ?? log.repo.root) === log.repo.root;
    return (
      isHere &&
      (!titleInferred || status || conversations?.length || (next.length > 0 && !nextInferred))
    );
  });
}
