import { resolve } from "node:path";
import { activityOf } from "../../agents/activity.js";
import { isInside } from "../../agents/folders.js";
import { sessions } from "../../agents/sessions.js";
import { spools } from "../../agents/spool.js";
import { transcriptsOf } from "../../agents/transcripts/find.js";
import { readSessionFile, type SessionFile } from "../../agents/transcripts/read.js";
import { writtenAt } from "../../agents/transcripts/written.js";
import type { Activity } from "../../entry/fields/activity.js";
import type { Entry } from "../../entry/schema.js";
import { sameBranchSince } from "../../git/head.js";
import type { Repository } from "../../git/repository.js";
import { createRedactor } from "../../redaction/redactor.js";
import { errorText } from "../../support/errors.js";
import { SECONDS_IN } from "../../support/time.js";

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
  /** A checkpoint already describes the work from before this time. */
  since: (sessionId: string | undefined) => number;
}

export interface FoundWork {
  sessions: AgentWork[];
  /** Why a transcript could not be read. */
  problem?: string;
}

const MAX_FILES = 5;
const MAX_SESSIONS = 2;
const MAX_GAP_MS = SECONDS_IN.day * 1000;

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
    const work = toWork(repo, await readSessionFile(path, { glance: true, repo }), branch);
    return work ? { sessions: [work] } : { sessions: [], problem: `'${path}' holds no request` };
  } catch (error) {
    return { sessions: [], problem: errorText(error) };
  }
}

/** Reads this worktree's latest agent sessions, from transcripts that hooks named or a search finds. */
export async function findWork(repo: Repository, wanted: WorkWanted): Promise<FoundWork> {
  const { branch, agentSessionId, prefersOwn, since } = wanted;
  const files: SessionFile[] = [];
  let problem: string | undefined;
  let left = MAX_FILES;
  for await (const { path, time } of candidates(repo, wanted)) {
    const [first] = files;
    const needsEarlier = files.at(-1)?.dialogue.progress.carriesOn;
    if (left-- === 0 || (first && !needsEarlier && first.writtenAt - time > MAX_GAP_MS)) break;
    const file = await readSessionFile(path, { glance: true }).catch((error: unknown) => {
      problem ??= errorText(error);
    });
    if (!file || file.facts.subagent || isEmpty(file)) continue;
    const { sessionId, coverage } = file.facts;
    const isOwn = sessionId !== undefined && sessionId === agentSessionId;
    // A caller knows its own request, unless it has been compacted or has just been resumed.
    const isCaller = isOwn || (agentSessionId === undefined && asksForBrief(file));
    const wantsOwn = isCaller && (prefersOwn || coverage === "partial");
    if ((isCaller && !wantsOwn) || timeOf(file) < since(sessionId)) continue;
    files.push(file);
    const isSettled = files.length >= MAX_SESSIONS || prefersOwn || wantsOwn || needsEarlier;
    if (isSettled && !file.dialogue.progress.carriesOn) break;
  }
  const found = files.flatMap((file) => toWork(repo, file, branch) ?? []);
  return { sessions: found, problem: found.length > 0 ? undefined : problem };
}

/** The caller's own file first, and then the newest first. */
async function* candidates(
  repo: Repository,
  wanted: WorkWanted,
): AsyncGenerator<{ path: string; time: number }> {
  const { agentSessionId, prefersOwn } = wanted;
  const since = Math.min(wanted.since(undefined), wanted.since(agentSessionId));
  const named = [...sessions.newest(repo)].flatMap(
    ({ transcriptPath: path, worktree, sessionId }) =>
      path && worktree === repo.root ? { path, isOwn: sessionId === agentSessionId } : [],
  );
  const timed = named.map(async (each) => ({ ...each, time: await writtenAt(each.path) }));
  const fromHooks = (await Promise.all(timed))
    .filter(({ time }) => time > 0 && time >= since)
    .sort((a, b) => b.time - a.time);
  const own = fromHooks.find(({ isOwn }) => isOwn);
  if (own) yield own;
  const waiting = fromHooks.filter((each) => each !== own);
  if (repo.config.boolean("checkpoint.findTranscripts", true)) {
    const sessionId = prefersOwn && !own ? agentSessionId : undefined;
    for await (const found of transcriptsOf(repo, { sessionId }, since)) {
      if (fromHooks.some(({ path }) => path === found.path)) continue;
      while (waiting[0] && waiting[0].time > found.time) yield waiting.shift() as typeof found;
      yield found;
    }
  }
  yield* waiting;
}

const timeOf = (file: SessionFile): number => file.dialogue.progress.at ?? file.writtenAt;

const isEmpty = ({ dialogue: { progress } }: SessionFile): boolean =>
  progress.turn.request === undefined && progress.turn.steps.length === 0;

function asksForBrief({ dialogue }: SessionFile): boolean {
  const last = dialogue.progress.turn.steps.at(-1);
  return !!last && last.kind !== "said" && last.outcome !== "ok" && ASKS_FOR_BRIEF.test(last.text);
}

function toWork(
  repo: Repository,
  file: SessionFile,
  current: string | null,
): AgentWork | undefined {
  const { agent, sessionId, todos, cwd } = file.facts;
  const known = sessionId === undefined ? undefined : sessions.read(repo, sessionId);
  const activity = activityOf(repo, file, known && spools.read(repo, known.sessionId));
  if (!activity) return undefined;
  const isHere = cwd === undefined || known?.worktree === repo.root || isInside(repo, cwd);
  const quiet = activity.steps.at(-1)?.outcome === "pending" ? QUIET_MS.calling : QUIET_MS.thinking;
  return {
    // A hook knows its agent better than a transcript's format does, which others imitate.
    ...{ agent: known?.agent ?? agent, sessionId, activity, transcript: file.path },
    todos: todos.length > 0 ? todos.map(createRedactor(repo).secrets) : [],
    branch:
      isHere && sameBranchSince(repo, timeOf(file)) ? current : (file.branch ?? known?.branch),
    folder: isHere ? undefined : cwd,
    mayBeRunning: activity.ending === "open" && !known?.ended && Date.now() - timeOf(file) < quiet,
  };
}

/** The agent's work as an automatic checkpoint stored it. */
export function storedWork(entry: Entry): AgentWork | undefined {
  const { activity, agent, git, next, nextInferred } = entry;
  if (!activity) return undefined;
  return {
    agent: agent?.name ?? "",
    sessionId: agent?.sessionId,
    activity,
    todos: nextInferred ? next : [],
    branch: git?.branch,
    mayBeRunning: false,
  };
}
