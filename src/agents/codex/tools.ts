import { tryParseJson } from "../../support/json.js";
import { callSteps, finishedCall, resultOf } from "../dialogue/tools.js";
import type { Json, Result, Step } from "../dialogue/types.js";
import { idIn, objectIn, objectsIn, textBlocks, textIn, todosIn } from "../dialogue/values.js";
import { callsInScript } from "./script.js";

const FAILURE =
  /^(?:Script failed|failed to parse|unsupported |apply_patch verification failed|[\w ]{1,30} failed[: ]|execution error|update_plan is )/;
const REFUSAL = /^[^\n]{0,200}(?:rejected by (?:the )?user|Rejected\()/;
const OUTPUT_START = /^Output:\n/m;

const jsonIn = (text: unknown): Json =>
  typeof text === "string" && text.startsWith("{") ? objectIn(tryParseJson(text)) : {};

/** What an item of Codex's that is no message means. */
export function toolSteps(item: Json): Step[] {
  const { type, name } = item;
  const id = idIn(item.call_id);
  if (type === "function_call") return stepsOfCall(id, name, jsonIn(item.arguments), true);
  if (type === "local_shell_call") return callSteps(id, "shell", objectIn(item.action));
  if (type === "web_search_call") return callSteps(undefined, "web_search", objectIn(item.action));
  if (type === "custom_tool_call" && name !== "exec")
    return callSteps(id, name, { input: item.input });
  if (type === "custom_tool_call") {
    const calls = callsInScript(textIn(item.input) ?? "");
    return calls.flatMap((call) => stepsOfCall(id, call.name, call.input, calls.length === 1));
  }
  const isOutput = type === "function_call_output" || type === "custom_tool_call_output";
  return isOutput && id ? outputSteps(id, textBlocks(item.output, ["input_text", "text"])) : [];
}

/** A script's failure says nothing of its plan unless that was its only call. */
function stepsOfCall(id: string | undefined, name: unknown, input: Json, isAlone: boolean): Step[] {
  if (name === "update_plan" && Array.isArray(input.plan)) {
    return [{ kind: "todos", todos: todosIn(input.plan, "step"), call: isAlone ? id : undefined }];
  }
  if (name !== "write_stdin") return callSteps(id, name, input);
  return id ? [{ kind: "wait", id, on: `process:${idIn(input.session_id)}` }] : [];
}

function outputSteps(id: string, blocks: string[]): Step[] {
  const text = blocks.join("\n");
  const start = OUTPUT_START.exec(text.slice(0, 400));
  const head = text.slice(0, start?.index ?? 0);
  const body = start ? text.slice(start.index + start[0].length).replace(/^\n+/, "") : text;
  const result = (found: Result, parts?: Result[]): Step[] => [
    { kind: "result", id, ...found, parts },
  ];
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(head)?.[1];
  const process = /^Process running with session ID (\d+)/m.exec(head)?.[1];
  if (code ?? process)
    return result(ofCommand({ output: body, exit_code: code, session_id: process }));
  if (head.startsWith("Script completed")) {
    const printed = blocks.slice(1).map(jsonIn);
    const commands = printed.filter((each) => "exit_code" in each || "session_id" in each);
    return result(resultOf("ok", body), commands.map(ofCommand));
  }
  const whole = jsonIn(text);
  if (whole.metadata) return result(ofCommand({ ...whole, ...objectIn(whole.metadata) }));
  if (REFUSAL.test(body.replace(/^Script error:\n/, ""))) return result({ outcome: "refused" });
  if (/^(?:Wall time.*\n)?aborted/.test(text)) return result({ outcome: "pending" });
  if (FAILURE.test(text)) return result(resultOf("failed", body));
  const conclusions = conclusionsIn(whole.status);
  return [
    ...result(resultOf("ok", conclusions || (text.startsWith("{") ? "" : body))),
    ...answerSteps(id, whole),
  ];
}

function ofCommand({ output, exit_code: code, session_id: process }: Json): Result {
  const text = textIn(output) ?? "";
  if (idIn(code) !== undefined) return resultOf(Number(code) === 0 ? "ok" : "failed", text);
  return { ...resultOf(undefined, text), process: idIn(process) && `process:${idIn(process)}` };
}

/** The reply to `request_user_input`. It counts only if that is the call that it belongs to. */
function answerSteps(id: string, { answers }: Json): Step[] {
  const lines = Object.entries(objectIn(answers)).flatMap(([question, given]) => {
    const chosen = textBlocks(objectIn(given).answers);
    return chosen.length > 0 ? `${question} → ${chosen.join(", ")}` : [];
  });
  const addition = { kind: "answer" as const, text: lines.join("\n") };
  return lines.length > 0
    ? [{ kind: "addition", addition, answers: { id, tool: "request_user_input" } }]
    : [];
}

function conclusionsIn(status: unknown): string {
  const statuses = [objectIn(status), ...objectsIn(Object.values(objectIn(status)))];
  return statuses.flatMap(({ completed }) => textIn(completed) ?? []).join("\n\n");
}

/** What Codex writes in the user's place when a subagent has ended. */
export function subagentSteps(block: string): Step[] {
  const report = /^\s*<subagent_notification>([^]*)<\//.exec(block)?.[1];
  const conclusion = conclusionsIn(jsonIn(report?.trim()).status);
  return conclusion ? finishedCall("report", "wait_agent", {}, conclusion) : [];
}

/** What an event adds to the items. */
export function eventSteps(event: Json): Step[] {
  const { type, error } = event;
  if (type === "turn_aborted") return [{ kind: "end", ending: "interrupted" }];
  if (type === "error" || (type === "task_complete" && error)) {
    const message = textIn(objectIn(error ?? event).message);
    const inner = textIn(objectIn(jsonIn(message).error).message);
    return [{ kind: "end", ending: "failed", error: inner ?? message }];
  }
  if (type === "task_complete") {
    // A turn that a limit cut off completes too, but with no last message.
    return [{ kind: "end", ending: event.last_agent_message === null ? "failed" : "finished" }];
  }
  const review = type === "entered_review_mode" && textIn(event.user_facing_hint);
  return review ? [{ kind: "command", text: `/review ${review}` }] : [];
}
