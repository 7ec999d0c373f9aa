import { resolve } from "node:path";
import { activityOf } from "../agents/activity.js";
import { sessions } from "../agents/sessions.js";
import { spools } from "../agents/spool.js";
import type { Activity } from "../entry/fields/activity.js";
import type { Entry } from "../entry/schema.js";
import { sameBranchSince } from "../git/head.js";
import type { Repository } from "../git/repository.js";
import { errorText } from "../support/errors.js";
import { SECONDS_IN } from "../support/time.js";
import { continuing, endingOf } from "../transcripts/activity/progress.js";
import { saysCarryOn } from "../transcripts/activity/requests.js";
import { isInside, transcriptsOf } from "../transcripts/find.js";
import { modified } from "../transcripts/folder-cache.js";
import { readSessionFile, type SessionFile } from "../transcripts/read.js";

/** What one agent session was asked and had done. */
export interface AgentWork {
  agent: string;
  sessionId?: string;
  activity: Activity;
  /** Its open to-dos. */
  todos: string[];
  /** The transcript that it was read from. Absent when it comes from a checkpoint. */
  transcript?: string;
  /** Null when detached, and absent when unknown. */
  branch?: string | null;
  /** Where it ran, when that is not this worktree. */
  folder?: string;
  /** True when its turn has not ended, and it was active a moment ago. */
  mayBeRunning: boolean;
}

export interface WorkWanted {
  /** The current branch. */
  branch: string | null;
  /** The calling agent's session, and whether that is the work to go on with. */
  agentSessionId?: string;
  prefersOwn: boolean;
  /** Work from before this time has been spoken for. */
  since: (sessionId: string | undefined) => number;
}

export interface FoundWork {
  work?: AgentWork;
  /** Requests that other sessions left unfinished, here or on another branch. */
  others: AgentWork[];
  /** Why a transcript could not be read. */
  problem?: string;
}

const MAX_FILES = 5;
const MAX_SESSIONS = 2;
const RIVAL_MS = SECONDS_IN.day * 1000;

/** A model thinks for a few minutes at most, and a command may take longer. */
const QUIET_MS = { thinking: 3 * 60_000, calling: 10 * 60_000 };

const ASKS_FOR_BRIEF = /checkpoint[\W_]+resume\b/;

export async function namedWork(
  repo: Repository,
  name: string,
  branch: string | null,
): Promise<FoundWork> {
  const path = resolve(repo.layout.cwd, name);
  try {
    const work = toWork(repo, await readSessionFile(path, { glance: true }), branch);
    return work ? { work, others: [] } : { others: [], problem: `'${path}' holds no request` };
  } catch (error) {
    return { others: [], problem: errorText(error) };
  }
}

/** The latest session of this worktree, from the files that the hooks were told of and those found. */
export async function findWork(repo: Repository, wanted: WorkWanted): Promise<FoundWork> {
  const { branch, agentSessionId, prefersOwn, since } = wanted;
  const files: SessionFile[] = [];
  let problem: string | undefined;
  let left = MAX_FILES;
  for await (const { path, time } of candidates(repo, wanted)) {
    const [first] = files;
    const needsEarlier = first && onlyCarriesOn(first);
    if (left-- === 0 || (first && !needsEarlier && first.writtenAt - time > RIVAL_MS)) break;
    const file = await readSessionFile(path, { glance: true }).catch((error: unknown) => {
      problem ??= errorText(error);
    });
    if (!file || file.transcript.subagent || isEmpty(file)) continue;
    const { sessionId, coverage } = file.transcript;
    const isOwn = sessionId !== undefined && sessionId === agentSessionId;
    // A caller knows its own request, unless it has been compacted or has just been resumed.
    const isCaller = isOwn || (agentSessionId === undefined && asksForBrief(file));
    const wantsOwn = isCaller && (prefersOwn || coverage === "partial");
    if ((isCaller && !wantsOwn) || timeOf(file) < since(sessionId)) continue;
    if (needsEarlier) files[0] = joined(file, first);
    else files.push(file);
    const isSettled = files.length === MAX_SESSIONS || wantsOwn || prefersOwn;
    if (isSettled && !onlyCarriesOn(files[0] as SessionFile)) break;
  }
  const all = files
    .sort((a, b) => timeOf(b) - timeOf(a))
    .flatMap((file) => toWork(repo, file, branch) ?? []);
  const isElsewhere = await Promise.all(all.map((each) => isOnAnotherBranch(repo, each, branch)));
  const work = all.find(
    ({ sessionId }, at) => !isElsewhere[at] || (!!sessionId && sessionId === agentSessionId),
  );
  const others = all.filter((each) => each !== work && each.activity.ending !== "finished");
  return { work, others, problem: work ? undefined : problem };
}

/** The caller's own file first, and then the newest first. */
async function* candidates(
  repo: Repository,
  wanted: WorkWanted,
): AsyncGenerator<{ path: string; time: number }> {
  const { agentSessionId, prefersOwn } = wanted;
  const since = Math.min(wanted.since(undefined), wanted.since(agentSessionId));
  const told = [...sessions.newest(repo)]
    .flatMap(({ transcriptPath: path, worktree, sessionId }) =>
      path && worktree === repo.root
        ? { path, time: modified(path), isOwn: sessionId === agentSessionId }
        : [],
    )
    .filter(({ time }) => time > 0 && time >= since)
    .sort((a, b) => b.time - a.time);
  const own = told.find(({ isOwn }) => isOwn);
  if (own) yield own;
  const waiting = told.filter((each) => each !== own);
  if (repo.config.boolean("checkpoint.findTranscripts", true)) {
    const sessionId = prefersOwn && !own ? agentSessionId : undefined;
    for await (const found of transcriptsOf(repo, { sessionId }, since)) {
      if (told.some(({ path }) => path === found.path)) continue;
      while (waiting[0] && waiting[0].time > found.time) yield waiting.shift() as typeof found;
      yield found;
    }
  }
  yield* waiting;
}

const timeOf = ({ progress, writtenAt }: SessionFile): number => progress.at ?? writtenAt;

const isEmpty = ({ progress: { turn } }: SessionFile): boolean =>
  turn.request === undefined && turn.steps.length === 0;

function asksForBrief({ progress: { turn } }: SessionFile): boolean {
  const last = turn.steps.at(-1);
  return !!last && last.kind !== "said" && last.outcome !== "ok" && ASKS_FOR_BRIEF.test(last.text);
}

const onlyCarriesOn = ({ progress: { turn, earlier } }: SessionFile): boolean =>
  earlier.length === 0 && saysCarryOn(turn.request ?? "");

function joined(earlier: SessionFile, later: SessionFile): SessionFile {
  const todos =
    later.transcript.todos.length > 0 || endingOf(later.progress.turn) === "finished"
      ? later.transcript.todos
      : earlier.transcript.todos;
  return {
    ...later,
    transcript: { ...later.transcript, todos },
    progress: continuing(earlier.progress, later.progress),
  };
}

function toWork(
  repo: Repository,
  file: SessionFile,
  current: string | null,
): AgentWork | undefined {
  const { agent, sessionId, todos, cwd } = file.transcript;
  const known = sessionId === undefined ? undefined : sessions.read(repo, sessionId);
  const activity = activityOf(repo, file, known && spools.read(repo, known.sessionId));
  if (!activity) return undefined;
  const isHere = cwd === undefined || known?.worktree === repo.root || isInside(repo, cwd);
  const quiet = activity.steps.at(-1)?.outcome === "pending" ? QUIET_MS.calling : QUIET_MS.thinking;
  return {
    ...{ agent, sessionId, activity, todos, transcript: file.path },
    branch:
      isHere && sameBranchSince(repo, timeOf(file)) ? current : (file.branch ?? known?.branch),
    folder: isHere ? undefined : cwd,
    mayBeRunning: activity.ending === "open" && !known?.ended && Date.now() - timeOf(file) < quiet,
  };
}

/** Work whose branch is gone has no other place to be shown. */
async function isOnAnotherBranch(
  repo: Repository,
  { branch }: AgentWork,
  current: string | null,
): Promise<boolean> {
  if (!branch || branch === current || current === null) return false;
  return (await repo.objects.resolve(`refs/heads/${branch}`)) !== null;
}

/** The record that an automatic checkpoint kept. */
export function storedWork({
  activity,
  agent,
  git,
  next,
  nextInferred,
}: Entry): AgentWork | undefined {
  if (!activity) return undefined;
  const todos = nextInferred ? next : [];
  return {
    agent: agent?.name ?? "",
    sessionId: agent?.sessionId,
    activity,
    todos,
    branch: git?.branch,
    mayBeRunning: false,
  };
}
