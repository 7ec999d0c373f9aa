import { callSteps, isSaveCheck, resultOf } from "../dialogue/tools.js";
import type { Json, Result, Step, Todo } from "../dialogue/types.js";
import { idIn, objectIn, objectsIn, textIn, timed } from "../dialogue/values.js";

const REFUSAL =
  /^(?:The user rejected|Permission denied and could not|Permission to run this tool was denied)/;
const FEEDBACK = /^The user rejected[^\n]{0,80}feedback: ([^]+)/i;
const SHELL_END = /\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>/g;
const STILL_RUNNING = /<command with (?:shellId|sessionId): (\S+) is still running/;
const ANSWER = /^User (?:selected|responded): ([^]+)/;
const TODO_QUERY = /\btodo(?:s|_deps)\b/i;

/** A subagent's events are in the same file. */
export const isOfSubagent = (record: Json): boolean =>
  "agentId" in record || "parentToolCallId" in objectIn(record.data);

export const steps = (record: Json): Step[] =>
  isOfSubagent(record) ? [] : timed(record, untimedSteps(record.type, objectIn(record.data)));

function untimedSteps(type: unknown, data: Json): Step[] {
  switch (type) {
    case "user.message":
      return userSteps(data);
    case "assistant.message":
      return replySteps(data);
    case "tool.execution_complete":
      return resultSteps(data);
    case "session.task_complete": {
      const text = textIn(data.summary);
      if (data.success === false) return [];
      const said: Step[] = text ? [{ kind: "reply", text }] : [];
      return [...said, { kind: "end", ending: "finished" }];
    }
    case "session.compaction_complete":
      return data.success ? [{ kind: "compaction", summary: textIn(data.summaryContent) }] : [];
    case "abort":
      return [{ kind: "end", ending: "interrupted" }];
    case "session.error":
      return [{ kind: "end", ending: "failed", error: textIn(data.message) }];
    default:
      return [];
  }
}

function userSteps({ content, source, delivery, isAutopilotContinuation }: Json): Step[] {
  const text = textIn(content);
  if (text && isSaveCheck(text)) return [{ kind: "save-check" }];
  const isTyped = (source ?? "user") === "user" && !isAutopilotContinuation;
  if (!text || !isTyped) return [];
  return delivery === "steering"
    ? [{ kind: "addition", addition: { kind: "message", text } }]
    : [{ kind: "request", text }];
}

function replySteps({ content, toolRequests, phase, chunkIndex, chunkCount }: Json): Step[] {
  const [text, calls] = [textIn(content), objectsIn(toolRequests)];
  const aside = phase === "commentary";
  const midTurn = aside || calls.length > 0 || Number(chunkIndex) + 1 < Number(chunkCount);
  const said: Step[] = text ? [{ kind: "reply", text, aside, midTurn }] : [];
  if (text && !midTurn) said.push({ kind: "end", ending: "finished" });
  return [...said, ...calls.flatMap(toolSteps)];
}

function toolSteps({ toolCallId, name, arguments: given }: Json): Step[] {
  const id = idIn(toolCallId);
  const input = typeof given === "string" ? { input: given } : objectIn(given);
  if (name === "update_todo") return [{ kind: "todos", todos: checklist(input.todos), call: id }];
  if (name === "ask_user")
    return callSteps(id, name, { question: input.message ?? input.question });
  if (name === "sql" && TODO_QUERY.test(textIn(input.query) ?? "")) return [];
  const shell =
    name === "read_bash" || name === "read_powershell" ? idIn(input.shellId) : undefined;
  return id && shell ? [{ kind: "wait", id, on: `shell:${shell}` }] : callSteps(id, name, input);
}

/** Older releases kept their to-dos as Markdown. */
function checklist(markdown: unknown): Todo[] {
  return Array.from(
    (textIn(markdown) ?? "").matchAll(/^[ \t]*[-*] \[(.)\] (.+)/gm),
    ([, mark, text = ""]) => ({ text, status: mark === " " ? "pending" : "done" }),
  );
}

function resultSteps(data: Json): Step[] {
  const id = idIn(data.toolCallId) ?? "";
  const text = textIn(objectIn(data.result).content) ?? "";
  const error = textIn(objectIn(data.error).message) ?? "";
  const found: Step[] = [{ kind: "result", id, ...judge(data, text, error) }];
  const [answer, feedback] = [ANSWER.exec(text)?.[1], FEEDBACK.exec(error)?.[1]];
  if (answer) {
    const answers = { id, tool: "ask_user" };
    found.push({ kind: "addition", addition: { kind: "answer", text: answer }, answers });
  }
  if (feedback) found.push({ kind: "addition", addition: { kind: "message", text: feedback } });
  return found;
}

/** A command that fails is still a call that succeeded. What a hook adds comes after its status. */
function judge(data: Json, text: string, error: string): Result {
  if (data.success === false) {
    const { code } = objectIn(data.error);
    const isRefused = code === "rejected" || code === "denied" || REFUSAL.test(error);
    return isRefused ? { outcome: "refused" } : resultOf("failed", error || text);
  }
  const running = STILL_RUNNING.exec(text.slice(-500));
  if (running) return { process: `shell:${running[1]}` };
  const end = [...text.matchAll(SHELL_END)].at(-1);
  const status = objectIn(data.shellExecution).exitCode ?? Number(end?.[1] ?? 0);
  return resultOf(status === 0 ? "ok" : "failed", text.slice(0, end?.index));
}
