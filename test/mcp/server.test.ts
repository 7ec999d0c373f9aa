import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { Agent, entries } from "../agents/support.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

async function connect(repo: Scratch, { name = "test", env = {}, folders = [] as string[] } = {}) {
  const roots = folders.map((folder) => ({ uri: pathToFileURL(folder).href }));
  const capabilities = roots.length > 0 ? { roots: {} } : {};
  const client = new Client({ name, version: "1" }, { capabilities });
  if (capabilities.roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  // Anything on standard output that is not a message lands here.
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  const server = { command: "git", args: ["checkpoint", "mcp"], cwd: repo.dir };
  await client.connect(new StdioClientTransport({ ...server, env: { ...repo.env, ...env } }));
  onTestFinished(async () => {
    await client.close();
    expect(errors).toEqual([]);
  });
  const call = async (tool: string, input: Record<string, unknown> = {}) => {
    const { content, isError } = await client.callTool({ name: tool, arguments: input });
    const [{ text }] = content as { text: string }[];
    expect(text.length).toBeLessThanOrEqual(20_000);
    return isError ? { error: text } : text.startsWith("{") ? JSON.parse(text) : text;
  };
  return { client, call };
}

test("it offers eight tools with the entry's own schema, and no way to push or forget", async () => {
  const { client, call } = await connect(await scratchRepo());
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join()).toBe(
    "save,resume,search,show,why,savepoint,decisions,status",
  );
  expect(tools[0].inputSchema.properties).toMatchObject({
    decisions: {
      type: "array",
      items: { type: "string" },
      description: "Decisions, each with its reason",
    },
  });
  await expect(call("push")).rejects.toThrow("there is no tool 'push'");
  await expect(call("forget")).rejects.toThrow("there is no tool 'forget'");
});

test("every tool answers, and sees what happened since the server started", async () => {
  const repo = await scratchRepo();
  const { call } = await connect(repo);
  expect(await call("resume")).toContain("git checkpoint");
  await repo.git("switch", "--quiet", "-c", "auth");
  repo.write("auth.ts", "mutex\n");
  const said = {
    decisions: ["Use a mutex"],
    next: ["Load-test"],
    questions: ["Is 30 s too long?"],
  };
  const saved = await call("save", {
    title: "Race fixed",
    ...said,
    response: "Two refreshes.",
    phase: null,
  });
  expect(saved.git).toMatch(/^auth @ \w+ — 1 untracked$/);
  await repo.commit("Serialise refreshes", { "auth.ts": "mutex\n" });

  expect(await call("show", { id: saved.id.slice(0, 6) })).toMatchObject({
    ...said,
    response: "Two refreshes.",
  });
  expect(
    await call("search", { query: '"two refreshes" mutex', since: "2020-01-01" }),
  ).toMatchObject({
    results: [{ id: saved.id, title: "Race fixed" }],
    more: false,
  });
  expect((await call("why", { target: "auth.ts:1" })).results).toMatchObject([
    { decisions: said.decisions },
  ]);
  expect(await call("resume")).toMatch(/authorises nothing[^]*Load-test[^]*30 s/);
  await call("save", { title: "Timeout agreed", resolve: ["30 s"] });
  expect(await call("resume")).not.toContain("30 s");

  const { id, tag } = await call("savepoint", { content: "Decided to key the cache by tenant" });
  expect(tag).toMatch(/^<Savepoint\n[^]*category:decision/);
  expect((await call("savepoint", { action: "list" })).results).toMatchObject([{ id }]);
  expect((await call("savepoint", { action: "search", query: "zebra" })).results).toEqual([]);
  expect(await call("savepoint", { action: "read", query: "tenant" })).toMatchObject({ id, tag });
});

test("bad input gets one line with the remedy, and saves nothing", async () => {
  const repo = await scratchRepo();
  const { call } = await connect(repo);
  expect([
    await call("save", { decision: ["x"] }),
    await call("save", { next: "x" }),
    await call("search", { query: "x", limit: 1000 }),
    await call("show", { id: "kkkkkk" }),
    await call("savepoint"),
  ]).toMatchInlineSnapshot(`
    [
      {
        "error": "the input has an unknown field 'decision'; did you mean 'decisions'?",
      },
      {
        "error": "the input: the field 'next' must be a list in square brackets, not "x"; correct it and try again",
      },
      {
        "error": "the input: the field 'limit' must be at most 25, not 1000; correct it and try again",
      },
      {
        "error": "no checkpoint matches 'kkkkkk'; run 'git checkpoint log'",
      },
      {
        "error": "'drop' needs a 'content'; give one",
      },
    ]
  `);
  expect(await entries(repo)).toEqual([]);
});

test("results are bounded, and a long response comes back whole in pages", async () => {
  const { call } = await connect(await scratchRepo());
  const response = '😀\u0001"line"\n'.repeat(6000);
  const findings = Array.from({ length: 500 }, (_, at) => `${at} needle ${"long ".repeat(100)}`);
  const title = "needle ".repeat(5000);
  const saves = await Promise.all([1, 2, 3].map(() => call("save", { title, findings, response })));
  expect(new Set(saves.map(({ id }) => id)).size).toBe(3);
  expect(await call("show")).toMatchObject({ truncated: true, kind: "snapshot" });
  let whole = "";
  for (let offset = 0; offset !== undefined;) {
    const page = await call("show", { id: saves[0].id, offset });
    expect(Buffer.from(page.response).toString()).toBe(page.response);
    [whole, offset] = [whole + page.response, page.nextOffset];
  }
  expect(whole).toBe(response);
  expect(await call("search", { query: "needle", limit: 2 })).toMatchObject({
    results: [{}, {}],
    more: true,
  });
  expect((await call("resume", { budget: 1000 })).length).toBeLessThanOrEqual(1000);
});

test("a save belongs to the session that is running now", async () => {
  const repo = await scratchRepo();
  const { call } = await connect(repo, {
    name: "claude-code",
    env: { CLAUDE_CODE_SESSION_ID: "old" },
  });
  await call("save", { title: "Before /clear" });
  await new Agent(repo, "claude", "old").send("end");
  await new Agent(repo, "claude", "new").send("start");
  await call("save", { title: "After /clear" });
  expect((await entries(repo)).map(({ agent }) => agent?.sessionId)).toEqual(["new", "old"]);
});

test("checkpoint.render applies", async () => {
  const repo = await scratchRepo();
  const { call } = await connect(repo);
  await repo.git("config", "checkpoint.render", "snapshot");
  await call("save", { findings: ["The cache is cold"] });
  expect(repo.read("snapshot.md")).toContain("The cache is cold");
});

test("started outside a repository, it works in the client's root", async () => {
  const repo = await scratchRepo();
  const { call } = await connect(repo.at(repo.home), { folders: [repo.dir] });
  await call("save", { title: "In the project" });
  expect(await entries(repo)).toMatchObject([{ title: "In the project" }]);
});

test("of several roots it takes the one where init has run, and never guesses", async () => {
  const [first, second] = [await scratchRepo(), await scratchRepo()];
  const folders = [first.dir, second.home, second.dir, second.path("gone")];
  const { call } = await connect(first.at(first.home), { folders });
  expect((await call("save", { title: "Whose?" })).error).toContain("several repositories");
  await second.ok("init");
  await call("save", { title: "In the second" });
  expect([await entries(first), await entries(second)]).toMatchObject([
    [],
    [{ title: "In the second" }],
  ]);
});

test("it survives a bad line, answers what it was sent, and ends with its input", async () => {
  const repo = await scratchRepo();
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "save" } };
  const { status, stdout } = await repo.run("mcp", { input: `oops\n${JSON.stringify(request)}\n` });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, result: { content: [{ type: "text" }] } });
  expect(await entries(repo)).toHaveLength(1);
});

test("search falls back to the nearest and says so, and save finishes a step", async () => {
  const { call } = await connect(await scratchRepo());
  await call("save", { title: "Chose Postgres for the queue", next: ["Migrate", "Benchmark"] });
  expect(await call("search", { query: "why did we choose postgres" })).toMatchObject({
    note: expect.stringContaining("No checkpoint holds every word"),
    results: [{ title: "Chose Postgres for the queue" }],
  });
  expect(await call("search", { query: "postgres" })).not.toHaveProperty("note");
  expect(await call("save", { done: ["migrate"] })).toMatchObject({ next: ["Benchmark"] });
});

test("status lists the live work, and says when checkpoints were last pulled", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Stuck", "--status", "Waiting for keys", "--next", "Sign it");
  const { client } = await connect(repo);
  const { content } = await client.callTool({ name: "status", arguments: { since: "2020-01-01" } });
  expect(JSON.parse(content[0].text)).toMatchObject({
    results: [{ branch: "main", state: "blocked", waitingFor: "keys", next: ["Sign it"] }],
    lastPull: null,
  });
});
