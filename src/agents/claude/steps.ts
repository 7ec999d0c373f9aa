import { callSteps, finishedCall, isSaveCheck, resultOf } from "../dialogue/tools.js";
import type { Json, Result, Step } from "../dialogue/types.js";
import { idIn, objectIn, objectsIn, textBlocks, textIn, todosIn } from "../dialogue/values.js";

const NOT_TYPED =
  /^\s*(?:<(?:command-|local-command-|bash-|task-notification|ide_|system-reminder|user-prompt-submit-hook|teammate-message)|\[Request interrupted by user|Stop hook feedback:)/;

/** These never reach the model, and not all of them print anything to show it. */
const LOCAL_COMMANDS =
  /^\/(?:clear|compact|exit|quit|model|resume|login|logout|config|context|cost|usage|status|help)$/;

const REFUSAL =
  /^(?:The user doesn't want to|Permission (?:to use|for this) .{0,400}denied|User rejected)/s;
const UNKNOWN_END = /^\[(?:Tool call|Request) interrupted/;
const REASON = /the user said:\s*([^]*?)(?:\n\nNote: |$)/i;

/** What a record of Claude Code's means. With `marksEnds`, only a later record ends a turn. */
export function steps(record: Json, marksEnds: boolean): Step[] {
  const { type, subtype } = record;
  const message = objectIn(record.message);
  if (subtype === "compact_boundary") return [{ kind: "compaction" }];
  if (subtype === "stop_hook_summary" || subtype === "turn_duration") {
    return [{ kind: "end", ending: "finished" }];
  }
  if (subtype === "local_command") return [{ kind: "local-command" }];
  if (type === "attachment") {
    const attachment = objectIn(record.attachment);
    return attachment.type === "queued_command" ? queuedSteps(attachment.prompt) : [];
  }
  if (type === "user") return userSteps(record, message);
  if (type !== "assistant") return [];
  const text = textBlocks(message.content).join("\n\n");
  if (record.isApiErrorMessage === true) return [{ kind: "end", ending: "failed", error: text }];
  if (isSynthetic(record)) return [];
  const isLast = message.stop_reason === "end_turn";
  const midTurn = !isLast && (marksEnds || !!message.stop_reason);
  const said: Step[] = [{ kind: "reply", text, message: idIn(message.id), midTurn }];
  if (isLast) said.push({ kind: "end", ending: "finished" });
  return [...(text ? said : []), ...objectsIn(message.content).flatMap(toolSteps)];
}

/** Written by the client in the model's place, as for an API error. */
export function isSynthetic(record: Json): boolean {
  return record.isApiErrorMessage === true || objectIn(record.message).model === "<synthetic>";
}

/** The queue holds what the user typed meanwhile, and reports from the background. */
export function queuedSteps(content: unknown, time?: number): Step[] {
  const text = textBlocks(content).join("\n\n");
  if (NOT_TYPED.test(text) || text === "" || LOCAL_COMMANDS.test(text)) return reportSteps(text);
  return [{ kind: "addition", addition: { kind: "message", text }, time }];
}

function userSteps(record: Json, { content }: Json): Step[] {
  const blocks = textBlocks(content);
  if (record.isCompactSummary) {
    return [{ kind: "compaction", summary: textIn(blocks.join("\n\n")) }];
  }
  const results = objectsIn(content).filter(({ type }) => type === "tool_result");
  if (results.length > 0) return results.flatMap((block) => resultSteps(record, block));
  if (blocks.some(isSaveCheck)) return [{ kind: "save-check" }];
  if (record.isMeta) return [];
  const text = blocks.filter((block) => !NOT_TYPED.test(block)).join("\n\n");
  if (!text && objectsIn(content).some(({ type }) => type === "image"))
    return queuedSteps("[Image]");
  return [...blocks.flatMap(noticeSteps), ...(text ? [{ kind: "request" as const, text }] : [])];
}

function tagged(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = text.lastIndexOf(`</${name}>`);
  return start >= 0 && end > start
    ? textIn(text.slice(start + name.length + 2, end).trim())
    : undefined;
}

/** What the client wrote in the user's place. */
function noticeSteps(block: string): Step[] {
  const text = block.trimStart();
  if (text.startsWith("[Request interrupted by user"))
    return [{ kind: "end", ending: "interrupted" }];
  if (text.startsWith("<local-command-std")) return [{ kind: "local-command" }];
  const name = text.startsWith("<command-") ? tagged(text, "command-name") : undefined;
  if (name === undefined || LOCAL_COMMANDS.test(name)) return reportSteps(text);
  return [{ kind: "command", text: [name, tagged(text, "command-args") ?? []].flat().join(" ") }];
}

/** The conclusion of a subagent that ran in the background. */
function reportSteps(text: string): Step[] {
  const conclusion = text.startsWith("<task-notification") && tagged(text, "result");
  if (!conclusion) return [];
  const id = `report:${tagged(text, "task-id")}`;
  return finishedCall(id, "Agent", { description: tagged(text, "summary") }, conclusion);
}

function resultSteps(record: Json, block: Json): Step[] {
  const id = idIn(block.tool_use_id) ?? "";
  const details = objectIn(record.toolUseResult);
  const text = textBlocks(block.content).join("\n");
  const found: Step[] = [{ kind: "result", id, ...judge(record, block, text) }];
  // Only the client writes these details, so no tool's output can pass for the user's words.
  const answers = Object.entries(Array.isArray(details.questions) ? objectIn(details.answers) : {});
  if (answers.length > 0) {
    const lines = answers.map(
      ([question, answer]) => `${question} → ${[answer].flat().join(", ")}`,
    );
    found.push({ kind: "addition", addition: { kind: "answer", text: lines.join("\n") } });
  }
  const plan = text.startsWith("User has approved") && textIn(details.plan);
  if (plan) found.push({ kind: "addition", addition: { kind: "plan", text: plan } });
  // A command's own failure starts with its exit code, so it cannot match.
  const reason = block.is_error === true && REFUSAL.test(text) && textIn(REASON.exec(text)?.[1]);
  if (reason) found.push({ kind: "addition", addition: { kind: "message", text: reason } });
  // A new task has no id until its result.
  const task = objectIn(details.task);
  const [taskId, subject] = [idIn(task.id), textIn(task.subject)];
  return taskId && subject ? [...found, { kind: "task", id: taskId, text: subject }] : found;
}

function judge(record: Json, block: Json, text: string): Result {
  const details = objectIn(record.toolUseResult);
  if (details.backgroundTaskId || details.isAsync) return {};
  if (block.is_error !== true) return resultOf("ok", text);
  if (UNKNOWN_END.test(text)) return { outcome: "pending" };
  if (REFUSAL.test(text) || record.toolDenialKind === "user-rejected")
    return { outcome: "refused" };
  return resultOf("failed", text.replace(/<\/?tool_use_error>/g, ""));
}

function toolSteps({ type, id, name, input }: Json): Step[] {
  if (type !== "tool_use") return [];
  const { todos, taskId, subject, status } = objectIn(input);
  const call = idIn(id);
  if (name === "TodoWrite" && Array.isArray(todos)) {
    return [{ kind: "todos", todos: todosIn(todos, "content"), call }];
  }
  const task = name === "TaskUpdate" ? idIn(taskId) : undefined;
  if (task)
    return [{ kind: "task", id: task, text: textIn(subject), status: textIn(status), call }];
  return callSteps(call, name, objectIn(input));
}
