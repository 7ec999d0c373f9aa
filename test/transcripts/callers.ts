import { Agent, type AgentEvent } from "../agents/support.js";

/** A session of any agent, with Copilot CLI's own payloads and those of our plug-ins. */
export class Caller extends Agent {
  override payload(event: AgentEvent, more: Record<string, unknown> = {}) {
    const { name, id, repo } = this;
    const { text, transcript_path, ...rest } = more;
    if (name === "copilot") {
      const transcriptPath = transcript_path;
      return { sessionId: id, timestamp: Date.now(), cwd: repo.dir, transcriptPath, ...rest };
    }
    if (name !== "pi" && name !== "opencode") return super.payload(event, more);
    const own = name === "pi" ? { transcript_path, last_assistant_message: text } : {};
    return { agent: name, session_id: id, cwd: repo.dir, ...own, ...rest };
  }
}
