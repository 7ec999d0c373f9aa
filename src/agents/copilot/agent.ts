import { join } from "node:path";
import { homeFolder } from "../../git/repository.js";
import type { Environment } from "../../git/run.js";
import type { Agent } from "../agent.js";
import { COMMON_REPLIES, firstText, type HookOutput, type RawPayload } from "../protocol.js";
import { mcpArguments, mcpServer, sharedSkills, type SetUp, type Target } from "../set-up.js";
import { copilotFolder, EVENTS, SESSIONS } from "./home.js";

const OWN_TRANSCRIPT = /[\\/]session-state[\\/][^\\/]+[\\/]events\.jsonl$/;
const OWN_REASON = /^(?:complete|error|abort|timeout|user_exit)$/;

/** Reads and searches are many and quick, so they start no hook. */
const WORKING_TOOLS = "bash|powershell|create|edit|str_replace_editor|apply_patch|task";

const context = (additionalContext: string): HookOutput => ({ additionalContext });

export const copilot: Agent<"copilot"> = {
  name: "copilot",
  title: "Copilot CLI",
  env: {
    sessionId: "COPILOT_AGENT_SESSION_ID",
    marker: "COPILOT_CLI",
    project: "COPILOT_PROJECT_DIR",
  },
  setUp,
  detect: (raw, env) => (isOwnForm(raw) || isClaudeForm(raw, env) ? "certain" : undefined),
  readPayload(raw, env) {
    const sessionId = firstText(raw.sessionId, raw.session_id);
    const folder = join(copilotFolder(env, homeFolder(env)), SESSIONS);
    const usual = /^[\w-]+$/.test(sessionId ?? "") && join(folder, sessionId ?? "", EVENTS);
    return {
      sessionId,
      // Only two of its events name the transcript.
      transcriptPath: firstText(raw.transcriptPath, raw.transcript_path, usual),
      // It writes its events once none has come for 100 ms, so the last reply is still in memory.
      transcriptDueAt: new Date(raw.timestamp as number | string).getTime() || undefined,
      midTurn: "toolName" in raw || "tool_name" in raw,
      ...(raw.source === "new" && { cause: "startup" }),
      ...(firstText(raw.agentId) && { subagent: true }),
    };
  },
  replies: { ...COMMON_REPLIES, brief: context, briefAtPrompt: context },
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};

const isOwnForm = (raw: RawPayload): boolean =>
  typeof raw.sessionId === "string" && typeof raw.timestamp === "number";

/** It also runs the hooks in Claude Code's settings, with a payload like Claude's and a time. */
function isClaudeForm(raw: RawPayload, env: Environment): boolean {
  if (!("timestamp" in raw)) return false;
  const path = firstText(raw.transcript_path);
  if (path !== undefined) return OWN_TRANSCRIPT.test(path.slice(-200));
  if ("transcript_path" in raw) return false;
  return !!env.COPILOT_CLI || raw.source === "new" || OWN_REASON.test(firstText(raw.reason) ?? "");
}

function setUp(target: Target): SetUp {
  const { global, env, home } = target;
  const own = copilotFolder(env, home);
  const server = { command: "git", args: mcpArguments(target) };
  return {
    hooks: {
      files: [
        global ? join(own, "hooks", "git-checkpoint.json") : ".github/hooks/git-checkpoint.json",
      ],
      events: [
        ["sessionStart", "start", 10],
        ["userPromptSubmitted", "prompt", 10],
        // It compacts in the middle of a turn, drops the brief, and has no event afterwards.
        ["postToolUse", "prompt", 10],
        ["agentStop", "turn", 10],
        ["preCompact", "compact", 10],
        ["sessionEnd", "end", 10],
      ],
      handler: (command, timeoutSec, event) => ({
        type: "command",
        ...(event === "postToolUse" && { matcher: WORKING_TOOLS }),
        command,
        timeoutSec,
      }),
      version: 1,
      offSwitch: [["disableAllHooks"], true],
    },
    // It has no list of allowed commands that could tell `resume` from `push`.
    settings: [
      mcpServer(
        global ? [join(own, "mcp-config.json")] : [".mcp.json", ".github/mcp.json"],
        "mcpServers",
        server,
      ),
    ],
    skills: sharedSkills(target),
    todo: "restart Copilot CLI and trust this folder; it asks before it first saves",
  };
}
