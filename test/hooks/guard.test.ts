import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { HOOK_LINE } from "../support/stored.js";
import { SLOW } from "../support/slow.js";
import { addRemote, commitEntries, init, isInstalled, NO_HOOKS, problems } from "./support.js";
import { script, think, tool, uninstall } from "./support.js";

const HOOK = ".git/hooks/pre-push";
const LEFTHOOK = "pre-push:\n  commands:\n    own:\n      run: echo\n";
const WARNING = /^warning: .*'git push --mirror' would publish.*'git checkpoint init'\n$/;
const hasConfigHooks = String(spawnSync("git", ["hook", "-h"]).stdout).includes("git hook list");

async function privateRepo(files: Record<string, string> = {}) {
  const repo = await scratchRepo();
  await addRemote(repo);
  await repo.commit("Configure", { ".pre-commit-config.yaml": "repos: []\n", ...files });
  await think(repo, "Private");
  return repo;
}

/** What a git without hooks in its config is left with. */
async function initScriptsOnly(repo: Scratch, options = {}) {
  await init(repo, options);
  if (hasConfigHooks) await repo.git("config", "hook.git-checkpoint-guard.enabled", "false");
}

async function run(repo: Scratch, program: string, ...args: string[]) {
  expect(await repo.exec(program, ...args)).toMatchObject({ status: 0 });
}

async function expectGuarded(repo: Scratch) {
  expect((await repo.exec("git", "push", "--mirror")).stderr).toContain("refusing to push");
  await repo.git("push", "origin", "main");
  expect(await repo.git("ls-remote", "origin")).not.toContain("checkpoints");
  expect((await repo.run("log")).stderr).toBe("");
}

const preCommit = (repo: Scratch, ...args: string[]) =>
  run(repo, "pre-commit", ...args, "-t", "pre-push", "-t", "post-commit");

describe.runIf(isInstalled("pre-commit"))("beside pre-commit", SLOW, () => {
  it.each(["init", "pre-commit"])("the hooks survive reinstalls, %s first", async (first) => {
    const repo = await privateRepo();
    if (first === "pre-commit") await preCommit(repo, "install");
    await initScriptsOnly(repo);
    await preCommit(repo, "install");
    await preCommit(repo, "install");
    await expectGuarded(repo);
    await repo.commit("Seen");
    expect(await commitEntries(repo)).toHaveLength(1);
    expect(await problems(repo)).toEqual([]);
    await uninstall(repo);
    const names = fs.readdirSync(repo.path(".git/hooks"));
    expect(names.filter((name) => !name.endsWith(".sample"))).toEqual(["post-commit", "pre-push"]);
  });

  it.each(["#!/bin/sh\necho ran >../seen\n", "#!/usr/bin/env node\nconsole.log('ran')\n"])(
    "the hook that it had moved goes on running, and is restored (%#)",
    async (own) => {
      const repo = await privateRepo();
      script(repo, HOOK, own);
      await preCommit(repo, "install");
      await initScriptsOnly(repo);
      await preCommit(repo, "install");
      await expectGuarded(repo);
      const { stdout, stderr } = await repo.exec("git", "push", "origin", "main:copy");
      expect(repo.exists("../seen") ? repo.read("../seen") : stdout + stderr).toContain("ran\n");
      await uninstall(repo);
      expect(repo.read(`${HOOK}.legacy`)).toBe(own);
    },
  );

  it("sharing waits for its checks", async () => {
    const check = "{id: c, name: c, entry: test -f ../accept, language: system, always_run: true";
    const config = `repos: [{repo: local, hooks: [${check}, pass_filenames: false}]}]\n`;
    const repo = await privateRepo({ ".pre-commit-config.yaml": config });
    await run(repo, "pre-commit", "install", "-t", "pre-push");
    await init(repo, { shareOnPush: true });
    expect((await repo.exec("git", "push", "origin", "main")).status).toBe(1);
    expect(await repo.git("ls-remote", "origin")).toBe("");
    repo.write("../accept", "");
    await repo.git("push", "origin", "main");
    expect(await repo.git("ls-remote", "origin")).toContain("refs/checkpoints/shared/");
  });
});

const DISPLACERS: [name: string, needs: string, displace: (repo: Scratch) => unknown][] = [
  ["husky", "git", (repo) => run(repo, tool("husky"))],
  [
    "lefthook",
    "git",
    async (repo) => {
      repo.write("lefthook.yml", LEFTHOOK);
      await run(repo, tool("lefthook"), "install");
    },
  ],
  ["pre-commit install -f", "pre-commit", (repo) => preCommit(repo, "install", "-f")],
  ["git lfs install --force", "git-lfs", (repo) => repo.git("lfs", "install", "--force")],
  ["chmod", "git", (repo) => fs.chmodSync(repo.path(HOOK), 0o644)],
];

describe.each(DISPLACERS)("when %s displaces our hook", (_, needs, displace) => {
  const isThere = isInstalled(needs);

  it.runIf(isThere)("the next command says so once, and init mends it", async () => {
    const repo = await privateRepo();
    await initScriptsOnly(repo);
    expect((await repo.run("log")).stderr).toBe("");
    await displace(repo);
    await repo.commit("A hook must not use up the warning");
    expect(await repo.run("log")).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(WARNING),
    });
    expect((await repo.run("log")).stderr).toBe("");
    await init(repo);
    await expectGuarded(repo);
  });

  it.runIf(isThere && hasConfigHooks)("the guard in git's config still holds", async () => {
    const repo = await privateRepo();
    await init(repo);
    await displace(repo);
    await expectGuarded(repo);
    await repo.git("push", "--mirror", NO_HOOKS);
  });
});

describe("the warning", () => {
  it.runIf(process.platform === "linux")(
    "reaches a terminal after a pipe has had it, and then starts no git",
    async () => {
      const repo = await privateRepo();
      await initScriptsOnly(repo);
      await repo.git("config", "core.hooksPath", "/dev/null");
      const warningsIn = (text: string) => text.match(/warning:/g)?.length ?? 0;
      const onPipe = async () => warningsIn((await repo.run("log")).stderr);
      const onTerminal = async (more = {}) => {
        const trace = repo.write("../trace", "");
        const env = { GIT_TRACE: trace, GIT_PAGER: "cat", NO_COLOR: "1", ...more };
        const { stdout } = await repo.exec("script", "-qec", "git-checkpoint log", "/dev/null", {
          env,
        });
        return { warnings: warningsIn(stdout), gits: repo.read(trace).split("built-in:").length };
      };
      expect([await onPipe(), await onPipe()]).toEqual([1, 0]);
      const { gits } = await onTerminal(NO_HOOKS.env);
      expect(await onTerminal()).toEqual({ warnings: 1, gits });
      expect(await onTerminal()).toEqual({ warnings: 0, gits });
    },
  );

  it("is not given without init, or when lefthook's rc file calls us", async () => {
    const repo = await privateRepo({ "lefthook.yml": `rc: ./env.sh\n${LEFTHOOK}` });
    expect((await repo.run("log")).stderr).toBe("");
    repo.write("env.sh", `${HOOK_LINE}\n`);
    await initScriptsOnly(repo);
    await run(repo, tool("lefthook"), "install", "--force");
    await expectGuarded(repo);
    expect(await problems(repo)).toEqual([]);
  });

  it("is given when husky's own stub is replaced, and doctor names the remedy", async () => {
    const repo = await privateRepo();
    await run(repo, tool("husky"));
    await initScriptsOnly(repo);
    await expectGuarded(repo);
    script(repo, ".husky/_/pre-push", "#!/bin/sh\n");
    expect((await repo.run("log")).stderr).toMatch(WARNING);
    expect(await problems(repo)).toEqual([expect.stringContaining("npx husky")]);
  });

  it("survives a damaged record of the last review, which also renews our scripts", async () => {
    const repo = await privateRepo();
    await init(repo);
    repo.write(".git/checkpoint/hooks-review.json", '{"files":[1]}');
    repo.write(".git/checkpoint-hooks/run", "exit 0\n");
    await repo.ok("log");
    await expectGuarded(repo);
  });
});
