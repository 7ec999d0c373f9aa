import { mkdirSync, readdirSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { expect, test } from "vitest";
import { doctor } from "../../src/index.js";
import { init, problems, script, uninstall } from "../hooks/support.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";
import { Agent } from "./support.js";

async function said(repo: Scratch, agent: string) {
  const { checks, findings } = await doctor(await repo.open());
  const own = findings.filter(({ check }) => check === agent);
  const lines = own.map(({ level, message, remedy }) => `${level}: ${message}; ${remedy}`);
  return lines.join("\n") || checks.find(({ check }) => check === agent)?.summary;
}

test("doctor says when an agent's hooks last ran in this worktree, or what to do", async () => {
  const repo = await scratchRepo();
  await init(repo, { agents: ["claude", "codex"] });
  await new Agent(repo, "claude").send("start");
  expect(await said(repo, "claude")).toMatch(/^its hooks last ran here at \d{4}-/);
  expect(await said(repo, "codex")).toMatch(/^note: .*never run.*trust the five hooks in \/hooks/);
  expect(await said(repo, "gemini")).toBeUndefined();
  const settings = JSON.parse(repo.read(".codex/hooks.json"));
  delete settings.hooks.Stop;
  repo.write(".codex/hooks.json", JSON.stringify(settings));
  expect(await problems(repo)).toEqual([expect.stringContaining("lacks our hooks for Stop")]);
});

test("from a linked worktree, Codex's hooks go in the main one, and out again", async () => {
  const repo = await scratchRepo();
  await repo.git("worktree", "add", "--quiet", "../linked");
  const linked = repo.at("../linked");
  const { changes } = await init(linked, { agents: ["codex"] });
  expect(changes.map(({ path }) => path)).toContain(repo.path(".codex/hooks.json"));
  expect(readdirSync(linked.path(".codex"))).toEqual(["config.toml"]);
  const hooks = repo.read(".codex/hooks.json");
  await uninstall(linked);
  for (const { dir } of [repo, linked])
    expect(readdirSync(dir).sort()).toEqual([".git", "README.md"]);

  linked.write(".codex/hooks.json", hooks);
  expect(await said(linked, "codex")).toMatch(/^problem: Codex ignores .*init --agent codex/);
});

test("init above repositories warns that their files are not kept", async () => {
  const folder = scratchFolder();
  for (const name of ["api", "apps/web"]) await folder.git("init", "--quiet", name);
  await init(folder, { agents: ["claude"] });
  expect(folder.warnings).toEqual([expect.stringMatching(/keep no files.*: api, apps\/web$/)]);
  expect(await said(folder, "claude")).toContain("api, apps/web");
  expect((await folder.run("init")).stderr).toContain(
    "each of the repositories below: api, apps/web",
  );
});

test("a bare init names the agents on this machine that are not set up", async () => {
  const repo = await scratchRepo();
  const bin = repo.path("../bin");
  for (const program of ["codex", "gemini"]) script(repo, `${bin}/${program}`, "");
  mkdirSync(`${repo.home}/.cursor`);
  // The real PATH may hold agents too.
  const git = dirname((await repo.exec("sh", "-c", "command -v git")).stdout.trim());
  await init(repo, { agents: ["gemini"] });
  const output = await repo.ok("init", { env: { PATH: bin + delimiter + git } });
  expect(output).toContain("found Codex; to set it up: git checkpoint init --agent codex\n");
  expect(output).toContain("--agent cursor\n");
  expect(output).not.toContain("gemini");
});

test("of Cursor's several roots, a hook serves its own, and never guesses", async () => {
  const [first, second] = [await scratchRepo(), await scratchRepo()];
  await first.checkpoint("Of the first");
  await second.checkpoint("Of the second");
  const workspace_roots = [first.dir, second.dir];
  let sessions = 0;
  const briefed = async (options: object, ...flags: string[]) => {
    const agent = new Agent(second, "cursor", `cursor-${++sessions}`);
    const input = JSON.stringify(agent.payload("start", { workspace_roots }));
    const output = await second.ok("hook", "start", "--agent", "cursor", ...flags, {
      input,
      ...options,
    });
    return /Of the (\w+)/.exec(output)?.[1];
  };
  const outside = { cwd: second.home };
  expect(await briefed({ env: { CURSOR_PROJECT_DIR: first.dir } })).toBe("second");
  expect(await briefed({ ...outside, env: { CURSOR_PROJECT_DIR: second.dir } })).toBe("second");
  await init(second);
  expect(await briefed(outside, "--global")).toBe("second");
  await init(first);
  expect(await briefed(outside, "--global")).toBeUndefined();
});

test("a shell that turns git's hooks off is not told to run init", async () => {
  const repo = await scratchRepo();
  await init(repo);
  const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.hooksPath", GIT_CONFIG_VALUE_0: "" };
  expect(await repo.run("-m", "Saved", { env })).toMatchObject({ status: 0, stderr: "" });
});
