import { utimesSync } from "node:fs";
import { join } from "node:path";
import type { AgentName } from "../../src/index.js";
import type { Scratch } from "../support/scratch.js";
import { sha256 } from "../support/stored.js";
import { claude, codex, cursor, gemini, jsonl } from "../transcripts/records.js";
import { copilot, opencode, pi, writeOpenCode } from "../transcripts/stores.js";

/** What happens in a session, to be written as each agent writes it. */
export type Event =
  | { ask: string }
  | { say: string }
  | { answer: string }
  | { edit: string }
  | { read: string }
  /** With no `exit`, the command never returns. */
  | { run: string; exit?: number; output?: string }
  /** Records in the agent's own format. */
  | { raw: object[] };

const dashed = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");

const WRITERS: Record<
  AgentName,
  (event: Exclude<Event, { raw: object[] }>, id: string) => object[]
> = {
  claude(event, id) {
    const call = (name: string, input: object) =>
      claude.reply(id, null, claude.tool(name, input, id), { stop_reason: "tool_use" });
    const result = (content = "ok", is_error = false) =>
      claude.user(`${id}r`, null, [{ tool_use_id: id, type: "tool_result", content, is_error }]);
    if ("ask" in event) return [claude.user(id, null, event.ask)];
    if ("say" in event) return [claude.reply(id, null, event.say, { stop_reason: "tool_use" })];
    if ("answer" in event)
      return [claude.reply(id, null, event.answer, { stop_reason: "end_turn" })];
    if ("edit" in event) return [call("Edit", { file_path: event.edit }), result()];
    if ("read" in event)
      return [call("Read", { file_path: event.read }), result("text ".repeat(2000))];
    const { run, exit, output = "" } = event;
    const ended = result(exit ? `Exit code ${exit}\n${output}` : output, !!exit);
    return [call("Bash", { command: run }), ...(exit === undefined ? [] : [ended])];
  },
  codex(event, call_id) {
    const script = (input: string) =>
      codex.item({
        type: "custom_tool_call",
        call_id,
        name: "exec",
        input: `text(await tools.${input})`,
      });
    const result = (printed: object) => {
      const texts = ["Script completed\nWall time 0.1 seconds\nOutput:\n", JSON.stringify(printed)];
      return codex.item({
        type: "custom_tool_call_output",
        call_id,
        output: texts.map((text) => ({ type: "input_text", text })),
      });
    };
    if ("ask" in event)
      return [codex.event({ type: "task_started" }), codex.say("user", event.ask)];
    if ("say" in event) return [codex.say("assistant", event.say, "commentary")];
    if ("answer" in event) return [codex.say("assistant", event.answer, "final_answer")];
    if ("edit" in event) {
      return [
        script(
          `apply_patch(${JSON.stringify(`*** Begin Patch\n*** Update File: ${event.edit}\n+a`)})`,
        ),
        result({}),
      ];
    }
    const {
      run,
      exit,
      output = "",
    } = "read" in event
      ? { run: `cat ${event.read}`, exit: 0, output: "text ".repeat(2000) }
      : event;
    return [
      script(`exec_command({cmd: ${JSON.stringify(run)}})`),
      ...(exit === undefined ? [] : [result({ exit_code: exit, output })]),
    ];
  },
  gemini(event, id) {
    const call = (name: string, args: object, output?: string) => {
      const ended =
        output === undefined
          ? { status: "scheduled" }
          : { status: "success", result: [{ functionResponse: { response: { output } } }] };
      return [gemini.reply(id, "", { toolCalls: [{ id, name, args, ...ended }] })];
    };
    if ("ask" in event)
      return [gemini.user(id, `<hook_context>Old notes</hook_context>\n\n${event.ask}`)];
    if ("say" in event) return [gemini.reply(id, event.say)];
    if ("answer" in event) return [gemini.reply(id, event.answer)];
    if ("edit" in event) return call("replace", { file_path: event.edit }, "Done");
    if ("read" in event) return call("read_file", { file_path: event.read }, "text ".repeat(2000));
    const { run, exit, output = "" } = event;
    return call(
      "run_shell_command",
      { command: run },
      exit === undefined ? undefined : `Output: ${output}${exit ? `\nExit Code: ${exit}` : ""}`,
    );
  },
  cursor(event) {
    const call = (name: string, input: object) => [
      cursor("assistant", "[REDACTED]", { type: "tool_use", name, input }),
    ];
    if ("ask" in event) return [cursor("user", `<user_query>\n${event.ask}\n</user_query>`)];
    if ("say" in event) return [cursor("assistant", event.say)];
    if ("answer" in event)
      return [cursor("assistant", event.answer), { type: "turn_ended", status: "success" }];
    if ("edit" in event) return call("StrReplace", { path: event.edit });
    return "read" in event
      ? call("Read", { path: event.read })
      : call("Shell", { command: event.run });
  },
  copilot(event, id) {
    const call = (name: string, given: object) => copilot.reply("", copilot.tool(id, name, given));
    if ("ask" in event) return [copilot.user(event.ask)];
    if ("say" in event) return [copilot.reply(event.say, copilot.tool(id, "report_intent", {}))];
    if ("answer" in event) return [copilot.reply(event.answer)];
    if ("edit" in event) return [call("edit", { path: event.edit }), copilot.result(id, "Done")];
    if ("read" in event)
      return [call("view", { path: event.read }), copilot.result(id, "text ".repeat(2000))];
    const { run, exit, output = "" } = event;
    const ended = copilot.result(id, `${output}\n<shellId: 0 completed with exit code ${exit}>`);
    return [call("bash", { command: run }), ...(exit === undefined ? [] : [ended])];
  },
  opencode(event) {
    if ("ask" in event) return [opencode.user(event.ask)];
    if ("say" in event) return [opencode.reply(event.say, "tool-calls")];
    if ("answer" in event) return [opencode.reply(event.answer)];
    if ("edit" in event) return [opencode.tool("edit", { filePath: event.edit })];
    if ("read" in event) return [opencode.tool("read", { filePath: event.read })];
    const { run, exit, output } = event;
    const state = exit === undefined ? { status: "running" } : { output, metadata: { exit } };
    return [opencode.tool("bash", { command: run }, state)];
  },
  pi(event, id) {
    if ("ask" in event) return [pi.user(event.ask)];
    if ("say" in event) return [pi.reply(event.say, "toolUse")];
    if ("answer" in event) return [pi.reply(event.answer)];
    if ("edit" in event) return [pi.tool(id, "edit", { path: event.edit }), pi.result(id, "Done")];
    if ("read" in event)
      return [pi.tool(id, "read", { path: event.read }), pi.result(id, "text ".repeat(2000))];
    const { run, exit, output = "" } = event;
    const ended = exit === undefined ? [] : [pi.result(id, output, { isError: exit !== 0 })];
    return [pi.tool(id, "bash", { command: run }), ...ended];
  },
};

/** Writes a session where its agent keeps it, as last active `ago` milliseconds ago. */
export function writeSession(
  repo: Scratch,
  agent: AgentName,
  events: Event[],
  { id = `${agent}-1`, ago = 0, branch = "main" } = {},
) {
  const { dir } = repo;
  const time = new Date(Date.now() - ago);
  const timestamp = time.toISOString();
  const body = events.flatMap((event, at) =>
    "raw" in event ? event.raw : WRITERS[agent](event, `e${at}`),
  );
  if (agent === "opencode") return writeOpenCode(repo, id, body, { time: time.getTime() });
  let parentUuid: unknown = null;
  const chained = (record: { uuid?: string }) => {
    const linked = {
      ...record,
      ...(record.uuid && { parentUuid }),
      cwd: dir,
      sessionId: id,
      gitBranch: branch,
      timestamp,
    };
    parentUuid = record.uuid ?? parentUuid;
    return linked;
  };
  const timed = body.map((record) => ({ timestamp, ...record }));
  const [path, records] = {
    claude: [`.claude/projects/${dashed(dir)}/${id}.jsonl`, body.map(chained)],
    codex: [
      `.codex/sessions/2026/01/01/rollout-1-${id}.jsonl`,
      [codex.meta({ id, cwd: dir, git: { branch } }), ...timed],
    ],
    gemini: [
      `.gemini/tmp/${sha256(dir)}/chats/session-${id}.jsonl`,
      [gemini.header({ sessionId: id }), ...timed],
    ],
    cursor: [`.cursor/projects/${dashed(dir.slice(1))}/agent-transcripts/${id}/${id}.jsonl`, body],
    copilot: [
      `.copilot/session-state/${id}/events.jsonl`,
      [copilot.start(id, dir), ...body.map((record) => ({ ...record, timestamp }))],
    ],
    pi: [
      `.pi/agent/sessions/-${dir.replaceAll("/", "-")}--/1_${id}.jsonl`,
      [pi.header(id, dir), ...pi.chain(timed)],
    ],
  }[agent] as [string, object[]];
  const written = repo.write(join(repo.home, path), jsonl(records));
  if (ago > 0) utimesSync(written, time, time);
  return written;
}
