import { expect, test } from "vitest";
import { tagsInText } from "../../src/formats/savepoints/text-source.js";
import { savepointsIn } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { scratchFolder } from "../support/scratch.js";
import { chatGpt, claude, claudeAi, codex, cursor, gemini, jsonl } from "../transcripts/records.js";
import { importedFrom } from "./imported.js";
import { tag } from "./tags.js";

const SAID = `So that is settled.\n\n\`\`\`\n${tag("Café locks")}\n\`\`\``;
const QUOTED = tag("Only quoted");

async function find(content: string | Buffer, name = "notes.md") {
  const warnings: string[] = [];
  const reporter = { warn: (message: string) => void warnings.push(message), progress() {} };
  const path = scratchFolder().write(name, content);
  const found = await collect(savepointsIn(path, { reporter }));
  return Object.assign(found, { warnings, path });
}

const CHAT_GPT = chatGpt("Locks", [
  ["a", null, "user", "Which lock?"],
  ["t", "a", "tool", QUOTED],
  ["h", "t", "assistant", QUOTED, { metadata: { is_visually_hidden_from_conversation: true } }],
  ["b", "h", "assistant", SAID],
  ["c", "b", "user", "Go on"],
  ["d", "a", "assistant", "A regenerated answer."],
]);

test.each([
  [
    "claude",
    jsonl([
      claude.user("m", null, QUOTED, { isMeta: true }),
      claude.user("a", "m", "Which lock?"),
      claude.reply("t", "a", [
        { type: "thinking", thinking: QUOTED },
        claude.tool("Write", { content: QUOTED }),
      ]),
      claude.user("r", "t", claude.result("t1", QUOTED)),
      claude.reply("b", "r", SAID),
      claude.user("c", "b", "Go on"),
    ]),
  ],
  [
    "codex",
    jsonl([
      codex.meta(),
      codex.say("developer", QUOTED),
      codex.say("user", "Which lock?"),
      codex.event({ type: "agent_message", message: SAID }),
      codex.say("assistant", SAID),
      codex.say("user", "Go on"),
    ]),
  ],
  [
    "gemini",
    JSON.stringify(
      {
        ...gemini.header(),
        messages: [
          gemini.user("1", "Which lock?"),
          gemini.reply("2", SAID),
          gemini.user("3", "Go on"),
        ],
      },
      null,
      2,
    ),
  ],
  [
    "cursor",
    jsonl([cursor("user", "Which lock?"), cursor("assistant", SAID), cursor("user", "Go on")]),
  ],
  ["chatgpt", `\ufeff${JSON.stringify([chatGpt("Other", []), CHAT_GPT], null, 1)}`],
  ["chatgpt", JSON.stringify({ conversations: [CHAT_GPT] }, null, 1)],
  ["chatgpt", JSON.stringify(CHAT_GPT)],
  [
    "chatgpt",
    JSON.stringify([chatGpt("Long", [["a", null, "user", "x".repeat(600_000)]]), CHAT_GPT]),
  ],
  ["claude.ai", JSON.stringify([claudeAi("Locks", "Which lock?", SAID, "Go on")])],
])(
  "%s: finds what was said, with the talk around it, and imports it as private",
  async (format, content) => {
    const found = await find(content, "file.json");
    expect([...found]).toMatchObject([
      {
        ...{ text: tag("Café locks"), source: { format, chat: true } },
        before: ["user: Which lock?", "assistant: So that is settled."],
        after: ["user: Go on"],
      },
    ]);
    expect(await importedFrom(found.path)).toMatchObject({
      kind: "savepoint",
      title: "Café locks",
      createdAt: "2026-03-01T10:00:00Z",
      private: true,
    });
  },
);

test("an export that was cut short gives what it holds, and a warning", async () => {
  const found = await find(
    JSON.stringify([CHAT_GPT, CHAT_GPT]).slice(0, -50),
    "conversations.json",
  );
  expect(found).toHaveLength(1);
  expect(found.warnings).toEqual([expect.stringContaining("ends in the middle")]);
});

test.each([
  ["a BOM and CRLF", Buffer.from(`\ufeff${SAID.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", Buffer.from(`\ufeff${SAID}`, "utf16le")],
  ["Windows-1252", Buffer.from(SAID, "latin1")],
])("Markdown with %s gives the clean file's entry", async (_, bytes) => {
  const [clean, found] = [await find(SAID), await find(bytes)];
  expect(found[0]).toMatchObject({
    savepoint: clean[0].savepoint,
    source: { line: 4, chat: false },
    before: ["So that is settled."],
  });
  expect((await importedFrom(found.path)).id).toBe((await importedFrom(clean.path)).id);
});

const WRAPPED = JSON.stringify({ conversations: [CHAT_GPT] });

test("a wrapped export is read on one line too", async () => {
  const [[compact], [spread]] = [
    await find(WRAPPED, "file.json"),
    await find(JSON.stringify(JSON.parse(WRAPPED), null, 1), "file.json"),
  ];
  const { text, savepoint, before, after } = spread;
  expect(compact).toMatchObject({
    text,
    savepoint,
    before,
    after,
    source: { format: "chatgpt", chat: true },
  });
});

test("an entry with only conversations is not taken for a wrapped export", async () => {
  const line = JSON.stringify({ conversations: [{ id: "locks", title: "Lock per user" }] });
  const folder = scratchFolder();
  await folder.ok("import", folder.write("file.json", line));
  expect(await folder.lines("log")).toMatchObject([{ conversations: [{ id: "locks" }] }]);
});

test("a wrapped export on one line is imported", async () => {
  const entry = await importedFrom(scratchFolder().write("file.json", WRAPPED));
  expect(entry).toMatchObject({ title: "Café locks", private: true });
});

test("Markdown is chat history when its name or its speakers say so", async () => {
  const isChat = async (text: string, name?: string) => (await find(text, name))[0].source.chat;
  expect(await isChat(SAID, "claude_ai_2026.md")).toBe(true);
  expect(await isChat(`## Assistant\n\n${SAID}`)).toBe(true);
  expect(await isChat(`**You:** Which lock?\n\n${SAID}`)).toBe(true);
  expect(await isChat(`You need a lock.\n\n${SAID}`, "2026-03-01__claude-skill.md")).toBe(false);
});

test("a tag with no usable timestamp takes its message's or its file name's", async () => {
  const undated = tag("Undated").replace(/timestamp.*/, "timestamp:01/03/2026");
  const named = await find(undated, "2026-02-02__undated.md");
  expect(named[0].time.toISOString()).toBe("2026-02-02T00:00:00.000Z");
  expect(named.warnings).toEqual([expect.stringContaining("cannot tell the date '01/03/2026'")]);
  const [said] = await find(JSON.stringify([claudeAi("Chat", undated)]));
  expect(said.time.toISOString()).toBe("2026-01-01T00:00:01.000Z");
});

test("a long text gives each tag once, on its line, wherever the chunks are cut", async () => {
  const contents = Array.from({ length: 1500 }, (_, at) => `日本語 ${at}`);
  const bytes = Buffer.from(
    contents.map((content) => `Prose é.\n${tag(`${content}\n\n  More.`)}\n`).join(""),
  );
  for (const size of [4099, 70_001]) {
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    const found = await collect(tagsInText(chunks));
    expect(
      found.map(({ savepoint, line, before }) => [
        savepoint.content,
        savepoint.body,
        line,
        before.at(-1),
      ]),
    ).toEqual(contents.map((content, at) => [content, "More.", at * 10 + 2, "Prose é."]));
  }
});

test("a folder is searched below, but not its dependencies or binary files", async () => {
  const folder = scratchFolder();
  folder.write(".savepoints/2026-03-01__one.md", tag("One"));
  folder.write("deep/er/two.TXT", tag("Two"));
  folder.write("node_modules/x/README.md", QUOTED);
  folder.write("image.png", QUOTED);
  folder.write("broken.jsonl.gz", Buffer.from("1f8b0800", "hex"));
  const found = await collect(savepointsIn(folder.dir, await folder.open()));
  expect(found.map(({ savepoint }) => savepoint.content)).toEqual(["One", "Two"]);
  expect(folder.warnings).toEqual([expect.stringContaining("broken.jsonl.gz")]);
});
