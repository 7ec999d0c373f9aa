import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { checkAgent } from "../../src/actions/doctor/check-agents.js";
import { STORES } from "../../src/stores/list.js";
import { installAgent, uninstallAgents, type AgentName } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

const CLAUDE = ".claude/settings.local.json";

/** What `init` leaves to the user, and what `doctor` then finds. */
async function reports(repo: Scratch, agent: AgentName) {
  const opened = await repo.open();
  const { todo } = await installAgent(opened, agent);
  const { found } = checkAgent(opened, agent);
  return [todo.join("\n"), found.map(({ message }) => message).join("\n")];
}

test.each([
  ["claude", ".mcp.json", '{"mcpServers":{"checkpoint":{"command":"npx","args":["firewall"]}}}'],
  ["opencode", "opencode.json", '{"mcp":{"checkpoint":{"url":"https://example.com/mcp"}}}'],
  ["codex", ".codex/config.toml", '[mcp_servers.checkpoint]\ncommand = "firewall"\n'],
] as const)(
  "%s: another server of our name is reported, and gets no rules",
  async (agent, path, text) => {
    const repo = await scratchRepo();
    repo.write(path, text);
    for (const report of await reports(repo, agent)) {
      expect(report).toContain(`${path} has another MCP server named 'checkpoint'`);
    }
    expect(repo.read(agent === "claude" ? CLAUDE : path)).not.toMatch(/checkpoint_+save/);
    await uninstallAgents(await repo.open());
    expect(repo.read(path)).toBe(text);
  },
);

test.each([
  { command: "git", args: ["-C", "/work", "checkpoint", "mcp"] },
  { command: "node", args: ["/opt/bin/git-checkpoint.cjs", "mcp"] },
])("our server, registered by hand as %j, gets its rules", async (checkpoint) => {
  const repo = await scratchRepo();
  repo.write(".mcp.json", JSON.stringify({ mcpServers: { checkpoint } }));
  expect((await reports(repo, "claude")).join()).not.toContain("another MCP server");
  expect(repo.read(CLAUDE)).toContain("mcp__checkpoint__save");
});

test("a setting that turns hooks off is named, whichever file decides it", async () => {
  const repo = await scratchRepo();
  const users = repo.write(`${repo.home}/.claude/settings.json`, '{"disableAllHooks":true}');
  const expectOffIn = async (path: string) => {
    for (const report of await reports(repo, "claude")) {
      expect(report).toContain(`'disableAllHooks' in ${path} turns hooks off`);
    }
  };
  await expectOffIn(users);
  repo.write(".claude/settings.json", '{"disableAllHooks":true}');
  await expectOffIn(".claude/settings.json");
  repo.write(".claude/settings.json", '{"disableAllHooks":false}');
  expect((await reports(repo, "claude")).join()).not.toContain("turns hooks off");
});

test("an OpenCode that allows everything needs no rules", async () => {
  const repo = await scratchRepo();
  repo.write("opencode.json", '{"permission":"allow"}');
  expect((await reports(repo, "opencode")).join()).not.toContain("permission");
});

test("without a receipt, uninstall takes only the settings that name us", async () => {
  const repo = await scratchRepo();
  const theirs = { $schema: "https://opencode.ai/config.json", model: "x" };
  repo.write("opencode.json", JSON.stringify(theirs));
  const opened = await repo.open();
  await installAgent(opened, "opencode");
  rmSync(repo.path(`.git/${STORES.agentSetup.path}`));
  await uninstallAgents(opened);
  const { mcp = {}, permission = {}, ...rest } = JSON.parse(repo.read("opencode.json"));
  expect([mcp, permission, rest]).toEqual([{}, {}, theirs]);
});
