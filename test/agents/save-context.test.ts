import { readdirSync, statSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { currentAgent, save, showCheckpoint } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { spoolFile } from "../support/stored.js";
import { Agent, RECORDED, spooled, writeTranscript } from "./support.js";

const ANSWER = 'The "zebra" password\nwas in the fixture all along.';
const openWith = (repo: Scratch, env: Record<string, string>) =>
  repo.open({ env: { ...repo.env, ...env } });
const responseOf = async (repo: Scratch, id: string) =>
  (await showCheckpoint(await repo.open(), id)).response?.toString();

async function afterOneTurn(id?: string) {
  const repo = await scratchRepo();
  const agent = new Agent(repo, "claude", id);
  await agent.send("start");
  await agent.send("turn", { text: ANSWER });
  return { repo, agent };
}

test.each([{ CLAUDE_CODE_SESSION_ID: "claude-1" }, {}])(
  "the next save absorbs the spool: %o",
  async (env) => {
    const { repo } = await afterOneTurn();
    const entry = await save(await openWith(repo, env), { title: "Found it" });
    expect(entry).toMatchObject({ responsePrivate: true, agent: { name: "claude" } });
    expect(entry.agent?.sessionId).toBe(env.CLAUDE_CODE_SESSION_ID);
    expect(await responseOf(repo, entry.id)).toBe(ANSWER);
    expect((await save(await openWith(repo, env))).responseInfo).toBeUndefined();
  },
);

test("no other save takes it", async () => {
  const { repo } = await afterOneTurn();
  const saved = [
    await save(await openWith(repo, { CODEX_THREAD_ID: "codex-1" })),
    await save(await openWith(repo, { CLAUDECODE: "1" }), { automatic: "restore" }),
    await save(await openWith(repo, { CLAUDECODE: "1" }), { kind: "commit" }),
  ];
  const own = await save(await repo.open(), { response: "My own words." });
  await repo.git("switch", "--quiet", "-c", "elsewhere");
  saved.push(await save(await repo.open()));
  expect(saved.filter(({ responseInfo }) => responseInfo)).toEqual([]);
  expect(own.responsePrivate).toBeUndefined();
  expect(spooled(repo)).toEqual([ANSWER]);
});

test("neither an absorbed response nor a hook's label reaches a remote", async () => {
  const { repo, agent } = await afterOneTurn();
  const env = { CLAUDE_CODE_SESSION_ID: agent.id };
  await agent.send("compact", {
    transcript_path: writeTranscript(repo, { request: "Hide the zebra" }),
  });
  await agent.send("turn", { text: "A second zebra was in the logs." });
  const entry = await save(await openWith(repo, env), {
    title: "Fixture cleaned",
    next: ["Rotate"],
  });
  expect(await responseOf(repo, entry.id)).toContain("second zebra");
  await repo.git("init", "--quiet", "--bare", "../remote.git");
  await repo.git("remote", "add", "origin", "../remote.git");
  await repo.ok("push", "--with-responses");
  const objects = await repo.git(
    "-C",
    "../remote.git",
    "cat-file",
    "--batch-all-objects",
    "--batch",
  );
  expect(objects).toContain("Fixture cleaned");
  expect(objects).not.toMatch(/zebra|refresh path|claude-1/);
});

test("a session id cannot choose a path, and the spool is the user's alone", async () => {
  const { repo } = await afterOneTurn("../../../escaped");
  const names = readdirSync(repo.path(".git/checkpoint/spool"));
  expect(names).toEqual([expect.stringMatching(/^[0-9a-f]{32}\.json$/)]);
  const { mode } = statSync(repo.path(".git/checkpoint/spool", names[0]));
  if (process.platform !== "win32") expect(mode & 0o077).toBe(0);
});

test("a spool goes when it holds a purged text, and after 30 days", async () => {
  const { repo, agent } = await afterOneTurn();
  const purge = (input: string) =>
    repo.run("forget", "--purge", "--matching", "-", "--yes", { input });
  expect((await purge("giraffe")).status).toBe(1);
  expect(spooled(repo)).toHaveLength(1);
  expect((await purge('"zebra" password\nwas')).stdout).toContain("1 spooled response");
  expect(spooled(repo)).toEqual([]);
  await agent.send("turn", { text: "A later answer, about giraffes." });
  utimesSync(repo.path(spoolFile(agent.id)), 0, 0);
  expect(spooled(repo)).toHaveLength(1);
  await new Agent(repo, "codex").send("start");
  expect(spooled(repo)).toEqual([]);
});

test("a damaged spool never stops a save", async () => {
  const { repo, agent } = await afterOneTurn();
  repo.write(spoolFile(agent.id), '{"response": 7');
  expect((await save(await repo.open(), { title: "Kept" })).responseInfo).toBeUndefined();
});

test("an agent that gives its shell no id is known by its hooks, unless two are running", async () => {
  const repo = await scratchRepo();
  const current = async () => currentAgent(await openWith(repo, { GEMINI_CLI: "1" }));
  const [first, second] = ["a", "b"].map((id) => new Agent(repo, "gemini", id));
  await first.send("start");
  expect(await current()).toEqual({ name: "gemini", sessionId: "a" });
  await second.send("start");
  expect(await current()).toEqual({ name: "gemini", sessionId: "b" });
  await first.send("turn");
  await second.send("turn");
  expect(await current()).toEqual({ name: "gemini" });
});

test("an id that went stale, or that an inner agent inherited, gives way", async () => {
  const repo = await scratchRepo();
  await new Agent(repo, "codex").send("start");
  await new Agent(repo, "claude", "old").send("end");
  await new Agent(repo, "claude", "new").send("start");
  const env = { CLAUDE_CODE_SESSION_ID: "old", CODEX_THREAD_ID: "codex-1" };
  expect(currentAgent(await openWith(repo, env))).toEqual({ name: "claude", sessionId: "new" });
});

test("--transcript fills in what no flag gave", async () => {
  const repo = await scratchRepo();
  const path = writeTranscript(repo);
  const entry = await repo.json("save", "--transcript", path);
  expect(entry).toMatchObject({
    session: "Fix the token refresh race",
    next: ["Load-test the refresh path"],
    nextInferred: true,
    coverage: "full-visible-context",
    tokens: RECORDED.tokens,
    agent: { name: "claude", sessionId: "claude-1", model: RECORDED.model },
  });
  expect(await responseOf(repo, entry.id)).toBe(
    "The race came from two refreshes sharing one token.",
  );
  const flags = ["--session", "mine", "--next", "Ship", "--response-file", "-"];
  const given = await repo.json("save", "--transcript", path, ...flags, { input: "Mine." });
  expect(given).toMatchObject({ session: "mine", next: ["Ship"] });
  expect(given.nextInferred).toBeUndefined();
  expect(await responseOf(repo, given.id)).toBe("Mine.");
});

test("--transcript auto takes the caller's own, else the newest, and nothing else reads one", async () => {
  const repo = await scratchRepo();
  const auto = async (env = {}) => save(await openWith(repo, env), {}, { transcript: "auto" });
  await expect(auto()).rejects.toThrow("found no agent's transcript");
  const folder = `${repo.home}/.claude/projects/${repo.dir.replace(/[^a-zA-Z0-9]/g, "-")}`;
  const [older] = ["older", "newer"].map((sessionId) =>
    writeTranscript(repo, { path: `${folder}/${sessionId}.jsonl`, sessionId }),
  );
  utimesSync(older, new Date(Date.now() - 60_000), new Date(Date.now() - 60_000));
  const env = { CLAUDE_CODE_SESSION_ID: "older" };
  expect((await save(await openWith(repo, env))).responseInfo).toBeUndefined();
  expect((await auto()).agent?.sessionId).toBe("newer");
  expect((await auto(env)).agent?.sessionId).toBe("older");
});
