import type { Agent } from "../agent.js";
import { firstText, type PayloadFacts } from "../protocol.js";
import { setUp } from "./set-up.js";

export const cursor: Agent<"cursor"> = {
  name: "cursor",
  title: "Cursor",
  programs: ["cursor", "cursor-agent"],
  env: {
    sessionId: "CURSOR_CONVERSATION_ID",
    marker: "CURSOR_AGENT",
    project: "CURSOR_PROJECT_DIR",
  },
  setUp,
  // It also runs the hooks in Claude Code's settings, whose command names the wrong agent.
  detect: (raw) => ("cursor_version" in raw || "conversation_id" in raw ? "certain" : undefined),
  readPayload: (raw, env) => ({
    sessionId: firstText(raw.conversation_id),
    ...placeOf([raw.workspace_roots].flat().flatMap((root) => firstText(root) ?? [])),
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
    proceed: { continue: true },
    goOn: (reason) => ({ followup_message: reason }),
  },
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};

function placeOf(roots: string[]): Partial<PayloadFacts> {
  return roots.length > 1 ? { roots } : { project: roots[0] };
}
