import { readTranscript, type TranscriptOptions } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";

export const jsonl = (records: unknown[]) =>
  records.map((each) => `${JSON.stringify(each)}\n`).join("");

export function read(content: unknown[] | string | Buffer, options?: TranscriptOptions) {
  const bytes = Array.isArray(content) ? jsonl(content) : content;
  return readTranscript(scratchFolder().write("session.jsonl", bytes), options);
}

export const text = (words: string) => ({ type: "text", text: words });

export const claude = {
  user: (uuid: string, parentUuid: string | null, content: unknown, more = {}) => ({
    ...{ type: "user", uuid, parentUuid, sessionId: "s1", message: { role: "user", content } },
    ...more,
  }),
  reply: (uuid: string, parentUuid: string | null, content: unknown, message = {}, more = {}) => ({
    ...{ type: "assistant", uuid, parentUuid, sessionId: "s1", ...more },
    message: {
      ...{ id: `m-${uuid}`, model: "claude-x", ...message },
      content: typeof content === "string" ? [text(content)] : [content].flat(),
    },
  }),
  tool: (name: string, input: unknown, id = "t1") => ({ type: "tool_use", id, name, input }),
  result: (id = "t1", content = "ok") => [{ type: "tool_result", tool_use_id: id, content }],
};

export const codex = {
  meta: (more = {}) => ({
    timestamp: "2026-01-01T00:00:00Z",
    type: "session_meta",
    payload: { id: "s1", cwd: "/repo", source: "cli", ...more },
  }),
  item: (payload: object) => ({ type: "response_item", payload }),
  event: (payload: object) => ({ type: "event_msg", payload }),
  say: (role: string, words: string, phase?: string) =>
    codex.item({
      ...{ type: "message", role, phase },
      content: [{ type: role === "assistant" ? "output_text" : "input_text", text: words }],
    }),
  count: (input: number, cached: number, output: number, second = 30, last?: object) => ({
    timestamp: new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString(),
    ...codex.event({
      type: "token_count",
      info: {
        total_token_usage: {
          input_tokens: input,
          cached_input_tokens: cached,
          output_tokens: output,
        },
        last_token_usage: last,
      },
    }),
  }),
};

export const gemini = {
  header: (more = {}) => ({ sessionId: "s1", projectHash: "ab12", kind: "main", ...more }),
  user: (id: string, words: string) => ({ id, type: "user", content: [{ text: words }] }),
  reply: (id: string, content: unknown, more = {}) => ({ id, type: "gemini", content, ...more }),
};

export const cursor = (role: string, ...content: unknown[]) => ({
  role,
  message: { content: content.map((block) => (typeof block === "string" ? text(block) : block)) },
});

type Node = [id: string, parent: string | null, role: string, words: string, more?: object];

export const chatGpt = (title: string, nodes: Node[], more = {}) => ({
  ...{ title, current_node: nodes.at(-1)?.[0], ...more },
  mapping: Object.fromEntries(
    nodes.map(([id, parent, role, words, extra], at) => {
      const content = { content_type: "text", parts: [words] };
      const message = { author: { role }, create_time: 1767225600 + at, content, ...extra };
      return [id, { id, parent, message }];
    }),
  ),
});

export const claudeAi = (name: string, ...said: string[]) => ({
  name,
  chat_messages: said.map((words, at) => ({
    sender: at % 2 ? "assistant" : "human",
    created_at: "2026-01-01T00:00:01Z",
    text: words,
    content: [text(words)],
  })),
});
