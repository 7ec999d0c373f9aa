import { expect, test } from "vitest";
import { agentBehind } from "../../src/agents/current.js";
import { parsePayload } from "../../src/agents/payload.js";
import { currentAgent } from "../../src/index.js";
import { Agent, entries, injected } from "../agents/support.js";
import { writeSession } from "../resume/sessions.js";
import { scratchRepo } from "../support/scratch.js";
import { read } from "./records.js";

const CLAUDE = { session_id: "s", cwd: "/w", transcript_path: "/h/.claude/projects/w/s.jsonl" };
const TIME = { timestamp: "2026-01-01T00:00:00Z" };
const IN_CLAUDE = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "claude-1" };
const ANSWER = "The parser now handles 3 cases.";

test.each([
  ["claude", "claude", CLAUDE, { COPILOT_CLI: "1" }],
  [
    "claude",
    "claude",
    { ...CLAUDE, transcript_path: "/h/.work/s.jsonl" },
    { CLAUDE_CONFIG_DIR: "/h/.work" },
  ],
  ["unknown", "claude", { ...CLAUDE, transcript_path: "/h/.factory/sessions/s.jsonl" }, IN_CLAUDE],
  ["unknown", "claude", { ...CLAUDE, transcript_path: "/code/chat/s.jsonl", ...TIME }, {}],
  ["unknown", "claude", { sessionId: "s", hookEventName: "stop" }, {}],
  ["unknown", undefined, { session_id: "s", cwd: "/w" }, {}],
  ["unknown", undefined, { ...CLAUDE, transcript_path: "/h/.qwen/s.jsonl", ...TIME }, {}],
  ["claude", "claude", { ...CLAUDE, transcript_path: "/h/.config/claude/projects/s.jsonl" }, {}],
  ["claude", "claude", CLAUDE, { GOOSE_TERMINAL: "1" }],
  ["claude", "claude", { session_id: "s" }, { AI_AGENT: "claude-code_2-1-358_harness" }],
  ["unknown", "claude", { ...CLAUDE, transcript_path: "/tmp/s.jsonl" }, { AI_AGENT: "new@1" }],
  ["unknown", undefined, { session_id: "s", model: "qwen3" }, { QWEN_CODE: "1" }],
  ["codex", "codex", { session_id: "s", transcript_path: null }, { GOOSE_TERMINAL: "1" }],
  ["qwen", "qwen", CLAUDE, {}],
  ["unknown", "a\nb", CLAUDE, {}],
  ["copilot", "claude", { session_id: "s", source: "new", ...TIME }, {}],
  [
    "gemini",
    "gemini",
    { ...CLAUDE, transcript_path: "/h/.gemini/s.jsonl", ...TIME },
    { COPILOT_CLI: "1" },
  ],
])("%s is calling a hook for %s with %o", (agent, named, raw, env) => {
  const payload = parsePayload(Buffer.from(JSON.stringify(raw)), { HOME: "/h", ...env }, named);
  expect(payload.agent).toBe(agent);
});

test("an unknown agent that runs Claude Code's hooks is served under no borrowed name", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Earlier");
  const send = async (event: string, more = {}) => {
    const input = JSON.stringify({ session_id: "s", cwd: repo.dir, ...TIME, ...more });
    return JSON.parse(await repo.ok("hook", event, "--agent", "claude", { input }));
  };
  expect(injected(await send("start"))).toContain("Earlier");
  await send("turn", { last_assistant_message: ANSWER });
  await send("end");
  expect((await entries(repo))[0].agent).toEqual({ name: "unknown", sessionId: "s" });
});

test.each([
  [{ PI_CODING_AGENT: "true" }, { name: "pi" }],
  [{ OPENCODE: "1" }, { name: "opencode" }],
  [{ OPENCODE: "1", KILO: "1" }, { name: "kilo" }],
  [{ QWEN_CODE: "1" }, { name: "qwen" }],
  [{ AI_AGENT: "new-agent@1.2" }, { name: "new-agent" }],
  [{ AI_AGENT: "claude-code_2-1-358_agent" }, { name: "claude", sessionId: "claude-1" }],
  [{ AI_AGENT: "claude" }, { name: "claude", sessionId: "claude-1" }],
  [{ AI_AGENT: "1" }, { name: "claude", sessionId: "claude-1" }],
])("with %o inside a Claude Code session, the caller is %o", async (env, expected) => {
  const repo = await scratchRepo();
  await new Agent(repo).send("start");
  const opened = await repo.open({ env: { ...repo.env, ...IN_CLAUDE, ...env } });
  expect(currentAgent(opened)).toEqual(expected);
});

test.runIf(process.platform === "linux")(
  "of two nested agents, the nearer process is the caller",
  async () => {
    const repo = await scratchRepo();
    for (const [name, outer, inner] of [
      ["claude", { PI_CODING_AGENT: "true" }, "CLAUDECODE=1"],
      ["copilot", { GOOSE_TERMINAL: "1" }, "COPILOT_CLI=1"],
      ["pi", { OPENCODE: "1" }, "PI_CODING_AGENT=true"],
    ] as const) {
      // The last command keeps the shell from replacing itself.
      await repo.exec("sh", "-c", `${inner} git checkpoint -m ${name}; true`, { env: outer });
      expect((await entries(repo))[0]).toMatchObject({ title: name, agent: { name } });
    }
  },
);

test.each([
  ["github-copilot-developer", "copilot"],
  ["claude-code", "claude"],
  ["rapid-api-editor", "unknown"],
])("the MCP client %s, started from Claude Code, is %s", async (client, name) => {
  const repo = await scratchRepo();
  expect(agentBehind(await repo.open({ env: { ...repo.env, ...IN_CLAUDE } }), client)?.name).toBe(
    name,
  );
});

test("--transcript auto never gives an agent another session's words", async () => {
  const repo = await scratchRepo();
  const session = (answer: string) => [{ ask: "Fix the parser" }, { answer }];
  writeSession(repo, "claude", session("The secret is 42."), { ago: 7_200_000 });
  const auto = (env: object) => repo.run("save", "--transcript", "auto", { env });
  for (const [env, message] of [
    [{ PI_CODING_AGENT: "true" }, "found no transcript of this Pi session"],
    [{ QWEN_CODE: "1" }, "'qwen', which is not a known agent"],
    [{ CLAUDE_CODE_SESSION_ID: "another" }, "found no transcript of this Claude Code session"],
  ] as const) {
    expect(await auto(env)).toMatchObject({
      status: 128,
      stderr: expect.stringContaining(message),
    });
  }
  expect(await entries(repo)).toEqual([]);
  expect((await auto({})).stderr).toContain("claude-1.jsonl', which is over an hour old");
  writeSession(repo, "pi", session(ANSWER), { ago: 60_000 });
  writeSession(repo, "claude", session("The secret is 43."));
  expect(await auto({ PI_CODING_AGENT: "true" })).toMatchObject({ status: 0, stderr: "" });
  expect(await repo.ok("show", "--response")).toBe(ANSWER);
});

test.each([
  [
    {
      type: "user",
      uuid: "u",
      parentUuid: null,
      message: { role: "user", parts: [{ text: "Go" }] },
    },
  ],
  [{ type: "message", id: "m", message: { role: "assistant", content: ANSWER } }],
  [{ type: "session.start", data: {} }],
])("a transcript that only resembles a known one is refused: %o", async (record) => {
  await expect(read([record])).rejects.toThrow("is not a transcript of");
});

test("bare messages of OpenAI's API are read, and are Codex's only under its header", async () => {
  const content = [{ type: "output_text", text: ANSWER }];
  const message = { type: "message", role: "assistant", content };
  expect(await read([message])).toMatchObject({ agent: "unknown", response: ANSWER });
  expect(await read([{ id: "s", ...TIME }, message])).toMatchObject({
    agent: "codex",
    sessionId: "s",
    response: ANSWER,
  });
});
