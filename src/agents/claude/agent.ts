import type { Agent } from "../agent.js";
import { COMMON_REPLIES, groupedHandler, isOfSession } from "../protocol.js";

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
  setUp: () => ({
    hooks: {
      files: [".claude/settings.local.json", ".claude/settings.json"],
      events: [
        ["SessionStart", "start", 10],
        ["Stop", "turn", 10],
        ["PreCompact", "compact", 10],
        ["SessionEnd", "end", 10],
      ],
      handler: groupedHandler,
      offSwitch: [["disableAllHooks"], true],
    },
    skills: ".claude/skills",
    personal: [".claude/settings.local.json"],
    todo: "start a new Claude Code session; /hooks there lists the four hooks",
  }),
  // Its payloads have no field that the other agents' lack.
  detect: (raw, env) => (isOfSession(raw, env.CLAUDE_CODE_SESSION_ID) ? "likely" : "fallback"),
  subagent: { path: /\/subagents\/(.*\/agent-)?[^/]+$/ },
  replies: COMMON_REPLIES,
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};
