import type { Agent } from "../agent.js";
import { COMMON_REPLIES, firstText, isOfSession } from "../protocol.js";
import { setUp } from "./set-up.js";

export const gemini: Agent<"gemini"> = {
  name: "gemini",
  title: "Gemini CLI",
  env: { sessionId: "GEMINI_SESSION_ID", marker: "GEMINI_CLI", project: "GEMINI_PROJECT_DIR" },
  setUp,
  detect(raw, env) {
    const event = raw.hook_event_name;
    const hasOwnFields = event === "AfterAgent" || event === "PreCompress" || "timestamp" in raw;
    if (isOfSession(raw, env.GEMINI_SESSION_ID)) return "certain";
    return hasOwnFields ? "likely" : undefined;
  },
  readPayload: (raw) => ({
    text: firstText(raw.prompt_response),
    textIsJoined: true,
    // Headless, it puts the brief before the first request.
    request: firstText(raw.prompt)?.replace(/^<hook_context>[^]*?<\/hook_context>\s*/, ""),
    // It announces a compression before most model calls, and only then sees if one is needed.
    tentative: raw.trigger === "auto",
    dropsBrief: raw.source === "clear",
  }),
  subagent: {
    // A project's own folder may be called `chats`, so the file's name counts too.
    path: /\/chats\/[^/]+\/(?!session-)[^/]+$/,
    header: /"kind": ?"subagent"/,
  },
  // It answers each summary in the model's name, in a message with an id of its own.
  compactionMark: /"id":"[^"]+"[^{}]{0,200}\{"text":"Got it\. Thanks for the additional context!"/g,
  replies: {
    ...COMMON_REPLIES,
    briefAtPrompt: (additionalContext) => ({
      hookSpecificOutput: { hookEventName: "BeforeAgent", additionalContext },
    }),
  },
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};
