import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { listCheckpoints, type AgentName } from "../../src/index.js";
import { collect } from "../support/collect.js";
import type { Scratch } from "../support/scratch.js";
import { SPOOL_FOLDER } from "../support/stored.js";

export type AgentEvent = keyof typeof EVENTS.claude;
type Json = Record<string, unknown>;

/** The agent's own name for each event. */
export const EVENTS = {
  claude: {
    start: "SessionStart",
    prompt: "UserPromptSubmit",
    turn: "Stop",
    compact: "PreCompact",
    end: "SessionEnd",
  },
  codex: {
    start: "SessionStart",
    prompt: "UserPromptSubmit",
    turn: "Stop",
    compact: "PreCompact",
    end: "SessionEnd",
  },
  gemini: {
    start: "SessionStart",
    prompt: "BeforeAgent",
    turn: "AfterAgent",
    compact: "PreCompress",
    end: "SessionEnd",
  },
  cursor: {
    start: "sessionStart",
    prompt: "beforeSubmitPrompt",
    turn: "afterAgentResponse",
    compact: "preCompact",
    end: "sessionEnd",
  },
};

/** One session of an agent. Its payloads are written from the agents' documentation. */
export class Agent {
  constructor(
    readonly repo: Scratch,
    readonly name: AgentName = "claude",
    readonly id = `${name}-1`,
  ) {}

  payload(event: AgentEvent, { text, ...more }: Json = {}): Json {
    const { name, id, repo } = this;
    const place = { session_id: id, cwd: repo.dir, transcript_path: `${repo.home}/absent.jsonl` };
    const common = {
      claude: { ...place, permission_mode: "default" },
      codex: { ...place, transcript_path: null, model: "gpt-x" },
      gemini: { ...place, timestamp: "2026-01-01T00:00:00Z" },
      cursor: {
        conversation_id: id,
        cursor_version: "3.0",
        workspace_roots: [repo.dir],
        transcript_path: null,
        user_email: "account@example.com",
      },
    }[name];
    const textField = { gemini: "prompt_response", cursor: "text" }[name as string];
    const own = {
      start: name === "cursor" ? {} : { source: "startup" },
      turn: { [textField ?? "last_assistant_message"]: text, stop_hook_active: false },
      prompt: { prompt: "Go on" },
      compact: { trigger: "manual" },
      end: { reason: "other" },
    }[event];
    return { ...common, hook_event_name: EVENTS[name][event], ...own, ...more };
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

/** A Claude Code transcript of one request and one reply, outside the work tree. */
export function writeTranscript(
  repo: Scratch,
  {
    path = "../transcript.jsonl",
    sessionId = "claude-1",
    request = "Fix the token refresh race",
    reply = "The race came from two refreshes sharing one token.",
    at = "2026-01-01T00:00:00Z",
    todo = "Load-test the refresh path",
    sidechain = false,
  } = {},
) {
  const todos = [{ content: todo, status: "pending" }];
  const usage = { input_tokens: 3, cache_read_input_tokens: 900, output_tokens: 40 };
  const messages = [
    { role: "user", content: request },
    { id: "m1", content: [{ type: "tool_use", id: "t1", name: "TodoWrite", input: { todos } }] },
    { id: "m2", usage, content: [{ type: "text", text: reply }] },
  ];
  const lines = messages.map((message, line) => ({
    type: line === 0 ? "user" : "assistant",
    uuid: `u${line}`,
    parentUuid: line === 0 ? null : `u${line - 1}`,
    isSidechain: sidechain,
    sessionId,
    cwd: repo.dir,
    timestamp: at,
    message: { role: "assistant", model: "claude-x", ...message },
  }));
  return repo.write(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

export function isSubsequence(part: string, whole: string) {
  let at = 0;
  for (const character of whole.split("")) if (character === part[at]) at++;
  return at === part.length;
}
