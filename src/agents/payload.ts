import type { Environment } from "../git/run.js";
import { UserError } from "../support/errors.js";
import { isObject, tryParseJson } from "../support/json.js";
import { decodeText } from "../support/text.js";
import { isAgentName, type AgentName } from "./names.js";

/** What the four agents' payloads have in common. Nothing else of them is kept. */
export interface Payload {
  agent: AgentName;
  sessionId: string;
  /** Where the agent is working now. */
  cwd?: string;
  /** The project that it was started in. */
  project?: string;
  transcriptPath?: string;
  model?: string;
  subagent: boolean;
  /** Why a session started, or what set off a compaction. */
  cause?: string;
  /** The turn's final text. */
  text?: string;
  turnId?: string;
  /** Whether the agent is about to stop, and so can be asked to go on. */
  stopping: boolean;
  /** Whether a hook, rather than the user, started this turn. */
  continued: boolean;
  permissionMode?: string;
}

/** What the agent reads on standard output. Empty means carry on. */
export type HookOutput = Record<string, unknown>;

const PROJECT_VARIABLES: Partial<Record<AgentName, string>> = {
  claude: "CLAUDE_PROJECT_DIR",
  gemini: "GEMINI_PROJECT_DIR",
  cursor: "CURSOR_PROJECT_DIR",
};

const MAX_NAME_LENGTH = 256;
// A project's own folder may be called `chats` or `subagents`, so the file's name counts too.
const SUBAGENT_TRANSCRIPT =
  /\/(subagents\/(.*\/agent-)?|chats\/[^/]+\/)(?!session-|rollout-)[^/]+$/;

/** `named` is the agent whose settings ran the hook, which is not always the one that is running. */
export function parsePayload(bytes: Buffer, env: Environment, named?: string): Payload {
  const raw = tryParseJson(decodeText(bytes));
  if (!isObject(raw)) {
    throw new UserError("the hook's input is not a JSON object", {
      hint: "an agent runs this command with its payload on standard input",
    });
  }
  const text = (...names: string[]): string | undefined =>
    names.map((name) => raw[name]).find(isFilled);
  const name = (...names: string[]): string | undefined =>
    text(...names)?.slice(0, MAX_NAME_LENGTH);
  const event = text("hook_event_name") ?? "";
  const transcriptPath = text("transcript_path");
  const agent = detectAgent(raw, env, named);
  const variable = PROJECT_VARIABLES[agent];
  const [root] = [raw.workspace_roots].flat().filter(isFilled);
  const project = root ?? (variable && env[variable]) ?? undefined;
  return {
    agent,
    sessionId: name("conversation_id", "session_id") ?? `${agent}-unidentified`,
    cwd: text("cwd"),
    project: project || undefined,
    transcriptPath: transcriptPath ?? (agent === "cursor" ? env.CURSOR_TRANSCRIPT_PATH : undefined),
    model: name("model_id", "model"),
    subagent:
      text("agent_id", "subagent_id") !== undefined ||
      /^subagent/i.test(event) ||
      SUBAGENT_TRANSCRIPT.test(transcriptPath?.slice(-200).replaceAll("\\", "/") ?? ""),
    cause: name("source", "trigger"),
    text: text("last_assistant_message", "prompt_response", "text"),
    turnId: name("turn_id", "generation_id"),
    stopping: event !== "afterAgentResponse" && (text("status") ?? "completed") === "completed",
    continued:
      raw.stop_hook_active === true || (typeof raw.loop_count === "number" && raw.loop_count > 0),
    permissionMode: text("permission_mode"),
  };
}

function isFilled(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

function detectAgent(raw: Record<string, unknown>, env: Environment, named?: string): AgentName {
  // Cursor also runs the hooks in Claude Code's settings.
  if ("cursor_version" in raw || "conversation_id" in raw) return "cursor";
  if (isAgentName(named)) return named;
  const { hook_event_name: event, transcript_path: path, session_id: sessionId, model } = raw;
  if (isFilled(sessionId) && env.CLAUDE_CODE_SESSION_ID === sessionId) return "claude";
  const geminiOnly = event === "AfterAgent" || event === "PreCompress" || "timestamp" in raw;
  if (geminiOnly || (isFilled(sessionId) && env.GEMINI_SESSION_ID === sessionId)) return "gemini";
  const rollout = isFilled(path) && /(^|[\\/])rollout-[^\\/]*$/.test(path.slice(-200));
  // Codex names its model in every payload, and Claude Code at most at the start.
  const otherModel = isFilled(model) && !/claude|opus|sonnet|haiku/i.test(model);
  return rollout || otherModel || path === null || "turn_id" in raw ? "codex" : "claude";
}
