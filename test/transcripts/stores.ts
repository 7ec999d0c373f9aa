import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Scratch } from "../support/scratch.js";
import { text } from "./records.js";
import { insert, literal, sqlite3 } from "./sqlite3.js";

// Records as Copilot CLI 1.0.102, Pi 0.73.1 and OpenCode 1.19.5 write them.

export const copilot = {
  start: (sessionId = "s1", cwd = "/work") => ({
    type: "session.start",
    data: { sessionId, copilotVersion: "1.0.102", context: { cwd, branch: "main" } },
  }),
  user: (content: string, more = {}) => ({ type: "user.message", data: { content, ...more } }),
  reply: (content: string, ...toolRequests: object[]) => ({
    type: "assistant.message",
    data: { model: "gpt-x", content, toolRequests },
  }),
  tool: (toolCallId: string, name: string, given: unknown) => ({
    toolCallId,
    name,
    arguments: given,
  }),
  result: (toolCallId: string, content: string, more = {}) => ({
    type: "tool.execution_complete",
    data: { toolCallId, success: true, result: { content }, ...more },
  }),
};

export const pi = {
  header: (id = "s1", cwd = "/work") => ({
    type: "session",
    ...{ version: 3, id, timestamp: "2026-01-01T00:00:00Z", cwd },
  }),
  user: (words: string, more = {}) => ({
    type: "message",
    message: { role: "user", content: [text(words)], ...more },
  }),
  reply: (content: unknown, stopReason = "stop", more = {}) => ({
    type: "message",
    message: {
      ...{ role: "assistant", content: [typeof content === "string" ? text(content) : content] },
      ...{ model: "m", stopReason, ...more },
    },
  }),
  tool: (id: string, name: string, given: object) =>
    pi.reply({ type: "toolCall", id, name, arguments: given }, "toolUse"),
  result: (toolCallId: string, output: string, more = {}) => ({
    type: "message",
    message: { role: "toolResult", toolCallId, content: [text(output)], isError: false, ...more },
  }),
  /** Each is the child of the one before, unless it names its parent. */
  chain: (records: object[]) =>
    records.map((record, at) => ({
      ...{ type: "", id: `r${at}`, parentId: at === 0 ? null : `r${at - 1}` },
      ...record,
    })),
};

interface Message {
  info: Record<string, unknown>;
  parts: object[];
}

export const opencode = {
  user: (words: string, part = {}, info = {}): Message => ({
    info: { role: "user", ...info },
    parts: [{ ...text(words), ...part }],
  }),
  reply: (part: string | object, finish = "stop", info = {}): Message => ({
    info: { role: "assistant", modelID: "m", finish, ...info },
    parts: [{ type: "step-start" }, typeof part === "string" ? text(part) : part],
  }),
  tool: (tool: string, input: object, state: object = { output: "ok" }) =>
    opencode.reply(
      { type: "tool", tool, state: { status: "completed", input, ...state } },
      "tool-calls",
    ),
};

const OPENCODE_SCHEMA = `PRAGMA journal_mode = WAL;
CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text NOT NULL,
  tokens_input integer DEFAULT 0 NOT NULL, revert text, time_updated integer NOT NULL);
CREATE TABLE message (id text PRIMARY KEY, session_id text NOT NULL, time_created integer NOT NULL,
  time_updated integer NOT NULL, data text NOT NULL);
CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE TABLE part (id text PRIMARY KEY, message_id text NOT NULL, time_updated integer NOT NULL,
  data text NOT NULL);
CREATE INDEX part_message_id_id_idx ON part (message_id, id);
CREATE TABLE todo (session_id text NOT NULL, content text, status text, position integer);
`;

/** Adds or replaces a session in the user's database, and returns its transcript's path. */
export function writeOpenCode(
  repo: Scratch,
  id: string,
  messages: Message[],
  { time = Date.now(), session = {}, file = ".local/share/opencode/opencode.db" } = {},
) {
  const path = join(repo.home, file);
  mkdirSync(dirname(path), { recursive: true });
  const rows = messages.flatMap(({ info, parts }, at) => {
    const message_id = `msg_${id}_${String(at).padStart(6, "0")}`;
    const data = { role: info.role, time: { created: time }, ...info };
    return [
      insert("message", {
        id: message_id,
        session_id: id,
        time_created: time,
        time_updated: time,
        data,
      }),
      ...parts.map((part, index) =>
        insert("part", {
          id: `${message_id}_${index}`,
          message_id,
          time_updated: time,
          data: part,
        }),
      ),
    ];
  });
  const header = insert("session", { id, directory: repo.dir, time_updated: time, ...session });
  const script = [header, ...rows].map((row) => row.replace("INSERT", "REPLACE")).join("");
  const clear = `DELETE FROM message WHERE session_id = ${literal(id)};`;
  sqlite3(path, `${existsSync(path) ? "" : OPENCODE_SCHEMA} BEGIN; ${clear} ${script} COMMIT;`);
  return `${path}#${id}`;
}
