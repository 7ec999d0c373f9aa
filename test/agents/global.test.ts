import { readdirSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, test } from "vitest";
import { AGENTS, inspectAgents, uninstallRepository } from "../../src/index.js";
import { init, uninstall } from "../hooks/support.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";
import { Agent, entries, injected, type AgentEvent } from "./support.js";

const namesUnder = (path: string) => readdirSync(path, { recursive: true }).sort();

/** Runs the commands that the user's settings, and the project's if it has any, list for an event. */
async function fire(agent: Agent, event: AgentEvent, more = {}) {
  const { repo } = agent;
  const payload = agent.payload(event, more);
  const files = [`${repo.home}/.claude/settings.json`, ".claude/settings.local.json"];
  const runs = files
    .filter((path) => repo.exists(path))
    .map(async (path) => {
      const [{ hooks }] = JSON.parse(repo.read(path)).hooks[payload.hook_event_name as string];
      const result = await repo.exec("sh", "-c", hooks[0].command, {
        input: JSON.stringify(payload),
      });
      expect(result.stderr).toBe("");
      return injected(JSON.parse(result.stdout));
    });
  return (await Promise.all(runs)).filter(Boolean);
}

async function toolsIn(repo: Scratch) {
  const { dir, env, home } = repo;
  const { command, args } = JSON.parse(repo.read(`${home}/.claude.json`)).mcpServers.checkpoint;
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, cwd: dir, env }));
  return (await client.listTools().finally(() => client.close())).tools.length;
}

test("every agent is set up outside a repository, once, and uninstall leaves the home as it was", async () => {
  const folder = scratchFolder();
  const theirs = folder.write(`${folder.home}/.claude.json`, '{\n  "mcpServers": {},\n  "a": 1\n}');
  folder.env.CODEX_HOME = `${folder.home}/elsewhere`;
  const before = [namesUnder(folder.home), folder.read(theirs)];
  const options = { agents: AGENTS, global: true };
  expect((await init(folder, options)).problems).toEqual([]);
  expect((await init(folder, options)).changes).toEqual([]);
  const opened = await folder.open();
  expect(inspectAgents(opened, options)).toMatchObject(
    AGENTS.map((agent) => ({ agent, missing: [] })),
  );
  expect(folder.read(`${folder.home}/elsewhere/config.toml`)).toContain('"mcp", "--global"]');
  expect([namesUnder(folder.dir), folder.warnings]).toEqual([[], []]);
  await uninstallRepository(opened, { global: true });
  expect([namesUnder(folder.home), folder.read(theirs)]).toEqual(before);
});

test("it serves every worktree where init has run, and nothing else", async () => {
  const repo = await scratchRepo();
  await init(repo, { agents: ["claude"], global: true });
  await repo.checkpoint("Before", "--decision", "Keep the lexer");
  await repo.git("worktree", "add", "--quiet", "../linked");
  await repo.git("init", "--quiet", "../other");
  const [linked, other] = [repo.at("../linked"), repo.at("../other")];
  expect(await fire(new Agent(linked), "start")).toEqual([
    expect.stringContaining("Keep the lexer"),
  ]);
  expect([await toolsIn(linked), await toolsIn(other)]).toEqual([8, 0]);
  const before = repo.fingerprints("..", /^$/);
  for (const place of [other, repo.at(repo.home)]) {
    for (const event of ["start", "prompt", "end"] as const) await fire(new Agent(place), event);
  }
  expect(repo.fingerprints("..", /^$/)).toEqual(before);
  await uninstall(repo);
  expect(await fire(new Agent(repo), "start")).toEqual([]);
});

test("beside the project's hooks, each start gets one brief and each event one save", async () => {
  const repo = await scratchRepo();
  for (const global of [true, false]) await init(repo, { agents: ["claude"], global });
  await repo.checkpoint("Before");
  const agent = new Agent(repo);
  for (const source of ["startup", "compact", "compact"]) {
    expect(await fire(agent, "start", { source })).toHaveLength(1);
  }
  repo.write("a.ts", "one\n");
  await fire(agent, "prompt");
  repo.write("a.ts", "three\n");
  await fire(agent, "turn", { text: "The parser has three faults." });
  await fire(agent, "end");
  expect((await entries(repo)).map(({ automatic }) => automatic)).toEqual([
    "end",
    "prompt",
    undefined,
  ]);
});

test("--global needs an agent", async () => {
  expect(await (await scratchRepo()).run("init", "--global")).toMatchObject({ status: 129 });
});
