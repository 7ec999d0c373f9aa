import { resolve } from "node:path";
import type { EntryInput } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { key } from "../log/keys.js";
import { openLog } from "../log/log.js";
import { createRedactor } from "../redaction/redactor.js";
import { UserError } from "../support/errors.js";
import { defined } from "../support/json.js";
import { activityOf } from "./activity.js";
import { currentAgent } from "./current.js";
import { labelFrom } from "./dialogue/label.js";
import { onlySaysCarryOn } from "./dialogue/requests.js";
import type { Draft } from "./draft.js";
import { agentNamed, isAgentName } from "./list.js";
import { sessions } from "./sessions.js";
import type { Spool } from "./spool.js";
import { readTranscript, type SessionFile } from "./transcripts/read.js";
import type { Transcript } from "./transcripts/transcript.js";
import { writtenAt } from "./transcripts/written.js";

const RECENT_MS = 3_600_000;

/** For `--transcript`: a file, or `auto` for the calling agent's own, or for a person the newest. */
export async function withNamedTranscript(
  repo: Repository,
  draft: Draft,
  name: string,
): Promise<Draft> {
  const path = name === "auto" ? await find(repo, draft.input) : resolve(repo.layout.cwd, name);
  const transcript = await readTranscript(path, { reporter: repo.reporter, repo });
  const input = await withTranscriptFacts(repo, draft.input, transcript);
  if (draft.response) return { input, response: draft.response };
  if (transcript.response === undefined) {
    repo.reporter.warn(`'${path}' holds no substantive response`, "the rest of it is saved");
    return { input, response: undefined };
  }
  return {
    input: transcript.bestAvailable ? { bestAvailable: true, ...input } : input,
    response: Buffer.from(transcript.response),
    respondedAt: transcript.respondedAt,
  };
}

async function find(repo: Repository, input: EntryInput): Promise<string> {
  const { transcriptsOf } = await import("./transcripts/find.js");
  const { name, sessionId } = input.agent ?? currentAgent(repo) ?? {};
  const named =
    sessionId === undefined ? undefined : sessions.read(repo, sessionId)?.transcriptPath;
  if (named && (await writtenAt(named)) > 0) return named;
  // An agent never gets another session's words, which it would save as its own.
  for await (const { path, time, isOther } of transcriptsOf(repo, { agent: name, sessionId })) {
    if (isOther) continue;
    // The caller may be an agent that leaves no sign of itself.
    if (!sessionId && Date.now() - time > RECENT_MS) {
      const hint = "if that is not the session you meant, name its file with --transcript <file>";
      repo.reporter.warn(`took the newest transcript, '${path}', which is over an hour old`, hint);
    }
    return path;
  }
  const { title } = agentNamed(name ?? "");
  const whose = isAgentName(name) ? `transcript of this ${title} session` : "agent's transcript";
  const problem =
    name === undefined || isAgentName(name)
      ? `found no ${whose} for '${repo.root}'`
      : `cannot find the transcript of '${name}', which is not a known agent`;
  throw new UserError(problem, {
    hint: "name the file with --transcript <file>, or give the text with --response-file",
  });
}

/** For an automatic save: what the session was asked and had done, with the request as the title. */
export function withActivity(
  repo: Repository,
  input: EntryInput,
  file: SessionFile,
  spool?: Spool,
): EntryInput {
  const activity = activityOf(repo, file, spool);
  const { request = "" } = activity ?? {};
  const title = !onlySaysCarryOn(request) && labelFrom(request);
  return defined({ ...input, activity, ...(title && { title, titleInferred: true }) });
}

/** All that a transcript tells but the response, under what the input says. */
export async function withTranscriptFacts(
  repo: Repository,
  input: EntryInput,
  { agent: name, sessionId, model, request, todos, tokens, coverage }: Transcript,
): Promise<EntryInput> {
  const agent = { ...defined({ name, sessionId, model }), ...defined(input.agent ?? {}) };
  const inferred = input.next === undefined && todos.length > 0;
  const wantsLabel = request !== undefined && input.session === undefined;
  const session =
    wantsLabel && !(await hasLabel(repo, { ...input, agent }))
      ? labelFrom(createRedactor(repo).secrets(request))
      : undefined;
  return {
    ...defined({ session, tokens, coverage }),
    ...defined(input),
    ...(inferred && { next: todos.map(createRedactor(repo).secrets), nextInferred: true }),
    agent,
  };
}

/** A label that the session was given carries over, and a derived one would start another session. */
async function hasLabel(
  repo: Repository,
  { agent, private: isPrivate }: EntryInput,
): Promise<boolean> {
  if (agent?.sessionId === undefined) return false;
  const log = await openLog(repo, { pulled: false });
  const keys = [
    key.local,
    key.agentSession(agent.sessionId),
    ...(isPrivate ? [] : [key.shareable]),
  ];
  return (await log.first({ keys }))?.session !== undefined;
}
