import * as fs from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { LAUNCHER } from "../support/environment.mjs";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import {
  addRemote,
  commitEntries,
  hookedRepo,
  hookFailures,
  init,
  NO_HOOKS,
  problems,
  script,
  think,
} from "./support.js";

const useProgram = (repo: Scratch, source: string) =>
  init(repo, { launcher: repo.write("../tool.cjs", source) });

const COMMIT = ["commit", "--quiet", "--allow-empty", "-m", "Go"];
const SILENT_SUCCESS = { status: 0, stdout: "", stderr: "" };

/** A PATH with git alone on it, as a graphical client may have. */
async function barePath(repo: Scratch) {
  const git = (await repo.exec("sh", "-c", "command -v git")).stdout.trim();
  fs.mkdirSync(repo.path("../bare"));
  fs.symlinkSync(git, repo.path("../bare/git"));
  return { env: { PATH: repo.path("../bare") } };
}

describe("the hook runner", () => {
  it("runs from an awkward install path, with no Node on PATH", async () => {
    const repo = await scratchRepo();
    const launcher = repo.path("../it's a $place/git-checkpoint.cjs");
    repo.write(launcher, `require(${JSON.stringify(LAUNCHER)});`);
    await init(repo, { launcher });
    expect(await repo.exec("git", ...COMMIT, await barePath(repo))).toMatchObject(SILENT_SUCCESS);
    expect(await commitEntries(repo)).toHaveLength(1);
  });

  it("lets a commit through when the tool is gone or broken, and tells doctor", async () => {
    const repo = await scratchRepo();
    await useProgram(repo, 'console.error("out of order"); process.exit(9);');
    expect(await repo.exec("git", ...COMMIT)).toMatchObject(SILENT_SUCCESS);
    expect(await problems(repo)).toEqual([expect.stringContaining("exit status 9: out of order")]);
    fs.rmSync(repo.path("../tool.cjs"));
    expect(await repo.exec("git", ...COMMIT, await barePath(repo))).toMatchObject(SILENT_SUCCESS);
    expect((await problems(repo)).join()).toContain("cannot find Node or git-checkpoint");
    expect(await problems(repo, true)).toEqual([]);
    await repo.git(...COMMIT);
    expect(await commitEntries(repo)).toHaveLength(1);
  });

  it("lets git go on while the tool is stuck, and forgives it if it finishes", async () => {
    const repo = await scratchRepo();
    await useProgram(
      repo,
      `const timer = setInterval(() => {
        if (!require("fs").existsSync("../go-on")) return;
        clearInterval(timer);
        require(${JSON.stringify(LAUNCHER)});
      }, 20);`,
    );
    const impatient = { env: { GIT_CHECKPOINT_HOOK_WAIT: "1" } };
    expect(await repo.exec("git", ...COMMIT, impatient)).toMatchObject(SILENT_SUCCESS);
    expect(await hookFailures(repo)).toMatchObject([
      { message: expect.stringContaining("did not finish") },
    ]);
    repo.write("../go-on", "");
    await vi.waitFor(async () => expect(await hookFailures(repo)).toEqual([]), {
      timeout: 25_000,
      interval: 500,
    });
    expect(await commitEntries(repo)).toHaveLength(1);
  });

  it("keeps a failure inside the tool for doctor", async () => {
    const repo = await hookedRepo();
    await repo.git("update-ref", "refs/checkpoints/log/in-the-way", "HEAD");
    expect(await repo.exec("git", ...COMMIT)).toMatchObject(SILENT_SUCCESS);
    expect(await hookFailures(repo)).toMatchObject([
      { event: "post-commit", message: expect.stringContaining("in-the-way") },
    ]);
  });

  it("starts no Node for a push, a replayed commit, a nested commit or when switched off", async () => {
    const repo = await scratchRepo();
    await addRemote(repo);
    await useProgram(
      repo,
      `require("fs").appendFileSync("../calls", process.argv.slice(3, 5).join(" ") + "\\n");
      if (process.argv[3] === "post-commit") require("child_process").execSync("git commit --allow-empty -m Nested");`,
    );
    await repo.git(...COMMIT, NO_HOOKS);
    await repo.git("push", "origin", "main");
    await repo.git(...COMMIT);
    await repo.git("rebase", "--force-rebase", "HEAD~2");
    await repo.git("config", "checkpoint.shareOnPush", "true");
    await repo.git("push", "--dry-run", "origin", "main");
    await repo.git("push", "origin", "main");
    expect(repo.read("../calls")).toBe("post-commit\npost-rewrite rebase\npre-push origin\n");
  });
});

describe("pre-push", () => {
  it("refuses every way of publishing the private refs, even with the tool gone", async () => {
    const repo = await scratchRepo();
    const remote = await addRemote(repo);
    await init(repo, { launcher: repo.path("gone") });
    await think(repo, "One");
    const tip = await think(repo, "Two").then(() => repo.git("rev-parse", "refs/checkpoints/log"));
    for (const what of [
      "--mirror",
      "refs/*:refs/*",
      "refs/notes/*:refs/notes/*",
      "checkpoints/log~1:refs/heads/leak",
      `${tip}:refs/checkpoints/log`,
      `${tip}~1:refs/heads/leak`,
    ]) {
      const { status, stderr } = await repo.exec("git", "push", "origin", what);
      expect([what, status]).toEqual([what, 1]);
      expect(stderr).toMatch(/refusing to push[^]*GIT_CHECKPOINT_HOOKS=0/);
    }
    expect(await remote.git("for-each-ref")).toBe("");
    await repo.git("branch", "checkpoints/logging");
    await repo.git("push", "--all");
    await repo.git("push", "--mirror", NO_HOOKS);
    await repo.git("push", "origin", ":refs/checkpoints/log", ":refs/notes/checkpoints");
    expect(await remote.git("for-each-ref", "refs/checkpoints", "refs/notes")).toBe("");
  });

  it("shares only once the user's own hook has accepted the push", async () => {
    const repo = await scratchRepo();
    const remote = await addRemote(repo);
    script(repo, ".git/hooks/pre-push", "#!/bin/sh -eu\ncat >>../seen\nexec test -f ../accept\n");
    await init(repo, { shareOnPush: true });
    await think(repo, "Shared");
    expect((await repo.exec("git", "push", "origin", "main")).status).toBe(1);
    expect(await remote.git("for-each-ref")).toBe("");
    repo.write("../accept", "");
    await repo.git("push", "origin", "main");
    expect(await remote.git("for-each-ref")).toContain("refs/checkpoints/shared/");
    expect(repo.read("../seen")).toMatch(/^(refs.*\n)\1$/);
  });

  it("guards as well when a hook of the user's runs the command itself", async () => {
    const repo = await scratchRepo();
    await addRemote(repo);
    script(repo, ".git/hooks/pre-push", '#!/bin/sh\ngit checkpoint hook pre-push "$@"\n');
    await think(repo, "Private");
    expect((await repo.exec("git", "push", "--mirror")).stderr).toContain("refusing to push");
    await repo.git("push", "origin", "main");
  });
});

describe("the hook command", () => {
  it.each([[["turn", "--nonsense"]], [["nonsense"]], [[]]])(
    "answers %j with {} and status 0",
    async (words) => {
      const repo = await scratchRepo();
      expect(await repo.run("hook", ...words)).toMatchObject({ status: 0, stdout: "{}\n" });
    },
  );

  it("does nothing for an agent when hooks are off", async () => {
    const repo = await scratchRepo();
    expect(await repo.ok("hook", "compact", { ...NO_HOOKS, input: "{}" })).toBe("{}\n");
    expect(await repo.git("for-each-ref", "refs/checkpoints")).toBe("");
  });
});
