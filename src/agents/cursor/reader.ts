import { basename, dirname } from "node:path";
import { advance, NEW_DIALOGUE } from "../dialogue/dialogue.js";
import type { LineParser, Session, SessionReader, TranscriptFormat } from "../dialogue/format.js";
import { callSteps, isSaveCheck } from "../dialogue/tools.js";
import type { Json, Step } from "../dialogue/types.js";
import { objectIn, objectsIn, textBlocks, textIn, todosIn } from "../dialogue/values.js";

const HIDDEN = "[REDACTED]";
const [QUERY, QUERY_END] = ["<user_query>", "</user_query>"];

function steps({ role, message, type, status, error }: Json): Step[] {
  if (type === "turn_ended") {
    const ending =
      status === "error" ? "failed" : status === "aborted" ? "interrupted" : "finished";
    return [{ kind: "end", ending, error: textIn(error) }];
  }
  const { content } = objectIn(message);
  const blocks = textBlocks(content);
  if (role === "user") {
    const text = queryIn(blocks.join("\n\n"));
    if (isSaveCheck(text)) return [{ kind: "save-check" }];
    return text ? [{ kind: "request", text }] : [];
  }
  if (role !== "assistant") return [];
  const text = blocks.map(withoutHidden).filter(Boolean).join("\n\n");
  const calls = objectsIn(content).flatMap(({ type, name, input }): Step[] => {
    const { todos, merge } = objectIn(input);
    if ((name === "TodoWrite" || name === "todo_write") && Array.isArray(todos)) {
      return [{ kind: "todos", todos: todosIn(todos, "content"), merge: merge === true }];
    }
    // Cursor records no results, so a call has no id to wait under.
    const given = typeof input === "string" ? { input } : objectIn(input);
    return type === "tool_use" || type === "tool_call" ? callSteps(undefined, name, given) : [];
  });
  return text ? [{ kind: "reply", text, midTurn: calls.length > 0 }, ...calls] : calls;
}

function queryIn(text: string): string {
  const start = text.indexOf(QUERY);
  if (start < 0) return text.replace(/^\s*<timestamp>[^<]*<\/timestamp>/, "").trim();
  const end = text.lastIndexOf(QUERY_END);
  return text.slice(start + QUERY.length, end > start ? end : undefined).trim();
}

/** Cursor leaves a marker where the model's reasoning was. */
function withoutHidden(text: string): string {
  let visible = text;
  while (visible.trimEnd().endsWith(HIDDEN)) {
    visible = visible.trimEnd().slice(0, -HIDDEN.length).trimEnd();
  }
  return visible;
}

function reader(): SessionReader {
  const session: Session = { dialogue: NEW_DIALOGUE, subagent: false };
  return {
    take(record) {
      session.dialogue = steps(record).reduce(advance, session.dialogue);
      session.model = textIn(record.model) ?? session.model;
    },
    finish: () => session,
  };
}

export const format: TranscriptFormat = {
  recognises: (record) =>
    record.type === "turn_ended" ||
    (typeof record.role === "string" && "content" in objectIn(record.message)),
  steps,
  reader,
  plainText: { opening: /^user:[ \t\r]*\n/, parser: () => new CursorText() },
  // The records do not say whose they are, but the file's name does.
  fromPath: (path) => ({
    ...(path.includes("agent-transcripts") && { sessionId: basename(path).replace(/\.\w+$/, "") }),
    subagent: basename(dirname(path)) === "subagents",
  }),
  marks: {
    user: /^\{"role": ?"user"|"turn_ended"/,
    agent: /^\{"role": ?"assistant"/,
    result: /"tool.result"/,
  },
};

/** Turns the older plain-text transcript into the records of the newer, a line at a time. */
class CursorText implements LineParser {
  private role: string | undefined;
  private lines: string[] = [];
  private hidden = false;

  /** The message that this line ends, if it does. */
  take(line: string): Json | undefined {
    const speaker = /^(user|assistant):\s*$/.exec(line)?.[1];
    const isMarker = /^\[(?:Thinking|Tool call|Tool result)\]/.test(line);
    if (speaker || isMarker) {
      const ended = this.finish();
      [this.role, this.hidden] = [speaker ?? this.role, isMarker];
      return ended;
    }
    // What belongs to a marker is indented under it.
    this.hidden &&= /^(?:\s|$)/.test(line);
    if (!this.hidden) this.lines.push(line);
    return undefined;
  }

  finish(): Json | undefined {
    const content = this.lines.splice(0).join("\n").trim();
    return content ? { role: this.role, message: { content } } : undefined;
  }
}
