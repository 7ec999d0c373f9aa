import { NEW_DIALOGUE } from "../dialogue/dialogue.js";
import type { Session, SessionReader, TranscriptFormat } from "../dialogue/format.js";
import { History } from "../dialogue/history.js";
import { UsageByMessage } from "../dialogue/recent.js";
import { callSteps, isSaveCheck, resultOf } from "../dialogue/tools.js";
import type { Json, Result, Step } from "../dialogue/types.js";
import { countIn, idIn, objectIn, objectsIn, textIn } from "../dialogue/values.js";
import { timed, timeIn, todosIn } from "../dialogue/values.js";

const NOT_TYPED =
  /^\s*(?:<(?:session_context|hook_context)>|\/[\w:-]+\s*$|This is the Gemini CLI\.)/;
// A hook's text is escaped, so it cannot hold the closing tag. Headless, the prompt follows it.
const HOOK_CONTEXT = /<hook_context>[^<]*<\/hook_context>\s*/g;
const CUT_OFF = /^(?:\[The previous response was interrupted|Request cancelled)/;
const AFTER_REQUEST = "--- Content from referenced files ---";

function partsOf(content: unknown): string[] {
  return [content].flat().flatMap((part) => {
    const { text, thought } = objectIn(part);
    return typeof part === "string" ? part : typeof text === "string" && !thought ? text : [];
  });
}

const messageSteps = (message: Json): Step[] => timed(message, untimedSteps(message));

function untimedSteps(message: Json): Step[] {
  const { type } = message;
  const parts = partsOf(message.content);
  const text = parts.join("");
  if (type === "error") return [{ kind: "end", ending: "failed", error: textIn(text) }];
  if (type !== "user" && CUT_OFF.test(text)) return [{ kind: "end", ending: "interrupted" }];
  if (type !== "user" && type !== "gemini") return [];
  const isSummary = type === "user" || text.trimEnd().endsWith("</state_snapshot>");
  if (isSummary && /^[ \t]*<state_snapshot>/m.test(text)) {
    return [{ kind: "compaction", summary: text }];
  }
  if (type === "gemini") {
    const calls = objectsIn(message.toolCalls);
    const said: Step[] = textIn(text) ? [{ kind: "reply", text, midTurn: calls.length > 0 }] : [];
    return [...said, ...calls.flatMap(toolSteps)];
  }
  // Text beside a tool's result is the tool's, such as the content of a file.
  if (objectsIn(message.content).some((part) => part.functionResponse)) return [];
  const typed = parts
    .map((part) => part.replace(HOOK_CONTEXT, ""))
    .filter((part) => !NOT_TYPED.test(part));
  const shown = textIn(partsOf(message.displayContent).join(""));
  const request = textIn(typed.join("").split(AFTER_REQUEST, 1)[0]);
  if (!request) return [];
  if (isSaveCheck(request)) return [{ kind: "save-check" }];
  // A slash command is stored as the prompt that it expands to.
  return [{ kind: "request", text: shown?.startsWith("/") ? `${shown}\n\n${request}` : request }];
}

function toolSteps(call: Json, at: number): Step[] {
  const { name, args, status } = call;
  const { todos } = objectIn(args);
  if (name === "write_todos" && Array.isArray(todos)) {
    const took = status !== "error" && status !== "cancelled";
    return took ? [{ kind: "todos", todos: todosIn(todos, "description") }] : [];
  }
  const id = idIn(call.id) ?? `call:${at}`;
  const { output, error } = objectIn(
    objectIn(objectsIn(call.result)[0]?.functionResponse).response,
  );
  const text = (textIn(output) ?? textIn(error) ?? "").replace(
    /^<untrusted_context>\n|\n<\/untrusted_context>$/g,
    "",
  );
  const found: Step[] = [
    ...callSteps(id, name, objectIn(args)),
    { kind: "result", id, ...judge(call, text), time: timeIn(call.timestamp) },
  ];
  const kind = name === "ask_user" ? "answer" : name === "exit_plan_mode" ? "plan" : undefined;
  return kind && status === "success" && text
    ? [...found, { kind: "addition", addition: { kind, text } }]
    : found;
}

/** A command that fails is still a call that succeeded. */
function judge({ name, status }: Json, text: string): Result {
  if (status === "cancelled") return { outcome: "refused" };
  if (status === "error") return resultOf("failed", text);
  if (status !== "success") return { outcome: "pending" };
  if (name !== "run_shell_command") return resultOf("ok", text);
  const failed = /^(?:Exit Code: [1-9]|Signal: \w)/m.test(text.slice(-200));
  const output = text.replace(/^Output: /, "").replace(/\nProcess Group PGID: .*$/, "");
  return resultOf(failed ? "failed" : "ok", output);
}

/** A line is a message, or a header or update that may hold a whole list of them. */
const messagesIn = (record: Json): Json[] =>
  "type" in record ? [record] : objectsIn(objectIn(record.$set ?? record).messages);

class GeminiReader implements SessionReader {
  private readonly history = new History();
  private readonly usage = new UsageByMessage();
  private readonly session: Session = { dialogue: NEW_DIALOGUE, subagent: false };

  take(record: Json): void {
    const { session, history } = this;
    const header = "type" in record ? {} : objectIn(record.$set ?? record);
    session.sessionId = textIn(header.sessionId) ?? session.sessionId;
    session.subagent ||= header.kind === "subagent";
    if ("$rewindTo" in record) history.rewindTo(idIn(record.$rewindTo) ?? "");
    if (record.$set && Array.isArray(header.messages)) {
      // Compression drops the first request from the list, but the session is still about it.
      const { firstRequests, todos, progress } = history.dialogue();
      const taken = messagesIn(record).flatMap(messageSteps);
      const isCompression = taken.some(({ kind }) => kind === "compaction");
      history.restart(
        isCompression ? { ...NEW_DIALOGUE, firstRequests, todos, progress } : NEW_DIALOGUE,
      );
    }
    for (const message of messagesIn(record)) {
      history.put(messageSteps(message), idIn(message.id));
      session.model = textIn(message.model) ?? session.model;
      if (message.tokens) this.count(idIn(message.id), objectIn(message.tokens));
    }
  }

  finish(): Session {
    return { ...this.session, dialogue: this.history.dialogue(), tokens: this.usage.tokens() };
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

export const format: TranscriptFormat = {
  recognises: (record) =>
    "projectHash" in record ||
    "$set" in record ||
    "$rewindTo" in record ||
    ("sessionId" in record && ("startTime" in record || "messages" in record)) ||
    ("id" in record && "content" in record && (record.type === "gemini" || record.type === "user")),
  steps: (record) => messagesIn(record).flatMap(messageSteps),
  reader: () => new GeminiReader(),
  // A message holds its calls and their results.
  marks: {
    user: /^\{(?:"\w+": ?"[^"]*", ?)*"type": ?"user"(?![^]*"functionResponse")|^\{"\$rewindTo"/,
    agent: /^\{(?:"\w+": ?"[^"]*", ?)*"type": ?"gemini"/,
    result: /"functionResponse"/,
  },
};
