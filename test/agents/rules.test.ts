import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { ALLOWED_COMMANDS, ALLOWED_TOOLS, WRITING_FLAG } from "../../src/agents/allowed.js";
import { COMMAND_NAMES, loadCommand } from "../../src/cli/registry.js";
import { installAgent } from "../../src/index.js";
import { PROJECT } from "../support/environment.mjs";
import { scratchRepo } from "../support/scratch.js";

const READING = ["resume", "status", "decisions", "search", "why", "log", "show", "diff"];

test("Claude Code's rules are all named, and let only reading and saving through", async () => {
  const repo = await scratchRepo();
  const { changes } = await installAgent(await repo.open(), "claude");
  const { allow, ask } = JSON.parse(repo.read(".claude/settings.local.json")).permissions;
  expect(changes[0].details).toEqual([
    ...allow.map((rule: string) => `allows ${rule}`),
    ...ask.map((rule: string) => `asks before ${rule}`),
  ]);
  const matches = (rules: string[], words: string) =>
    rules.some((rule) =>
      new RegExp(`^${rule.replace(/[()]/g, "\\$&").replaceAll("*", ".*")}$`).test(
        `Bash(git checkpoint ${words})`,
      ),
    );
  const runs = (words: string) => matches(allow, words) && !matches(ask, words);
  const allowed = COMMAND_NAMES.filter((name) => runs(`${name} x`));
  expect(allowed.sort()).toEqual([...READING, "save", "savepoint"].sort());
  expect(["-m x", "--private -m x", "-m x --render memory"].map(runs)).toEqual([true, true, false]);
});

test("no allowed command has another flag that names a file to write", async () => {
  const writing = [];
  for (const name of ALLOWED_COMMANDS.filter((word) => !word.startsWith("-"))) {
    const flags = Object.keys((await loadCommand(name))!.flags);
    const suspects = flags.filter((flag) =>
      /output|render|write|force|fix|push|pull|fetch/.test(flag),
    );
    writing.push(...suspects.map((flag) => `${name} --${flag}`));
  }
  expect(writing).toEqual([`save ${WRITING_FLAG}`]);
});

test("a line that starts with a flag never runs another command", async () => {
  const repo = await scratchRepo();
  const { id } = await repo.checkpoint("Kept");
  for (const flags of [["--private"], ["-m", "x"]]) {
    expect((await repo.run(...flags, "forget", id)).status).toBe(129);
  }
  expect(await repo.lines("log")).toMatchObject([{ id }]);
});

test("every MCP tool is one that was chosen, since Gemini CLI trusts the server whole", () => {
  const tools = readdirSync(`${PROJECT}/src/mcp/tools`).map((name) => name.replace(".ts", ""));
  expect(tools.sort()).toEqual([...ALLOWED_TOOLS].sort());
});

test("Gemini CLI gets no `tools.allowed`, which would deny it every other command", async () => {
  const repo = await scratchRepo();
  await installAgent(await repo.open(), "gemini");
  const settings = JSON.parse(repo.read(".gemini/settings.json"));
  expect(Object.keys(settings)).toEqual(["hooks", "mcpServers"]);
  expect(settings.mcpServers.checkpoint.trust).toBe(true);
});
