import type { Agent } from "../agent.js";
import { COMMON_REPLIES, firstText, isOfSession } from "../protocol.js";
import { setUp } from "./set-up.js";

export const claude: Agent<"claude"> = {
  name: "claude",
  title: "Claude Code",
  mcpClient: "claude-code",
  env: {
    sessionId: "CLAUDE_CODE_SESSION_ID",
    marker: "CLAUDECODE",
    project: "CLAUDE_PROJECT_DIR",
    usuallyOuter: true,
  },
  setUp,
  // Its payloads have no field that the other agents' lack.
  detect: (raw, env) => (isOfSession(raw, env.CLAUDE_CODE_SESSION_ID) ? "likely" : "fallback"),
  // A background task that finishes is announced as if the user had typed it.
  readPayload: (raw) => ({ midTurn: firstText(raw.prompt)?.startsWith("<task-notification>") }),
  subagent: { path: /\/subagents\/(.*\/agent-)?[^/]+$/ },
  replies: COMMON_REPLIES,
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};
