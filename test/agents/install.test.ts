import { lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { AGENTS, inspectAgents, installAgent, uninstallAgents } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { isSubsequence } from "./support.js";

const CLAUDE = ".claude/settings.local.json";
const SKILL = ".claude/skills/git-checkpoint/SKILL.md";

const THEIRS = `// Mine
{
\t"permissions": {"allow": ["Bash(ls)"]}, /* café */
\t"hooks": {
\t\t"Stop": [
\t\t\t{"hooks": [{"type": "command", "command": "say done"}]} // loud
\t\t],
\t},
}`;

test("all the agents install once, and uninstall leaves nothing", async () => {
  const repo = await scratchRepo();
  const opened = await repo.open();
  const planned = await installAgent(opened, "codex", { dryRun: true });
  expect(readdirSync(repo.dir).sort()).toEqual([".git", "README.md"]);
  expect(await installAgent(opened, "codex")).toEqual(planned);
  expect(planned.todo.join()).toContain("trust");
  for (const agent of AGENTS) await installAgent(opened, agent);
  for (const agent of AGENTS) expect((await installAgent(opened, agent)).changes).toEqual([]);
  expect(inspectAgents(opened)).toMatchObject(AGENTS.map((agent) => ({ agent, missing: [] })));

  const hooksIn = (path: string) => JSON.parse(repo.read(path)).hooks;
  expect(hooksIn(".gemini/settings.json").AfterAgent[0].hooks[0].timeout).toBe(10_000);
  expect(hooksIn(".codex/hooks.json").SessionEnd[0].hooks[0].timeout).toBe(3);
  const cursor = JSON.parse(repo.read(".cursor/hooks.json"));
  expect(cursor).toMatchObject({ version: 1, hooks: { stop: [{ timeout: 10 }] } });
  expect(repo.read(".cursor/hooks.json")).toBe(`${JSON.stringify(cursor, null, 2)}\n`);

  const before = repo.fingerprints();
  const removals = await uninstallAgents(opened, { dryRun: true });
  expect(repo.fingerprints()).toEqual(before);
  expect(await uninstallAgents(opened)).toEqual(removals);
  expect(readdirSync(repo.dir).sort()).toEqual([".git", "README.md"]);
});

test("however a file was saved, it keeps its content and gets its bytes back", async () => {
  const repo = await scratchRepo();
  const opened = await repo.open();
  const forms: [bytes: Buffer, encoding: string][] = [
    [Buffer.from(THEIRS), "utf-8"],
    [Buffer.from(`\ufeff${THEIRS.replaceAll("\n", "\r\n")}`), "utf-8"],
    [Buffer.from(`\ufeff${THEIRS}`, "utf16le"), "utf-16le"],
    [Buffer.from(`\ufeff${THEIRS}`, "utf16le").swap16(), "utf-16be"],
    [Buffer.from(THEIRS, "latin1"), "latin1"],
    ...["", "\n", "{ }", "{\n}\n", '{"hooks":{}}'].map(
      (text) => [Buffer.from(text), "utf-8"] as never,
    ),
  ];
  for (const [bytes, encoding] of forms) {
    repo.write(CLAUDE, bytes);
    expect((await installAgent(opened, "claude")).problems).toEqual([]);
    const text = new TextDecoder(encoding).decode(repo.bytes(CLAUDE));
    expect(inspectAgents(opened)).toMatchObject([{ agent: "claude", missing: [] }]);
    expect(text.match(/git checkpoint hook /g)).toHaveLength(5);
    if (bytes.length > 20) expect(isSubsequence(THEIRS, text)).toBe(true);
    if (text.includes("\r")) expect(text).not.toMatch(/[^\r]\n/);
    await uninstallAgents(opened);
    expect(repo.bytes(CLAUDE)).toEqual(bytes);
  }
});

test.each([true, false])("later edits survive an uninstall (receipt kept: %s)", async (kept) => {
  const repo = await scratchRepo();
  const opened = await repo.open();
  const edit = (text: string) => text.replace("Bash(ls)", "Bash(make)");
  repo.write(CLAUDE, THEIRS);
  await installAgent(opened, "claude");
  repo.write(CLAUDE, edit(repo.read(CLAUDE)));
  repo.write(SKILL, `${repo.read(SKILL)}Always save on Fridays.\n`);
  if (!kept) rmSync(repo.path(".git/checkpoint"), { recursive: true });
  const { todo } = await uninstallAgents(opened);
  expect(repo.read(CLAUDE)).toBe(edit(THEIRS));
  expect(repo.read(SKILL)).toContain("Fridays");
  expect(todo).toEqual([expect.stringContaining("was edited")]);
});

test("a handler that the user added to our group, or wrapped round ours, stays", async () => {
  const repo = await scratchRepo();
  repo.write(CLAUDE, "{}");
  await installAgent(await repo.open(), "claude");
  const settings = JSON.parse(repo.read(CLAUDE));
  const theirs = { type: "command", command: "say done" };
  settings.hooks.Stop[0].hooks.push(theirs);
  settings.hooks.SessionEnd[0].hooks[0].command += " && say bye";
  repo.write(CLAUDE, JSON.stringify(settings));
  await uninstallAgents(await repo.open());
  const { hooks } = JSON.parse(repo.read(CLAUDE));
  expect(hooks).toEqual({ Stop: [{ hooks: [theirs] }], SessionEnd: settings.hooks.SessionEnd });
});

test("hooks that the team committed are not added again", async () => {
  const repo = await scratchRepo();
  const teammate = await scratchRepo();
  await installAgent(await teammate.open(), "claude");
  repo.write(".claude/settings.json", teammate.read(CLAUDE));
  await installAgent(await repo.open(), "claude");
  expect(repo.exists(CLAUDE)).toBe(false);
});

test.each([
  ['{\n"model": "x"\n"hooks": {}}', "is not valid JSON (line 3: comma expected)"],
  ["[]", "is not a JSON object"],
  ['{"hooks": []}', "has a 'hooks' that is not a JSON object"],
  ['{"hooks": {"Stop": {}}}', "has a 'hooks.Stop' that is not a JSON array"],
  ["[".repeat(200_000), "is nested too deeply"],
])("an unusable file is reported and left alone (%#)", async (text, fault) => {
  const repo = await scratchRepo({ empty: true });
  repo.write(CLAUDE, text);
  const { changes, problems } = await installAgent(await repo.open(), "claude");
  expect(problems).toMatchObject([{ message: `'${CLAUDE}' ${fault}, so it was left alone` }]);
  expect(changes).toEqual([]);
  expect(repo.read(CLAUDE)).toBe(text);
});

test.skipIf(process.platform === "win32")(
  "a link is followed, unless a clone brought it",
  async () => {
    const repo = await scratchRepo();
    const target = repo.write("../dotfiles/claude.json", "{}\n");
    mkdirSync(repo.path(".claude"));
    symlinkSync(target, repo.path(CLAUDE));
    symlinkSync("../dotfiles", repo.path(".codex"));
    await repo.git("add", ".codex");
    await installAgent(await repo.open(), "claude");
    expect(lstatSync(repo.path(CLAUDE)).isSymbolicLink()).toBe(true);
    expect(repo.read(target)).toContain("git checkpoint hook start");
    const { problems } = await installAgent(await repo.open(), "codex");
    expect(problems[0].message).toContain("leads out of the work tree");
    expect(readdirSync(repo.path("../dotfiles"))).toEqual(["claude.json"]);
  },
);
