import { callSteps, isSaveCheck, resultOf } from "../dialogue/tools.js";
import type { Json, Result, Step } from "../dialogue/types.js";
import { idIn, objectIn, objectsIn, textIn, todosIn } from "../dialogue/values.js";

const REFUSAL = /^The user (?:rejected permission|has specified a rule|dismissed)/;
const ABORTED = /^User aborted the command$/m;
const FEEDBACK = /^The user rejected permission .{0,80} feedback: ([^]+)/;
// `opencode run` puts each argument that has a space in it between quotes.
const QUOTED = /^"((?:[^"\\]|\\"|\\(?!"))* (?:[^"\\]|\\"|\\(?!"))*)"$/;
const MAX_UNQUOTED_LENGTH = 2000;

const millisecondsIn = (value: unknown): number | undefined =>
  typeof value === "number" && value > 0 && value < Date.UTC(9999) ? Math.floor(value) : undefined;

const textsIn = (parts: Json[]): string[] =>
  parts.flatMap(({ type, text }) => (type === "text" ? (textIn(text) ?? []) : []));

/** What the user typed, without the files and reminders that OpenCode adds. */
export function requestIn({ info, parts }: Json): string | undefined {
  if (objectIn(info).role !== "user") return undefined;
  const typed = objectsIn(parts).filter(({ synthetic, ignored }) => !synthetic && !ignored);
  const text = textIn(textsIn(typed).join("\n\n"));
  const quoted = text && text.length <= MAX_UNQUOTED_LENGTH ? QUOTED.exec(text)?.[1] : undefined;
  return quoted?.replaceAll('\\"', '"') ?? text;
}

/** What a message means, with its parts. */
export function steps(message: Json): Step[] {
  if (Array.isArray(message.todos))
    return [{ kind: "todos", todos: todosIn(message.todos, "content") }];
  const info = objectIn(message.info);
  const parts = objectsIn(message.parts);
  const { created, completed } = objectIn(info.time);
  const time = millisecondsIn(completed) ?? millisecondsIn(created);
  const found = info.role === "assistant" ? replySteps(info, parts) : userSteps(message, parts);
  return found.map((step) => ({ ...step, time: step.time ?? time }));
}

function userSteps(message: Json, parts: Json[]): Step[] {
  if (textsIn(parts).some(isSaveCheck)) return [{ kind: "save-check" }];
  const text = requestIn(message);
  return text ? [{ kind: "request", text }] : [];
}

function replySteps(info: Json, parts: Json[]): Step[] {
  const error = objectIn(info.error);
  if (info.summary === true) {
    const summary = textIn(textsIn(parts).join("\n\n"));
    return info.finish && !info.error ? [{ kind: "compaction", summary }] : [];
  }
  const hasCalls = parts.some(({ type }) => type === "tool");
  const isLast = !hasCalls && !!info.finish && info.finish !== "tool-calls";
  const found = parts.flatMap((part, at): Step[] => {
    if (part.type === "tool") return toolSteps(part, at);
    const [text] = part.synthetic ? [] : textsIn([part]);
    return text ? [{ kind: "reply", text, message: idIn(info.id), midTurn: !isLast }] : [];
  });
  if (error.name === "MessageAbortedError") found.push({ kind: "end", ending: "interrupted" });
  else if (info.error) {
    const text = textIn(objectIn(error.data).message) ?? textIn(error.name);
    found.push({ kind: "end", ending: "failed", error: text });
  } else if (isLast) found.push({ kind: "end", ending: "finished" });
  return found;
}

function toolSteps({ tool, callID, state: given }: Json, at: number): Step[] {
  const state = objectIn(given);
  const input = objectIn(state.input);
  if (tool === "todowrite") {
    const took = state.status === "completed" && Array.isArray(input.todos);
    return took ? [{ kind: "todos", todos: todosIn(input.todos, "content") }] : [];
  }
  const id = idIn(callID) ?? `call:${at}`;
  const { start, end } = objectIn(state.time);
  const found = callSteps(id, tool, input).map((step) => ({
    ...step,
    time: millisecondsIn(start),
  }));
  if (state.status !== "completed" && state.status !== "error") return found;
  const result: Step = { kind: "result", id, ...judge(tool, state), time: millisecondsIn(end) };
  const feedback = textIn(FEEDBACK.exec(textIn(state.error) ?? "")?.[1]);
  const answer = tool === "question" ? answersIn(input, objectIn(state.metadata)) : undefined;
  const text = answer ?? feedback;
  if (!text) return [...found, result];
  const kind = answer ? "answer" : "message";
  return [...found, result, { kind: "addition", addition: { kind, text } }];
}

function answersIn({ questions }: Json, { answers }: Json): string | undefined {
  const lines = objectsIn(questions).flatMap(({ question }, at) => {
    const given = Array.isArray(answers)
      ? [answers[at]].flat().flatMap((each) => textIn(each) ?? [])
      : [];
    return given.length > 0 ? `${textIn(question) ?? ""} → ${given.join(", ")}` : [];
  });
  return textIn(lines.join("\n"));
}

/** A command that fails is still a call that completed. One that was killed has a null status. */
function judge(tool: unknown, state: Json): Result {
  const { exit, interrupted } = objectIn(state.metadata);
  const [error = "", output = ""] = [textIn(state.error), textIn(state.output)];
  if (interrupted === true || (exit === null && ABORTED.test(output.slice(-200))))
    return { outcome: "pending" };
  if (state.status === "error")
    return REFUSAL.test(error) ? { outcome: "refused" } : resultOf("failed", error);
  const start = tool === "task" ? output.indexOf("<task_result>") : -1;
  const text = start < 0 ? output : output.slice(start + 13, output.lastIndexOf("</task_result>"));
  return resultOf(
    exit === undefined || exit === 0 ? "ok" : "failed",
    start < 0 ? text : text.trim(),
  );
}
