import { History } from "../history.js";
import { UsageByMessage } from "../recent.js";
import { NEW_THREAD } from "../thread.js";
import type { Json, Session, SessionReader, Step, TranscriptFormat } from "../types.js";
import { countIn, idIn, objectIn, objectsIn, textIn, timeIn, todosIn } from "../values.js";

const NOT_TYPED =
  /^\s*(?:<(?:session_context|hook_context)>|\/[\w:-]+\s*$|This is the Gemini CLI\.)/;
const AFTER_REQUEST = "--- Content from referenced files ---";

function partsOf(content: unknown): string[] {
  return [content].flat().flatMap((part) => {
    const { text, thought } = objectIn(part);
    return typeof part === "string" ? part : typeof text === "string" && !thought ? text : [];
  });
}

function messageSteps(message: Json): Step[] {
  if (message.type !== "user" && message.type !== "gemini") return [];
  const parts = partsOf(message.content);
  const text = parts.join("");
  const isSummary = message.type === "user" || text.trimEnd().endsWith("</state_snapshot>");
  if (isSummary && /^[ \t]*<state_snapshot>/m.test(text)) {
    return [{ kind: "compaction", summary: text }];
  }
  if (message.type === "user") {
    const typed = parts.filter((part) => !NOT_TYPED.test(part)).join("");
    const request = textIn(typed.split(AFTER_REQUEST, 1)[0]);
    return request ? [{ kind: "request", text: request }] : [];
  }
  const lists = objectsIn(message.toolCalls).flatMap(({ name, args, status }): Step[] => {
    const { todos } = objectIn(args);
    const took = name === "write_todos" && status !== "error" && status !== "cancelled";
    return took && Array.isArray(todos)
      ? [{ kind: "todos", todos: todosIn(todos, "description") }]
      : [];
  });
  const time = timeIn(message.timestamp);
  return textIn(text) ? [{ kind: "reply", text, time }, ...lists] : lists;
}

/** A line is a message, or a header or update that may hold a whole list of them. */
const messagesIn = (record: Json): Json[] =>
  "type" in record ? [record] : objectsIn(objectIn(record.$set ?? record).messages);

class GeminiReader implements SessionReader {
  private readonly history = new History();
  private readonly usage = new UsageByMessage();
  private readonly session: Session = { thread: NEW_THREAD, subagent: false };

  take(record: Json): void {
    const { session, history } = this;
    const header = "type" in record ? {} : objectIn(record.$set ?? record);
    session.sessionId = textIn(header.sessionId) ?? session.sessionId;
    session.subagent ||= header.kind === "subagent";
    if ("$rewindTo" in record) history.rewindTo(idIn(record.$rewindTo) ?? "");
    if (record.$set && Array.isArray(header.messages)) {
      // Compression drops the first request from the list, but the session is still about it.
      const { label, todos } = history.thread();
      const taken = messagesIn(record).flatMap(messageSteps);
      const isCompression = taken.some(({ kind }) => kind === "compaction");
      history.restart(isCompression ? { ...NEW_THREAD, label, todos } : NEW_THREAD);
    }
    for (const message of messagesIn(record)) {
      history.put(messageSteps(message), idIn(message.id));
      session.model = textIn(message.model) ?? session.model;
      if (message.tokens) this.count(idIn(message.id), objectIn(message.tokens));
    }
  }

  finish(): Session {
    return { ...this.session, thread: this.history.thread(), tokens: this.usage.tokens() };
  }

  /** Cached tokens are counted inside the input. Thoughts and tool prompts are on top. */
  private count(id: string | undefined, { input, output, cached, thoughts, tool }: Json): void {
    this.usage.add(id, {
      input: Math.max(0, countIn(input) - countIn(cached)) + countIn(tool),
      output: countIn(output) + countIn(thoughts),
      cacheRead: countIn(cached),
      cacheWrite: 0,
    });
  }
}

export const gemini: TranscriptFormat = {
  agent: "gemini",
  recognises: (record) =>
    "projectHash" in record ||
    "$set" in record ||
    "$rewindTo" in record ||
    ("sessionId" in record && ("startTime" in record || "messages" in record)) ||
    ("id" in record && "content" in record && (record.type === "gemini" || record.type === "user")),
  steps: (record) => messagesIn(record).flatMap(messageSteps),
  reader: () => new GeminiReader(),
};
