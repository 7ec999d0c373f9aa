import { describe, expect, test } from "vitest";
import { readTranscript } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";
import { chatGpt, claude, claudeAi, codex, cursor, gemini, jsonl, read, text } from "./records.js";

const ANSWER = "The race was in `refresh()`.\n\nIt now holds the lock. \n";

describe("Claude Code", () => {
  const { user, reply, tool, result } = claude;
  const start = [user("u1", null, "Fix the token refresh race"), reply("a1", "u1", ANSWER)];

  test("passes over thinking, subagents, errors, pleasantries and confirmations", async () => {
    const confirmation =
      "📸 Checkpoint kxqvmzrtwlnopsuy saved to refs/checkpoints/log\nGit: main @ a3f91c2 — clean";
    expect(
      await read([
        ...start,
        reply("a2", "a1", { type: "thinking", thinking: "The cache may be stale too." }),
        reply("a3", "a2", "Sounds good!"),
        reply("a4", "a3", confirmation),
        reply("a5", "a4", "API Error: 500 from the server", {}, { isApiErrorMessage: true }),
        reply("a6", "a5", "The request was cut off here", { model: "<synthetic>" }),
        reply("a7", "a6", "Now let me run the tests:"),
        reply(
          "s1",
          null,
          "The subagent found three callers.",
          { model: "small" },
          { isSidechain: true },
        ),
      ]),
    ).toEqual({
      ...{ agent: "claude", sessionId: "s1", model: "claude-x", response: ANSWER, todos: [] },
      ...{ label: "Fix the token refresh race", coverage: "full-visible-context" },
      request: expect.stringContaining("token refresh race"),
      ...{ bestAvailable: false, subagent: false, abridged: false },
    });
  });

  test("leaves an abandoned branch behind, with its to-dos", async () => {
    const todos = [{ content: "Rewrite it all", status: "pending" }];
    expect(
      await read([
        ...start,
        { type: "progress", uuid: "p1", parentUuid: "a1" },
        user("u2", "p1", "Rewrite it"),
        reply("a2", "u2", [text("The rewrite is under way."), tool("TodoWrite", { todos })]),
        user("u3", "p1", "Thanks"),
        { type: "progress", uuid: "p2", parentUuid: "a2" },
      ]),
    ).toMatchObject({ response: ANSWER, todos: [] });
  });

  test("falls back to file order when a parent is missing", async () => {
    expect((await read([...start, user("u2", "gone", "Thanks")])).response).toBe(ANSWER);
  });

  test("joins the lines of one message, and counts its largest usage once", async () => {
    const part = (uuid: string, parent: string, block: unknown, output_tokens: number) => {
      const usage = {
        input_tokens: 3,
        cache_creation_input_tokens: 20,
        cache_read_input_tokens: 900,
      };
      return reply(uuid, parent, block, { id: "m", usage: { ...usage, output_tokens } });
    };
    expect(
      await read([
        start[0],
        part("a1", "u1", "First half", 1),
        part("a2", "a1", "First half.", 80),
        { type: "attachment", uuid: "x", parentUuid: "a2" },
        part("a3", "x", "Second half.", 2),
        { ...part("b1", "a3", "Replayed.", 80), isSidechain: true, requestId: "other" },
        reply("a4", "a3", "Done.", { usage: { input_tokens: 7, output_tokens: 5 } }),
      ]),
    ).toMatchObject({
      response: "First half.\n\nSecond half.",
      tokens: { input: 10, output: 85, cacheRead: 900, cacheWrite: 20, total: 1015 },
    });
  });

  test("takes the label from the first request that a person typed", async () => {
    const before = ["<command-name>/clear</command-name>", "<bash-input>ls</bash-input>", "hi"];
    const transcript = await read([
      user("u0", null, "Caveat: local commands follow", { isMeta: true }),
      ...before.map((words, at) => user(`u${at + 1}`, `u${at}`, words)),
      user("u4", "u3", [
        text("<ide_opened_file>a.ts</ide_opened_file>"),
        text("Please add retries"),
      ]),
      user("u5", "u4", "Then document it"),
    ]);
    expect(transcript.label).toBe("add retries");
  });

  test("crosses a compaction, and uses its summary only when nothing else survives", async () => {
    const compaction = [
      {
        type: "system",
        subtype: "compact_boundary",
        uuid: "b",
        parentUuid: null,
        logicalParentUuid: "a1",
      },
      user("u2", "b", "The summary.", { isCompactSummary: true }),
      reply("a2", "u2", "Let me carry on."),
    ];
    expect(
      await read([...start, reply("x", "a1", "An abandoned answer."), ...compaction]),
    ).toMatchObject({
      ...{ response: ANSWER, bestAvailable: false, coverage: "partial" },
      label: "Fix the token refresh race",
    });
    const alone = await read(compaction);
    expect(alone).toMatchObject({
      response: "The summary.",
      bestAvailable: true,
      coverage: "partial",
    });
    expect(alone.label).toBeUndefined();
  });

  test("follows tasks made by parallel calls", async () => {
    const names = ["Write", "Test", "Ship", "Drop"];
    const transcript = await read([
      ...start,
      ...names.map((subject, at) =>
        reply(`a${at + 2}`, `a${at + 1}`, tool("TaskCreate", { subject }, subject)),
      ),
      ...names.map((name, at) =>
        user(`r${at}`, `a${at + 2}`, result(name), { toolUseResult: { task: { id: `${at}` } } }),
      ),
      reply("z", "r3", [
        tool("TaskUpdate", { taskId: "0", status: "completed" }),
        tool("TaskUpdate", { taskId: "2", status: "in_progress" }),
        tool("TaskUpdate", { taskId: "3", status: "deleted" }),
      ]),
    ]);
    expect(transcript.todos).toEqual(["Ship", "Test"]);
  });

  test("a subagent's own file is read like any other", async () => {
    const transcript = await read(start.map((record) => ({ ...record, isSidechain: true })));
    expect([transcript.subagent, transcript.response, transcript.label]).toEqual([
      true,
      ANSWER,
      "Fix the token refresh race",
    ]);
  });
});

describe("Codex", () => {
  const { meta, say, item, event, count } = codex;
  const plan = (...steps: [string, string][]) =>
    item({
      ...{ type: "function_call", name: "update_plan" },
      arguments: JSON.stringify({ plan: steps.map(([step, status]) => ({ step, status })) }),
    });
  const start = [
    meta(),
    { type: "turn_context", payload: { model: "gpt-x" } },
    say("developer", "Follow the sandbox rules"),
    say("user", "# AGENTS.md instructions for /repo"),
    say("user", "<environment_context>bash</environment_context>"),
    say("user", "# Context from my IDE setup:\n\n## My request for Codex:\nFix the race"),
    plan(["Fix", "completed"], ["Test", "pending"]),
    { ...say("assistant", ANSWER, "final_answer"), timestamp: "2026-01-01T00:01:00Z" },
  ];

  test("reads messages, and not their copies, commentary or other agents' mail", async () => {
    expect(
      await read([
        ...start,
        say("assistant", "Reading the callers first.", "commentary"),
        event({ type: "agent_message", message: "A copy in an event." }),
        item({ type: "agent_message", content: [{ type: "input_text", text: "From a peer." }] }),
        meta({ id: "parent", source: { subagent: {} } }),
      ]),
    ).toMatchObject({
      ...{ agent: "codex", sessionId: "s1", cwd: "/repo", model: "gpt-x", subagent: false },
      ...{ response: ANSWER, label: "Fix the race", todos: ["Test"] },
      respondedAt: Date.UTC(2026, 0, 1, 0, 1),
    });
  });

  test("an interrupted first turn gives its commentary", async () => {
    const said = [meta(), say("assistant", "Reading the callers.", "commentary")];
    expect((await read(said)).response).toBe("Reading the callers.");
  });

  test("a rollback drops whole turns", async () => {
    const turn = [
      say("user", "More"),
      plan(["Other", "pending"]),
      say("assistant", "A wrong turn."),
    ];
    const aborted = say("user", "<turn_aborted>");
    const rollback = event({ type: "thread_rolled_back", num_turns: 2 });
    expect(await read([...start, ...turn, aborted, ...turn, rollback])).toMatchObject({
      response: ANSWER,
      todos: ["Test"],
    });
  });

  test("counts growth between totals, through repeats, blanks and a restart", async () => {
    const { tokens } = await read([
      ...[
        meta(),
        count(900, 800, 50),
        count(900, 800, 50),
        event({ type: "token_count", info: null }),
      ],
      ...[count(0, 0, 0), count(2000, 1500, 70), count(100, 0, 5)],
      { type: "token_usage_record", payload: { input_tokens: 999 } },
    ]);
    expect(tokens).toEqual({ input: 600, output: 75, cacheRead: 1500, cacheWrite: 0, total: 2175 });
  });

  test("a fork does not count what its parent used", async () => {
    const fork = meta({ forked_from_id: "parent" });
    const own = count(5100, 0, 60, 30, { input_tokens: 100, output_tokens: 10 });
    expect((await read([fork, count(5000, 0, 50, 0), own])).tokens?.total).toBe(110);
    expect((await read([fork, own])).tokens?.total).toBe(110);
  });

  test("knows a subagent, a compaction and the oldest layout", async () => {
    expect((await read([meta({ source: { subagent: {} } }), ...start])).response).toBe(ANSWER);
    expect(
      await read([meta(), { type: "compacted", payload: { message: "The summary." } }]),
    ).toMatchObject({ response: "The summary.", bestAvailable: true, coverage: "partial" });
    const header = { id: "old", timestamp: "2025-06-01T00:00:00Z", instructions: null };
    expect(await read([header, ...start.slice(2).map(({ payload }) => payload)])).toMatchObject({
      agent: "codex",
      sessionId: "old",
      response: ANSWER,
      todos: ["Test"],
    });
  });
});

describe("Gemini CLI", () => {
  const { header, user, reply } = gemini;
  const tokens = { input: 900, output: 50, cached: 800, thoughts: 20, tool: 0, total: 970 };
  const todos = [
    { description: "Test", status: "pending" },
    { description: "Drop", status: "cancelled" },
  ];
  const messages = [
    user("1", "Fix the race"),
    reply("2", [{ text: "Hmm", thought: true }, { text: ANSWER }], { tokens, model: "gemini-x" }),
    reply("3", "", { toolCalls: [{ name: "write_todos", args: { todos } }] }),
    { id: "4", type: "error", content: "The quota ran out today" },
  ];
  const expected = {
    agent: "gemini",
    sessionId: "s1",
    model: "gemini-x",
    response: ANSWER,
    label: "Fix the race",
    todos: ["Test"],
    tokens: { input: 100, output: 70, cacheRead: 800, total: 970 },
  };

  test.each([
    ["lines", jsonl([header(), ...messages])],
    ["one object", JSON.stringify({ ...header(), messages }, null, 2)],
    ["one object on one line", JSON.stringify({ messages, ...header() })],
    ["one object, half written", JSON.stringify({ ...header(), messages }, null, 2).slice(0, -30)],
  ])("reads %s", async (_, content) => {
    expect(await read(content)).toMatchObject(expected);
  });

  test("replays replacements and rewinds, and counts what was rewound", async () => {
    const later = [
      reply("5", "A wrong turn.", { tokens }),
      reply("2", "The corrected answer.", { tokens }),
    ];
    expect((await read([header(), ...messages, ...later])).response).toBe("A wrong turn.");
    expect(await read([header(), ...messages, ...later, { $rewindTo: "3" }])).toMatchObject({
      response: "The corrected answer.",
      todos: [],
      tokens: { total: 1940 },
    });
    expect((await read([header(), ...messages, { $rewindTo: "?" }])).response).toBeUndefined();
  });

  test("a compression leaves its summary, and the label", async () => {
    const summary = "<state_snapshot>\nThe race is fixed.\n</state_snapshot>";
    const rewritten = [
      user("8", summary),
      reply("9", "Got it. Thanks for the additional context!"),
    ];
    expect(await read([header(), ...messages, { $set: { messages: rewritten } }])).toMatchObject({
      ...expected,
      response: summary,
      bestAvailable: true,
      coverage: "partial",
    });
  });

  test("knows a subagent", async () => {
    expect((await read([header({ kind: "subagent" }), ...messages])).subagent).toBe(true);
  });
});

describe("Cursor", () => {
  test("unwraps the query, strips the marker and takes the session from the file's name", async () => {
    const list = (merge: boolean, ...todos: object[]) => claude.tool("TodoWrite", { merge, todos });
    const records = [
      cursor("user", "<timestamp>Monday</timestamp>\n<user_query>\nFix the race\n</user_query>"),
      cursor("assistant", list(false, { id: "a", content: "Fix" }, { id: "b", content: "Test" })),
      cursor("assistant", "It holds the lock now.\n\n[REDACTED]", {
        type: "new",
        text: "Unknown.",
      }),
      cursor("assistant", "[REDACTED]", list(true, { id: "a", status: "completed" })),
      { type: "turn_ended", status: "success" },
    ];
    const path = scratchFolder().write("agent-transcripts/c1/c1.jsonl", jsonl(records));
    const transcript = await readTranscript(path);
    expect(transcript).toMatchObject({
      agent: "cursor",
      sessionId: "c1",
      label: "Fix the race",
      response: "It holds the lock now.",
      todos: ["Test"],
    });
    expect(transcript.tokens).toBeUndefined();
  });

  test("reads the older plain text", async () => {
    const lines =
      "user:\n<user_query>\nFix the race\n</user_query>\n\nassistant:\n[Thinking] Hmm\n  more\nIt holds the lock.\n\nAll pass.\n[Tool call] Read\n  path: a.ts\n";
    expect(await read(lines)).toMatchObject({
      agent: "cursor",
      label: "Fix the race",
      response: "It holds the lock.\n\nAll pass.",
    });
  });
});

describe("chat exports", () => {
  const nodes: Parameters<typeof chatGpt>[1] = [
    ["n1", null, "user", "Pick a cache"],
    ["n2", "n1", "assistant", "Use LRU here."],
    ["n3", "n2", "assistant", "search(cache)", { recipient: "browser" }],
    ["n4", "n1", "assistant", "Use LFU here."],
  ];

  test("ChatGPT: the newest conversation's current branch, else its newest leaf", async () => {
    const older = chatGpt("Old", [["n", null, "assistant", "An old answer."]], { update_time: 5 });
    const exported = (current_node: string) =>
      JSON.stringify([chatGpt("Cache", nodes, { current_node, update_time: 9 }), older]);
    expect(await read(exported("n3"))).toMatchObject({
      agent: "chatgpt",
      response: "Use LRU here.",
      label: "Pick a cache",
    });
    expect((await read(exported("gone"))).response).toBe("Use LFU here.");
  });

  test("Claude.ai: the blocks or the text, never both", async () => {
    const exported = JSON.stringify([claudeAi("Cache", "Pick a cache", "Use LRU here.")]);
    expect(await read(exported)).toMatchObject({ agent: "claude.ai", response: "Use LRU here." });
  });
});
