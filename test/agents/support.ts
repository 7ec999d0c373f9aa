import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { AgentEvent } from "../../src/agents/events.js";
import { listCheckpoints, type AgentName } from "../../src/index.js";
import { WORK } from "../real-agents/scripts.js";
import { collect } from "../support/collect.js";
import { NEUTRAL, Recording, RECORDINGS } from "../support/recordings.js";
import type { Scratch } from "../support/scratch.js";
import { SPOOL_FOLDER } from "../support/stored.js";

export type { AgentEvent };
type Json = Record<string, unknown>;

/** Cursor cannot be run without an account, so its payloads are written from its documentation. */
function cursorPayload({ dir }: Scratch, event: AgentEvent): Json {
  const own = {
    start: { hook_event_name: "sessionStart" },
    prompt: { hook_event_name: "beforeSubmitPrompt", prompt: "Go on", attachments: [] },
    turn: { hook_event_name: "afterAgentResponse" },
    compact: { hook_event_name: "preCompact", trigger: "auto" },
    end: { hook_event_name: "sessionEnd", reason: "completed" },
  }[event];
  const account = { cursor_version: "3.0", user_email: "account@example.com" };
  return { ...account, workspace_roots: [dir], transcript_path: null, ...own };
}

/** The first payload of an event that the real agent wrote. Its transcript is left out. */
function recordedPayload(repo: Scratch, name: AgentName, event: AgentEvent): Json {
  const { hooks } = new Recording(repo, name, "compacted");
  return hooks.find(({ args }) => args[1] === event)!.payload;
}

/** One session of an agent that has hooks. */
export class Agent {
  constructor(
    readonly repo: Scratch,
    readonly name: "claude" | "codex" | "gemini" | "cursor" = "claude",
    readonly id = `${name}-1`,
  ) {}

  payload(event: AgentEvent, { text, ...more }: Json = {}): Json {
    const { name, id, repo } = this;
    const base =
      name === "cursor"
        ? { ...cursorPayload(repo, event), conversation_id: id }
        : { ...recordedPayload(repo, name, event), session_id: id };
    const textField = { gemini: "prompt_response", cursor: "text" }[name as string];
    const own = {
      turn: { [textField ?? "last_assistant_message"]: text },
      // An automatic one may come to nothing.
      compact: { trigger: "manual" },
    }[event as string];
    return { ...base, ...own, ...more };
  }

  /** Delivers an event to the command, which must succeed without a warning. */
  async send(event: AgentEvent, more: Json = {}, env = {}) {
    const input = JSON.stringify(this.payload(event, more));
    const result = await this.repo.run("hook", event, { input, env });
    expect(result).toMatchObject({ status: 0, stderr: "" });
    return JSON.parse(result.stdout);
  }
}

export function injected(output: Json): string {
  const specific = output.hookSpecificOutput as Json | undefined;
  return (output.additional_context ?? specific?.additionalContext) as string;
}

export async function entries(repo: Scratch) {
  return collect(listCheckpoints(await repo.open()));
}

/** The responses that wait for a checkpoint to hold them. */
export function spooled(repo: Scratch): string[] {
  const names = repo.exists(SPOOL_FOLDER) ? readdirSync(repo.path(SPOOL_FOLDER)) : [];
  return names.map((name) => JSON.parse(repo.read(`${SPOOL_FOLDER}/${name}`)).response);
}

/** What the recorded session counted, over its four requests to the model. */
export const RECORDED = {
  model: "claude-opus-5-6",
  tokens: { input: 3200, output: 200, cacheRead: 800 },
};

/** The real Claude Code's transcript of one finished turn, with other words, outside the work tree. */
export function writeTranscript(
  repo: Scratch,
  {
    path = "../transcript.jsonl",
    sessionId = "claude-1",
    request = "Fix the token refresh race",
    reply = "The race came from two refreshes sharing one token.",
    at = "2026-01-01T00:00:00Z",
    todo = "Load-test the refresh path",
  } = {},
) {
  const recorded = readFileSync(join(RECORDINGS, "claude", "finished", "transcript.jsonl"), "utf8");
  const swaps: [string | RegExp, string][] = [
    [JSON.parse(recorded.split("\n", 1)[0]).sessionId, sessionId],
    [WORK.request, request],
    [WORK.answer, reply],
    [WORK.todo, todo],
    [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, at],
    [NEUTRAL.project, repo.dir],
  ];
  const swapped = swaps.reduce(
    (text, [from, to]) => text.replaceAll(from, () => JSON.stringify(to).slice(1, -1)),
    recorded,
  );
  return repo.write(path, swapped);
}

export function isSubsequence(part: string, whole: string) {
  let at = 0;
  for (const character of whole.split("")) if (character === part[at]) at++;
  return at === part.length;
}
