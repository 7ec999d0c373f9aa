import { describe, expect, test } from "vitest";
import { readSessionFile } from "../../src/agents/transcripts/read.js";
import { findTranscript, readTranscript } from "../../src/index.js";
import { entries } from "../agents/support.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";
import { Caller } from "./callers.js";
import { read } from "./records.js";
import { hasSqlite3, insert, sqlite3 } from "./sqlite3.js";
import { opencode, writeOpenCode } from "./stores.js";

const { user, reply, tool } = opencode;
const ANSWER = "The parser now handles 3 cases.";
const tokens = { input: 600, output: 40, reasoning: 10, cache: { read: 400, write: 0 } };
const SESSION = [
  user('"Fix the \\"new\\" parser"'),
  tool("todowrite", { todos: [{ content: "Lex", status: "pending" }] }),
  tool("todowrite", { todos: [{ content: "Refused" }] }, { status: "error", error: "No" }),
  reply("A summary of 2 steps.", "stop", { summary: true, tokens }),
  user("Continue if you have next steps", { synthetic: true }),
  reply(ANSWER, "stop", { tokens }),
];
const EXPECTED = {
  ...{ agent: "opencode", sessionId: "ses_1", model: "m", request: 'Fix the "new" parser' },
  ...{ response: ANSWER, todos: ["Lex"], coverage: "partial" },
  tokens: { input: 1200, output: 100, cacheRead: 800, total: 2100 },
};

test("what `opencode export` prints is read", async () => {
  const exported = { info: { id: "ses_1", directory: "/work" }, messages: SESSION };
  expect(await read(JSON.stringify(exported, null, 2))).toMatchObject(EXPECTED);
});

describe.skipIf(!hasSqlite3)("its database", () => {
  test("reads as its export does", async () => {
    const path = writeOpenCode(scratchFolder(), "ses_1", SESSION);
    expect(await readTranscript(path)).toMatchObject(EXPECTED);
  });

  test("what /undo took back is left out, and a request outlasts its diffs", async () => {
    const asked = user("Fix it all", {}, { summary: { diffs: ["x".repeat(200_000)] } });
    const messages = [asked, reply(ANSWER), user("Rewrite it"), reply("It is 9 files now.")];
    const session = { revert: { messageID: "msg_ses_1_000002" } };
    const path = writeOpenCode(scratchFolder(), "ses_1", messages, { session });
    expect(await readTranscript(path)).toMatchObject({ request: "Fix it all", response: ANSWER });
  });

  test("refusals, answers, patches and an interruption", async () => {
    const error =
      "The user rejected permission to use this specific tool call with the following feedback: Keep it";
    const path = writeOpenCode(scratchFolder(), "ses_1", [
      user("Pick a cache"),
      tool(
        "question",
        { questions: [{ question: "Which?" }] },
        { metadata: { answers: [["LRU"]] } },
      ),
      tool("bash", { command: "rm x" }, { status: "error", error }),
      tool("apply_patch", { patchText: "*** Begin Patch\n*** Update File: a.go\n" }),
      tool(
        "bash",
        { command: "make" },
        { output: "User aborted the command", metadata: { exit: null } },
      ),
      reply("", "", { error: { name: "MessageAbortedError" } }),
    ]);
    const { turn, refused } = (await readSessionFile(path)).dialogue.progress;
    expect(refused).toEqual(["rm x"]);
    expect(turn).toMatchObject({ ending: "interrupted", edited: ["a.go"] });
    expect(turn.additions.map(({ text }) => text)).toEqual(["Which? → LRU", "Keep it"]);
    expect(turn.steps.at(-1)).toMatchObject({ text: "make", outcome: "pending" });
  });

  test("a skim keeps the session's own count and to-dos, and says when the request is out of sight", async () => {
    const reads = (count: number) =>
      Array.from({ length: count }, () => tool("read", { filePath: "a" }));
    const messages = [user("Tidy the CLI"), ...reads(100), user("Now the docs"), ...reads(800)];
    const path = writeOpenCode(scratchFolder(), "ses_1", messages, {
      session: { tokens_input: 9 },
    });
    sqlite3(
      path.split("#")[0],
      insert("todo", { session_id: "ses_1", content: "Lex", position: 0 }),
    );
    expect(await readSessionFile(path, { glance: true })).toMatchObject({
      partial: true,
      facts: { abridged: true, todos: ["Lex"], tokens: { total: 9 } },
    });
    expect(await readSessionFile(path, { quick: true })).toMatchObject({
      ...{ partial: false, lacksSteps: false },
      dialogue: { progress: { turn: { request: "Now the docs" } } },
    });
  });

  test("only this work tree's main sessions are found, also when the file alone is named", async () => {
    const repo = await scratchRepo();
    const put = (id: string, time: number, session = {}) =>
      writeOpenCode(repo, id, [user(`Work on ${id}`), reply(ANSWER)], { time, session });
    const elsewhere = put("ses_0", 5000, { directory: `${repo.dir}-2` });
    const [file] = elsewhere.split("#");
    expect((await repo.run("save", "--transcript", file)).stderr).toContain(
      "no session of this work tree",
    );
    const [, newest] = [put("ses_1", 1000), put("ses_2", 2000, { directory: repo.path("src") })];
    put("ses_3", 3000, { parent_id: "ses_2" });
    expect(await findTranscript(await repo.open())).toBe(newest);
    expect(await findTranscript(await repo.open(), { sessionId: "ses_0" })).toBe(elsewhere);
    expect((await repo.json("save", "--transcript", file)).agent.sessionId).toBe("ses_2");
    await expect(readTranscript(`${file}#ses_9`)).rejects.toThrow("holds no session 'ses_9'");
    sqlite3(repo.path("other.db"), "CREATE TABLE t (a);");
    await expect(readTranscript(repo.path("other.db"))).rejects.toThrow("not one of an agent's");
  });

  test("a killed session is saved once, however busy the database stays", async () => {
    const repo = await scratchRepo();
    await new Caller(repo, "opencode", "ses_1").send("start");
    writeOpenCode(repo, "ses_1", [user("Fix the parser"), tool("edit", { filePath: "a.go" })]);
    await new Caller(repo, "opencode", "ses_2").send("start");
    for (const title of ["One", "Two"]) {
      writeOpenCode(repo, "ses_2", [user(title)]);
      await repo.checkpoint(title, { env: { OPENCODE_SESSION_ID: "ses_2" } });
    }
    expect((await entries(repo)).map(({ title }) => title)).toEqual([
      "Two",
      "One",
      "Fix the parser",
    ]);
  });
});
