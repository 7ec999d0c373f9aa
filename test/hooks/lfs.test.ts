import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doctor } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { HOOK_LINE } from "../support/stored.js";
import { SLOW } from "../support/slow.js";
import { addRemote, init, isInstalled, NO_HOOKS, problems } from "./support.js";
import { script, think, uninstall } from "./support.js";

const HOOK = ".git/hooks/pre-push";
const WITHOUT_UPLOAD = `#!/bin/sh\n# >>> git-checkpoint made this file\n${HOOK_LINE}\n# <<< git-checkpoint\n`;
const PUSH = ["push", "origin", "main"];

/** LFS is set up for the user, and not yet used in the repository. */
async function repoWithRemote() {
  const repo = await scratchRepo();
  await addRemote(repo);
  await repo.git("lfs", "install", "--skip-repo", { cwd: ".." });
  return repo;
}

async function commitImage(repo: Scratch, name = "a") {
  await repo.git("lfs", "track", "*.psd");
  await repo.git("add", ".gitattributes");
  await repo.commit(`Add ${name}`, { [`${name}.psd`]: `pixels of ${name}` });
}

function uploaded(repo: Scratch) {
  const folder = repo.path("../remote.git/lfs/objects");
  if (!fs.existsSync(folder)) return [];
  return Object.keys(repo.fingerprints(folder))
    .map((name) => repo.read(join(folder, name)))
    .sort();
}

describe.runIf(isInstalled("git-lfs"))("Git LFS", SLOW, () => {
  it.each(["init", "lfs"])("uploads when %s comes first, and after uninstall", async (first) => {
    const repo = await repoWithRemote();
    if (first === "lfs") await repo.git("lfs", "install");
    await init(repo);
    await commitImage(repo);
    await think(repo, "Private");
    expect((await repo.exec("git", "push", "--mirror")).stderr).toContain("refusing to push");
    await repo.git(...PUSH);
    expect(uploaded(repo)).toEqual(["pixels of a"]);

    const { stdout, stderr } = await repo.exec("git", "lfs", "install");
    expect(stdout + stderr).toContain("Hook already exists");
    await repo.git("lfs", "install", "--skip-repo");
    expect(await repo.ok("init")).toMatch(/^note: .*--skip-repo/m);
    const { ok, findings } = await doctor(await repo.open());
    expect([ok, findings]).toMatchObject([
      true,
      [{ level: "note", remedy: expect.stringContaining("--skip-repo") }],
    ]);

    await commitImage(repo, "b");
    await uninstall(repo);
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(2);
    await repo.git("lfs", "install");
  });

  it("uploads with hooks off, with sharing on, and with our scripts gone", async () => {
    const repo = await repoWithRemote();
    await init(repo, { shareOnPush: true });
    await commitImage(repo, "a");
    await repo.git(...PUSH, NO_HOOKS);
    expect(uploaded(repo)).toHaveLength(1);
    await commitImage(repo, "b");
    await think(repo, "Shared");
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(2);
    expect(await repo.git("ls-remote", "origin")).toContain("refs/checkpoints/shared/");
    await commitImage(repo, "c");
    fs.rmSync(repo.path(".git/checkpoint-hooks"), { recursive: true });
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(3);
  });

  it("leaves the input to the user's lines, and asks for the upload at uninstall", async () => {
    const repo = await repoWithRemote();
    await init(repo);
    fs.appendFileSync(repo.path(HOOK), "cat >../seen\n");
    await commitImage(repo);
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(1);
    expect(repo.read("../seen")).toMatch(/^refs\/heads\/main \w+ refs\/heads\/main 0+\n$/);
    expect((await uninstall(repo)).todo[0].line).toBe('git lfs pre-push "$@"');
  });

  it("stops a push whose upload fails, as LFS's own hook does", async () => {
    const repo = await repoWithRemote();
    await init(repo);
    await commitImage(repo);
    fs.rmSync(repo.path(".git/lfs/objects"), { recursive: true });
    fs.rmSync(repo.path("a.psd"));
    expect((await repo.exec("git", ...PUSH)).status).toBe(1);
    expect(await repo.git("ls-remote", "origin")).toBe("");
  });

  it("is not started in a repository that does not use it", async () => {
    const repo = await repoWithRemote();
    expect((await init(repo)).todo).toEqual([]);
    await repo.git(...PUSH);
    expect(repo.exists(".git/lfs")).toBe(false);
  });

  it("uploads through an empty hook, which LFS would have replaced", async () => {
    const repo = await repoWithRemote();
    script(repo, HOOK, "");
    await init(repo);
    await commitImage(repo);
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(1);
  });

  it("uploads in another repository that shares the hooks folder", async () => {
    const repo = await repoWithRemote();
    await repo.git("config", "--global", "core.hooksPath", join(repo.home, "hooks"));
    await repo.git("init", "--quiet", "../other");
    await init(repo.at("../other"), { sharedHooks: true });
    await commitImage(repo);
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(1);
  });

  it.runIf(isInstalled("pre-commit"))("uploads once pre-commit has moved our hook", async () => {
    const repo = await repoWithRemote();
    await repo.commit("Add pre-commit", { ".pre-commit-config.yaml": "repos: []\n" });
    await init(repo);
    expect((await repo.exec("pre-commit", "install", "-t", "pre-push")).status).toBe(0);
    await commitImage(repo);
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(1);
  });

  it("mends an older hook at the next commit, and then says how to catch up", async () => {
    const repo = await repoWithRemote();
    await init(repo);
    script(repo, HOOK, WITHOUT_UPLOAD);
    await commitImage(repo);
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(1);
    expect((await repo.run("log")).stderr).toContain("git lfs push --all");
    expect((await repo.run("log")).stderr).toBe("");
  });

  it("has doctor report an older hook, and --fix mend it", async () => {
    const repo = await repoWithRemote();
    await init(repo);
    await commitImage(repo);
    script(repo, HOOK, WITHOUT_UPLOAD);
    expect(await problems(repo)).toEqual([expect.stringContaining("git lfs push --all")]);
    expect(await problems(repo, true)).toEqual([]);
    await repo.git(...PUSH);
    expect(uploaded(repo)).toHaveLength(1);
  });

  it("leaves an older hook that is shared to 'init --shared-hooks'", async () => {
    const repo = await repoWithRemote();
    await repo.git("config", "--global", "core.hooksPath", join(repo.home, "hooks"));
    await init(repo, { sharedHooks: true });
    const hook = script(repo, join(repo.home, "hooks", "pre-push"), WITHOUT_UPLOAD);
    expect((await repo.run("log")).stderr).toContain("init --shared-hooks");
    expect(repo.read(hook)).toBe(WITHOUT_UPLOAD);
    await init(repo, { sharedHooks: true });
    expect(repo.read(hook)).toContain("git lfs pre-push");
  });
});
