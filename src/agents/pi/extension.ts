import { pluginRuntime } from "../plugin.js";
import type { Target } from "../set-up.js";

export const extensionText = (target: Target): string => `${pluginRuntime("pi", target)}
const note = (content) => ({ customType: "git-checkpoint", content, display: false });

export default function (pi) {
  let session;

  pi.on("session_start", (_event, { cwd, hasUI, sessionManager }) => {
    const facts = {
      session_id: sessionManager.getSessionId(),
      transcript_path: sessionManager.getSessionFile(),
      cwd,
      // The last message of an unattended run is its result, so it is not asked for another.
      permission_mode: hasUI ? undefined : "bypassPermissions",
    };
    const hasHistory = sessionManager.getEntries().some(({ type }) => type === "message");
    session = new Session(facts, hasHistory ? "resume" : "startup");
    // Commands inherit it, which ties their saves to this session.
    process.env.PI_SESSION_ID = facts.session_id;
  });

  pi.on("before_agent_start", async ({ prompt }) => void (await session?.prompt(prompt)));

  // What is added here is not stored, so a resumed session never holds an old brief.
  pi.on("context", async ({ messages }) => {
    const brief = await session?.brief;
    if (!brief) return undefined;
    return { messages: [{ role: "custom", ...note(brief), timestamp: 0 }, ...messages] };
  });

  pi.on("agent_end", ({ messages }) => {
    const last = messages.findLast(({ role }) => role === "assistant");
    const isAnswer = last?.stopReason === "stop";
    const texts = isAnswer ? last.content.filter(({ type }) => type === "text") : [];
    const turn = session?.turn({
      status: isAnswer ? "completed" : "aborted",
      model: last?.model,
      last_assistant_message: texts.map(({ text }) => text).join("\\n\\n"),
    });
    // Pi's screen waits for a handler, so only its shutdown waits for this.
    const options = { triggerTurn: true, deliverAs: "followUp" };
    turn?.then((text) => text && pi.sendMessage(note(text), options)).catch(() => {});
  });

  pi.on("session_before_compact", async () => void (await session?.send("compact")));
  pi.on("session_compact", () => session?.start("compact"));
  pi.on("session_shutdown", async () => void (await session?.end()));
}
`;
