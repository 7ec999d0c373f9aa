import fc from "fast-check";
import { expect, test } from "vitest";
import { chatMessages } from "../../src/agents/transcripts/chats.js";
import { readSession } from "../../src/agents/transcripts/read.js";
import { readRecords } from "../../src/agents/transcripts/records.js";
import { UserError } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { chatGpt, claude, claudeAi, codex, cursor, gemini, jsonl, read } from "./records.js";
import { copilot, opencode, pi } from "./stores.js";

const SEEDS = [
  [
    claude.user("u", null, "Fix it"),
    claude.reply("a", "u", claude.tool("TodoWrite", { todos: [{ content: "Test" }] }), {
      usage: { input_tokens: 1 },
    }),
    claude.user("r", "a", claude.result(), { toolUseResult: { task: { id: "1", subject: "Go" } } }),
    claude.reply("b", "r", "An answer."),
  ],
  [
    codex.meta(),
    codex.say("user", "Fix it"),
    codex.count(9, 8, 5),
    codex.event({ type: "thread_rolled_back", num_turns: 1 }),
  ],
  [
    gemini.header(),
    gemini.reply("1", "An answer.", { tokens: { input: 1 } }),
    { $set: { messages: [gemini.user("2", "Go")] } },
    { $rewindTo: "2" },
  ],
  [cursor("user", "<user_query>Go</user_query>"), cursor("assistant", "An answer.[REDACTED]")],
  [
    chatGpt("Loop", [
      ["a", "c", "user", "Go"],
      ["b", "a", "tool", "x"],
      ["c", "b", "assistant", "An answer."],
    ]),
  ],
  [claudeAi("Chat", "Go", "An answer.")],
  [
    copilot.start(),
    copilot.user("Go"),
    copilot.reply("Looking.", copilot.tool("a", "update_todo", { todos: "- [ ] Test" })),
    copilot.result("a", "ok"),
    { type: "session.usage_record", data: { usage: { inputTokens: 1 } } },
  ],
  [
    pi.header(),
    ...pi.chain([pi.user("Go"), pi.tool("a", "bash", { command: "make" }), pi.result("a", "ok")]),
    pi.reply("An answer.", "stop", { usage: { input: 1 } }),
  ],
  [
    { info: { id: "ses_1", directory: "/work", tokens: { input: 1 } } },
    opencode.user("Go"),
    opencode.tool(
      "question",
      { questions: [{ question: "A?" }] },
      { metadata: { answers: [["B"]] } },
    ),
    opencode.reply("An answer.", "stop", { time: { completed: 1 } }),
  ],
];

/** A copy in which the chosen values, counted in order, are replaced. */
function mutate(value: unknown, swaps: Map<number, unknown>, seen = { count: 0 }): unknown {
  if (swaps.has(++seen.count) && seen.count > 1) return swaps.get(seen.count);
  if (Array.isArray(value)) return value.map((item) => mutate(item, swaps, seen));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mutate(item, swaps, seen)]),
  );
}

test("any value in any place gives a well-formed answer", async () => {
  const swaps = fc.array(fc.tuple(fc.nat(60), fc.jsonValue({ maxDepth: 2 })), { maxLength: 6 });
  const property = fc.asyncProperty(fc.constantFrom(...SEEDS), swaps, async (seed, changes) => {
    const chunks = [Buffer.from(jsonl(mutate(seed, new Map(changes)) as unknown[]))];
    const { dialogue, tokens = {} } = (await readSession(chunks))?.session ?? {};
    expect(typeof (dialogue?.response?.text ?? "")).toBe("string");
    expect(dialogue?.todos.filter(({ text }) => typeof text !== "string") ?? []).toEqual([]);
    expect(
      Object.values(tokens).every((count) => Number.isInteger(count) && Number(count) >= 0),
    ).toBe(true);
    for (const kind of ["export", "transcript"] as const) {
      const said = await collect(chatMessages(chunks, { path: "", kind, holding: /./ }));
      expect(said.every(({ text }) => typeof text === "string")).toBe(true);
    }
  });
  await fc.assert(property, { seed: 8, numRuns: 1500 });
});

test("any bytes are read or refused in one line", async () => {
  const start = fc.constantFrom(
    "",
    "[{",
    "{\n",
    "user:\n",
    "\x1f\x8b",
    "\xff\xfe",
    jsonl(SEEDS[0]),
  );
  const property = fc.asyncProperty(
    start,
    fc.uint8Array({ maxLength: 200 }),
    async (head, bytes) => {
      const outcome = await read(Buffer.concat([Buffer.from(head, "latin1"), bytes])).catch(
        (error) => error,
      );
      expect(outcome instanceof UserError || Array.isArray(outcome.todos)).toBe(true);
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 150 });
});

test("a document's items come out as JSON.parse gives them, wherever the chunks are cut", async () => {
  const items = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), {
    maxLength: 5,
  });
  const property = fc.asyncProperty(
    items,
    fc.boolean(),
    fc.integer({ min: 1, max: 30 }),
    async (list, wrapped, size) => {
      const bytes = Buffer.from(
        JSON.stringify(wrapped ? { a: [{}], messages: list, z: 1 } : list, null, size % 3),
      );
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const found: unknown[] = [];
      for await (const batch of readRecords(chunks, { limit: 1e6, layout: "document" })) {
        for (const { record } of batch) found.push(record);
      }
      const plain = JSON.parse(JSON.stringify(list));
      expect(found).toEqual(
        wrapped ? [{ a: [{}], messages: [] }, ...plain, { "": [], z: 1 }] : plain,
      );
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 300 });
});
