import { pluginRuntime } from "../plugin.js";
import type { Target } from "../set-up.js";

export const pluginText = (target: Target): string => `${pluginRuntime("opencode", target)}
export const GitCheckpoint = async ({ client, directory }) => {
  const sessions = new Map();
  const created = new Set();
  const parents = new Map();
  // The last message of an unattended run is its result, so it is not asked for another.
  const permission_mode = process.argv[2] === "run" ? "bypassPermissions" : undefined;

  /** Undefined for a subagent's. */
  async function open(id) {
    if (!created.has(id) && !sessions.has(id) && !parents.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => undefined);
      if (found?.data?.parentID) parents.set(id, found.data.parentID);
    }
    if (!parents.has(id) && !sessions.has(id)) {
      const facts = { session_id: id, cwd: directory, permission_mode };
      sessions.set(id, new Session(facts, created.has(id) ? "startup" : "resume"));
    }
    return sessions.get(id);
  }

  async function onIdle(session, id) {
    const { agent, model, status } = session;
    session.status = "idle";
    const text = await session.turn({ status, model: model?.modelID });
    if (!text) return;
    const body = { agent, model, parts: [{ type: "text", text, synthetic: true }] };
    await client.session.promptAsync({ path: { id }, body }).catch(() => {});
  }

  return {
    async event({ event: { type, properties } }) {
      const id = properties?.sessionID ?? properties?.info?.id;
      const session = sessions.get(id);
      if (type === "session.created") {
        created.add(id);
        if (properties.info.parentID) parents.set(id, properties.info.parentID);
      }
      if (!session) return;
      if (type === "session.compacted") session.start("compact");
      if (type === "session.error") session.status = "error";
      if (type === "session.idle" && session.status !== "idle") await onIdle(session, id);
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await open(sessionID);
      if (!session) return;
      Object.assign(session, { agent: message.agent, model: message.model, status: "completed" });
      const typed = parts.find(({ type, synthetic }) => type === "text" && !synthetic);
      if (!session.sentBack) await session.prompt(typed?.text);
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      // The small model that names the session has no use for it.
      if (system[0]?.startsWith("You are a title generator")) return;
      const brief = await sessions.get(sessionID)?.brief;
      // Some models refuse a second system message.
      if (brief) system.push([...system.splice(-1), brief].join("\\n\\n"));
    },
    async "experimental.session.compacting"({ sessionID }) {
      await (await open(sessionID))?.send("compact");
    },
    async "shell.env"({ sessionID }, { env }) {
      let id = sessionID;
      while (parents.has(id)) id = parents.get(id);
      if (id) env.OPENCODE_SESSION_ID = id;
    },
    async dispose() {
      await Promise.all([...sessions.values()].map((session) => session.end()));
    },
  };
};
`;
