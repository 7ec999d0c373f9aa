import { join } from "node:path";
import { expect, test } from "vitest";
import { readSessionFile } from "../../src/agents/transcripts/read.js";
import { findTranscript, readTranscript } from "../../src/index.js";
import { entries } from "../agents/support.js";
import { writeSession } from "../resume/sessions.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";
import { Caller } from "./callers.js";
import { jsonl, read } from "./records.js";
import { hasSqlite3, sqlite3 } from "./sqlite3.js";
import { copilot } from "./stores.js";

const { start, user, reply, tool, result } = copilot;
const ANSWER = "The parser now handles 3 cases.";
const usage = { inputTokens: 1000, outputTokens: 50, cacheReadTokens: 400, reasoningTokens: 10 };

test("a subagent and Copilot's own messages give no request or response, and every call is counted", async () => {
  const used = { type: "session.usage_record", data: { usage } };
  const exit = { type: "session.shutdown", data: { modelMetrics: { a: { usage } } } };
  const ofSubagent = [user("Look"), used, reply("It has 9 files.")].map((each) => ({
    ...each,
    agentId: "a",
  }));
  const records = [
    start(),
    user("Skill text here", { source: "skill-pdf" }),
    user("Fix the parser"),
  ];
  expect(await read([...records, used, reply(ANSWER), ...ofSubagent, exit])).toMatchObject({
    ...{ agent: "copilot", sessionId: "s1", cwd: "/work", model: "gpt-x" },
    ...{ label: "Fix the parser", response: ANSWER },
    tokens: { input: 1200, output: 100, cacheRead: 800, total: 2100 },
  });
  expect((await read([...records, exit])).tokens?.total).toBe(1050);
});

test("only a compaction that succeeded counts", async () => {
  const compacted = (success: boolean) =>
    read([
      start(),
      { type: "session.compaction_complete", data: { success, summaryContent: "So far" } },
    ]);
  expect(await compacted(true)).toMatchObject({ coverage: "partial", response: "So far" });
  expect((await compacted(false)).coverage).toBe("full-visible-context");
});

test("refusals, answers, steering and a command that outlasts its call", async () => {
  const error = {
    message: "The user rejected this tool call. User feedback: Keep it",
    code: "rejected",
  };
  const records = [
    ...[start(), user("Pick a cache"), reply("", tool("a", "ask_user", { message: "Which?" }))],
    ...[result("a", "User responded: LRU"), reply("", tool("b", "bash", { command: "rm x" }))],
    ...[result("b", "", { success: false, error }), user("Be quick", { delivery: "steering" })],
    reply("", tool("c", "bash", { command: "npm test" })),
    result("c", "<command with shellId: 0 is still running after 30 seconds.>"),
    reply("", tool("d", "read_bash", { shellId: "0" })),
    ...[
      result("d", "1 failed\n<shellId: 0 completed with exit code 2>"),
      { type: "abort", data: {} },
    ],
  ];
  const { progress } = (await readSessionFile(scratchFolder().write("e", jsonl(records)))).dialogue;
  expect(progress.turn.additions.map(({ text }) => text)).toEqual(["LRU", "Keep it", "Be quick"]);
  expect(progress).toMatchObject({
    refused: ["rm x"],
    check: { text: "npm test", outcome: "failed", output: "1 failed" },
    turn: { ending: "interrupted", steps: [{ text: "ask_user: Which?" }, {}, {}] },
  });
});

test.skipIf(!hasSqlite3)("its to-dos come from the database beside the events", async () => {
  const folder = scratchFolder();
  const path = folder.write("events.jsonl", jsonl([start()]));
  sqlite3(
    folder.path("session.db"),
    `CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT, status TEXT CHECK(status IN ('done', 'pending', 'in_progress')));
     INSERT INTO todos VALUES ('a', 'Old', 'done'), ('b', 'Test', 'pending'), ('c', 'Lex', 'in_progress');`,
  );
  expect((await readTranscript(path)).todos).toEqual(["Lex", "Test"]);
  folder.write("session.db", "damaged");
  expect((await readTranscript(path)).todos).toEqual([]);
});

test("sessions are found by their header, under COPILOT_HOME", async () => {
  const repo = await scratchRepo();
  const put = (id: string, cwd: string) =>
    repo.write(join(repo.home, "moved/session-state", id, "events.jsonl"), jsonl([start(id, cwd)]));
  const [ours, elsewhere] = [put("a", repo.path("src")), put("b", `${repo.dir}-2`)];
  const opened = await repo.open({ env: { ...repo.env, COPILOT_HOME: join(repo.home, "moved") } });
  expect(await findTranscript(opened)).toBe(ours);
  expect(await findTranscript(opened, { sessionId: "b" })).toBe(elsewhere);
});

test.each([[["claude"]], [["claude", "copilot"]]])(
  "with the hooks of %s, it is briefed once and saves once, as copilot",
  async (agents) => {
    const repo = await scratchRepo();
    await repo.ok("init", ...agents.flatMap((name) => ["--agent", name]));
    await repo.checkpoint("Earlier");
    const path = writeSession(repo, "copilot", [{ ask: "Fix the parser" }, { answer: ANSWER }]);
    const own = new Caller(repo, "copilot");
    const send = async (event: string, more: object) => {
      const payload = { session_id: own.id, timestamp: new Date(), cwd: repo.dir, ...more };
      const env = { COPILOT_CLI: "1", CLAUDE_PROJECT_DIR: repo.dir };
      const input = JSON.stringify(payload);
      const borrowed = await repo.ok("hook", event, "--agent", "claude", { input, env });
      return [JSON.parse(borrowed), agents.includes("copilot") ? await own.send(event, more) : {}];
    };
    const replies = await send("start", { source: "new" });
    expect(replies.filter((each) => each.additionalContext?.includes("Earlier"))).toHaveLength(1);
    await send("turn", { transcript_path: path });
    await send("end", { reason: "complete" });
    expect((await entries(repo)).map(({ agent }) => agent?.name)).toEqual(["copilot", undefined]);
    expect(await repo.ok("show", "--response")).toBe(ANSWER);
  },
);

test("after a compaction the brief comes once, with a tool's result", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Earlier", "--decision", "Use an LRU cache");
  const agent = new Caller(repo, "copilot");
  const afterTool = () => agent.send("prompt", { toolName: "bash" });
  await agent.send("start", { source: "new" });
  expect(await afterTool()).toEqual({});
  await agent.send("compact", { trigger: "auto" });
  expect(await agent.send("prompt", { agentId: "sub", prompt: "Look" })).toEqual({});
  expect((await afterTool()).additionalContext).toContain("Use an LRU cache");
  expect(await afterTool()).toEqual({});
});
