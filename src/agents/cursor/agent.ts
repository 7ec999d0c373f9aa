import type { Agent } from "../agent.js";
import { firstText } from "../protocol.js";

export const cursor: Agent<"cursor"> = {
  name: "cursor",
  title: "Cursor",
  env: {
    sessionId: "CURSOR_CONVERSATION_ID",
    marker: "CURSOR_AGENT",
    project: "CURSOR_PROJECT_DIR",
  },
  setUp: () => ({
    hooks: {
      files: [".cursor/hooks.json"],
      events: [
        ["sessionStart", "start", 10],
        ["afterAgentResponse", "turn", 10],
        ["stop", "turn", 10],
        ["preCompact", "compact", 10],
        ["sessionEnd", "end", 10],
      ],
      handler: (command, timeout) => ({ command, timeout }),
      version: 1,
    },
    skills: ".agents/skills",
    todo: "in Cursor, trust this workspace and start a new conversation",
  }),
  // It also runs the hooks in Claude Code's settings, whose command names the wrong agent.
  detect: (raw) => ("cursor_version" in raw || "conversation_id" in raw ? "certain" : undefined),
  readPayload: (raw, env) => ({
    sessionId: firstText(raw.conversation_id),
    project: firstText([raw.workspace_roots].flat().find((root) => firstText(root))),
    transcriptPath: firstText(raw.transcript_path, env.CURSOR_TRANSCRIPT_PATH),
    model: firstText(raw.model_id),
    text: firstText(raw.text),
    turnId: firstText(raw.generation_id),
    ...(firstText(raw.subagent_id) && { subagent: true }),
    // A turn ends with two events: this one has the text, and `stop` takes an answer.
    ...(raw.hook_event_name === "afterAgentResponse" && { stopping: false }),
    ...(typeof raw.loop_count === "number" && raw.loop_count > 0 && { continued: true }),
  }),
  subagent: { path: /\/subagents\/[^/]+$/ },
  replies: {
    brief: (text) => ({ additional_context: text }),
    goOn: (reason) => ({ followup_message: reason }),
  },
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};
