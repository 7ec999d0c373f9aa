import { endOf, startOf } from "../../support/excerpt.js";
import type { Action, Json, Result, Step } from "./types.js";
import { textIn } from "./values.js";

// The agents' tools do the same few jobs under many names.
const JOBS: [names: RegExp, kind: Action["kind"], fields: string[]][] = [
  [
    /^(bash|powershell|shell(_command)?|exec_command|local_shell|run_(shell_command|terminal_(cmd|command)))$/,
    "run",
    ["command", "cmd"],
  ],
  [
    /^((multi|notebook)?edit|write|create|str_replace(_editor)?|replace|strreplace|search_replace|delete|editnotebook|(write|edit|delete)_file)$/,
    "edit",
    ["file_path", "filePath", "path", "target_file", "notebook_path"],
  ],
  [
    /^(read(file|lints|_file|_many_files)?|view|grep(_search)?|rg|glob|find|ls|list|list_dir(ectory)?|search_file_content|(semantic|codebase_|web_?|google_web_)search|web_?fetch|view_image)$/,
    "read",
    [
      "pattern",
      "glob_pattern",
      "query",
      "search_term",
      "url",
      "file_path",
      "filePath",
      "absolute_path",
      "target_file",
      "path",
      "dir_path",
    ],
  ],
  [
    /^(task|agent|spawn_agent|wait(_agent)?|invoke_agent|delegate_to_agent|codebase_investigator)$/,
    "subagent",
    ["description", "objective", "message", "prompt", "agent_name"],
  ],
];

/** These tools say nothing of the work. */
const BOOKKEEPING =
  /^(todo_?(write|read)|write_todos|update_plan|task(create|update|get|list)|tool_?search|close_agent|report_intent|task_complete)$/;

const DETAILS = [
  "question",
  "skill",
  "name",
  "title",
  "description",
  "query",
  "command",
  "url",
  "path",
  "file_path",
];

// Windows wider than any excerpt that is shown, so that redaction sees what surrounds it.
const OUTPUT_WINDOW = { failed: 8000, other: 3000 };
const OPENING_WINDOW = 3000;

/** The steps of one call, which has not returned yet. */
export function callSteps(id: string | undefined, name: unknown, input: Json): Step[] {
  const outcome = id === undefined ? undefined : "pending";
  const actions = actionsOf(textIn(name) ?? "a tool", input);
  return actions.map((action) => ({ kind: "call", id, action, outcome }));
}

/** The steps of a call that is known only from the report of its success. */
export function finishedCall(id: string, name: string, input: Json, output: string): Step[] {
  return [...callSteps(id, name, input), { kind: "result", id, ...resultOf("ok", output) }];
}

function actionsOf(name: string, input: Json): Action[] {
  const key = name.toLowerCase();
  if (BOOKKEEPING.test(key)) return [];
  const first = (fields: string[]): string | undefined =>
    fields.map((field) => wordsIn(input[field])).find(Boolean);
  const [, kind, fields = []] = JOBS.find(([names]) => names.test(key)) ?? [];
  const text = first(fields);
  const patched = /^apply_?patch$/.test(key)
    ? first(["input", "patch", "patchText"])
    : kind === "run" && /^apply_?patch\b/.test(text ?? "")
      ? text
      : undefined;
  const paths = Array.from(
    patched?.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm) ?? [],
    ([, path = ""]) => path.trim(),
  );
  if (paths.length > 0) return paths.slice(0, 50).map((path) => ({ kind: "edit", text: path }));
  if (kind && text)
    return [{ kind, text: kind === "read" && text === input.pattern ? `"${text}"` : text }];
  if (kind === "read" || kind === "subagent") return [{ kind, text: name }];
  const [question] = [input.questions]
    .flat()
    .flatMap((each) => textIn((each as Json | undefined)?.question) ?? []);
  const detail = question ?? first(DETAILS);
  return [{ kind: "tool", text: detail ? `${name}: ${detail}` : name }];
}

/** A command may be a list of words, often a shell's name and then the script. */
function wordsIn(value: unknown): string | undefined {
  if (!Array.isArray(value)) return textIn(value);
  const words = value.filter((word) => typeof word === "string");
  return textIn(words.length === 3 && /^-l?c$/.test(words[1] ?? "") ? words[2] : words.join(" "));
}

/** As much of a call's output as could be shown. */
export function resultOf(outcome: Result["outcome"], output: string): Result {
  const window = outcome === "failed" ? OUTPUT_WINDOW.failed : OUTPUT_WINDOW.other;
  return { outcome, output: endOf(output, window), opening: startOf(output, OPENING_WINDOW) };
}

/** Our own hook sent the agent back with this. What it then says is not its answer. */
export const isSaveCheck = (text: string): boolean =>
  /^(?:Stop hook feedback:\s*(?:\[[^\]\n]*\]: )?|<hook_prompt[^>]*>)?\[git-checkpoint save check/.test(
    text,
  );
