import type { Agent } from "../agent.js";
import { COMMON_REPLIES, firstText, groupedHandler, isOfSession } from "../protocol.js";

export const gemini: Agent<"gemini"> = {
  name: "gemini",
  title: "Gemini CLI",
  env: { sessionId: "GEMINI_SESSION_ID", marker: "GEMINI_CLI", project: "GEMINI_PROJECT_DIR" },
  setUp: () => ({
    hooks: {
      files: [".gemini/settings.json"],
      events: [
        ["SessionStart", "start", 10_000],
        ["AfterAgent", "turn", 10_000],
        ["PreCompress", "compact", 10_000],
        ["SessionEnd", "end", 10_000],
      ],
      handler: groupedHandler,
      offSwitch: [["hooksConfig", "enabled"], false],
    },
    skills: ".agents/skills",
    todo: "restart Gemini CLI and trust this folder; it warns once that the project's hooks changed",
  }),
  detect(raw, env) {
    const event = raw.hook_event_name;
    const hasOwnFields = event === "AfterAgent" || event === "PreCompress" || "timestamp" in raw;
    if (isOfSession(raw, env.GEMINI_SESSION_ID)) return "certain";
    return hasOwnFields ? "likely" : undefined;
  },
  readPayload: (raw) => ({
    text: firstText(raw.prompt_response),
    textIsJoined: true,
    // It announces a compression before most model calls, and only then sees if one is needed.
    tentative: raw.trigger === "auto",
  }),
  subagent: {
    // A project's own folder may be called `chats`, so the file's name counts too.
    path: /\/chats\/[^/]+\/(?!session-)[^/]+$/,
    header: /"kind": ?"subagent"/,
  },
  replies: COMMON_REPLIES,
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};
