import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { HOOK_LINE } from "../support/stored.js";
import {
  addRemote,
  commitEntries,
  init,
  problems,
  script,
  think,
  tool,
  uninstall,
} from "./support.js";

/** The bytes, mode or link of everything but git's own data. */
function stateOf(repo: Scratch) {
  const names = fs.readdirSync(repo.dir, { recursive: true }) as string[];
  const skipped =
    /^\.git\/(objects|refs|reftable|logs|index|COMMIT_EDITMSG|checkpoint$|checkpoint\/)/;
  return names.sort().flatMap((name) => {
    const stat = fs.lstatSync(repo.path(name));
    if (skipped.test(name)) return [];
    if (stat.isSymbolicLink()) return `${name} -> ${fs.readlinkSync(repo.path(name))}`;
    return `${name} ${stat.mode} ${stat.isFile() ? repo.bytes(name).toString("latin1") : ""}`;
  });
}

const HOOK = ".git/hooks/pre-push";
const REPORT = `{ basename "$0"; echo "$1"; cat "$(dirname "$0")/helper" -; } >../seen`;

const EXISTING: Record<string, (repo: Scratch) => unknown> = {
  "a script that ends in exit": (repo) => script(repo, HOOK, `#!/bin/sh\n${REPORT}\nexit 3`),
  "a strict script that ends in exec": (repo) =>
    script(repo, HOOK, `#!/usr/bin/env bash\nset -euo pipefail\n${REPORT}\nexec false\n`),
  "a script with no shebang": (repo) => script(repo, HOOK, `${REPORT}\nexit 3\n`),
  "a program in another language": (repo) =>
    script(
      repo,
      HOOK,
      `#!/usr/bin/env node
      const fs = require("fs"), path = require("path"), self = process.argv[1];
      const helper = fs.readFileSync(path.join(path.dirname(self), "helper"));
      fs.writeFileSync("../seen", [path.basename(self), process.argv[2], helper].join("\\n") + fs.readFileSync(0));
      process.exit(3);`,
    ),
  "a relative symlink": (repo) => {
    script(repo, "scripts/check", `#!/bin/sh\n${REPORT}\nexit 3\n`);
    fs.symlinkSync("../../scripts/check", repo.path(HOOK));
  },
  "a symlink to a dispatcher beside it": (repo) => {
    script(repo, ".git/hooks/dispatch", `#!/bin/sh\n${REPORT}\nexit 3\n`);
    fs.symlinkSync("dispatch", repo.path(HOOK));
  },
};

describe("init beside an existing hook", () => {
  it.each(Object.keys(EXISTING))("keeps %s working, and uninstall restores it", async (kind) => {
    const repo = await scratchRepo();
    await addRemote(repo);
    repo.write(".git/hooks/helper", "beside\n");
    repo.write(".git/info/exclude", "no final line feed");
    EXISTING[kind](repo);
    const push = async () => {
      fs.rmSync(repo.path("../seen"), { force: true });
      const { status } = await repo.exec("git", "push", "origin", "main", "main:copy");
      return [status, repo.read("../seen")];
    };
    const [before, expected] = [stateOf(repo), await push()];
    expect(expected).toEqual([
      1,
      expect.stringMatching(/^pre-push\norigin\nbeside\n(refs.*\n){2}$/),
    ]);
    await init(repo, { dryRun: true });
    expect(stateOf(repo)).toEqual(before);
    await init(repo);
    expect(await push()).toEqual(expected);
    expect((await init(repo)).changes).toEqual([]);
    await think(repo, "Private");
    expect((await repo.exec("git", "push", "--mirror")).stderr).toContain("refusing to push");
    await uninstall(repo);
    expect(stateOf(repo)).toEqual(before);
    expect(await repo.git("log", "--format=%s", "refs/checkpoints/log")).toBe("Private");
  });

  it("leaves the exact $0 to a shell script, and a switched-off hook off", async () => {
    const repo = await scratchRepo();
    script(repo, ".git/hooks/post-commit", `#!/bin/sh\necho "$0" >>../seen\n`);
    repo.write(HOOK, "#!/bin/sh\nexit 1\n");
    await addRemote(repo);
    await repo.commit("Before");
    await init(repo);
    await repo.commit("After");
    expect(repo.read("../seen")).toMatch(/^(.*post-commit\n)\1$/);
    await repo.git("push", "origin", "main");
  });

  it("leaves the exact $0 to a linked shell script, or else its way to its own file", async () => {
    const repo = await scratchRepo();
    fs.symlinkSync("../../check", repo.path(".git/hooks/post-commit"));
    for (const name of ['"$0"', '"$(readlink "$0")"']) {
      script(repo, "check", `#!/usr/bin/env bash\necho ${name} >../seen\n`);
      await repo.commit("Before");
      const before = repo.read("../seen");
      fs.rmSync(repo.path("../seen"));
      await init(repo);
      await repo.commit("After");
      expect(repo.read("../seen")).toBe(before);
      await uninstall(repo);
    }
  });

  it("leaves no folder behind, and the user's own settings as they were", async () => {
    const repo = await scratchRepo();
    fs.rmSync(repo.path(".git/info"), { recursive: true });
    await repo.git("config", "core.hooksPath", "tools/hooks");
    await repo.git("config", "checkpoint.shareOnPush", "false");
    fs.appendFileSync(repo.path(".git/config"), "# no final line feed");
    const before = stateOf(repo);
    await init(repo, { shareOnPush: true });
    await uninstall(repo);
    expect(stateOf(repo)).toEqual(before);
  });

  it("has doctor report hooks whose scripts have gone", async () => {
    const repo = await scratchRepo();
    await init(repo);
    fs.rmSync(repo.path(".git/checkpoint-hooks"), { recursive: true });
    expect(await problems(repo)).toEqual([
      expect.stringContaining("checkpoint-hooks needs"),
      expect.stringContaining("checkpoint-hooks/merge needs"),
    ]);
    expect(await problems(repo, true)).toEqual([]);
  });

  it("keeps what the user adds to a hook that it made", async () => {
    const repo = await scratchRepo();
    await init(repo);
    fs.appendFileSync(repo.path(HOOK), "npm test\n");
    await uninstall(repo);
    expect(repo.read(HOOK)).toBe("#!/bin/sh\nnpm test\n");
  });
});

describe("core.hooksPath", () => {
  it("is followed inside the repository, and a tracked hook is left to the user", async () => {
    const repo = await scratchRepo();
    script(repo, ".githooks/pre-push", "#!/bin/sh\n");
    await repo.commit("Add a hook", { ".githooks/pre-push": "#!/bin/sh\n" });
    await repo.git("config", "core.hooksPath", ".githooks");
    expect((await init(repo)).todo).toMatchObject([{ line: HOOK_LINE }]);
    expect(await repo.git("status", "--porcelain")).toBe("");
    await repo.commit("Seen");
    expect(await commitEntries(repo)).toHaveLength(1);
    expect(await problems(repo, true)).toEqual([expect.stringContaining(HOOK_LINE)]);
    fs.appendFileSync(repo.path(".githooks/pre-push"), `${HOOK_LINE}\n`);
    expect(await problems(repo)).toEqual([]);
  });

  it("is edited where repositories share it only when asked, and then stays idle for the others", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "--global", "core.hooksPath", join(repo.home, "hooks"));
    expect((await init(repo)).todo).toHaveLength(3);
    expect(fs.existsSync(join(repo.home, "hooks"))).toBe(false);
    await init(repo, { sharedHooks: true });
    await repo.git("init", "--quiet", "../other");
    await Promise.all([repo.commit("Ours"), repo.at("../other").commit("Theirs")]);
    expect(await commitEntries(repo)).toHaveLength(1);
    expect(await commitEntries(repo.at("../other"))).toEqual([]);
    await uninstall(repo);
    expect(fs.readdirSync(join(repo.home, "hooks"))).toHaveLength(3);
  });
});

describe("hook managers", () => {
  async function expectWorking(repo: Scratch) {
    await repo.commit("Seen");
    expect(await commitEntries(repo)).toHaveLength(1);
    expect((await repo.exec("git", "push", "--mirror")).stderr).toContain("refusing to push");
    await repo.git("push", "origin", "main");
    expect(repo.read("../seen")).toMatch(/^refs\/heads\/main \w+ refs\/heads\/main 0+\n$/);
    expect(await problems(repo)).toEqual([]);
  }

  it("works with husky after it reinstalls", async () => {
    const repo = await scratchRepo();
    await addRemote(repo);
    await repo.commit("Add husky", { ".husky/pre-push": "cat >../seen\n" });
    await repo.exec(tool("husky"));
    const { todo } = await init(repo);
    expect(todo).toMatchObject([
      { message: expect.stringContaining(".husky/pre-push is tracked") },
    ]);
    expect(await repo.git("status", "--porcelain")).toBe("");
    expect(await problems(repo)).toHaveLength(1);
    repo.write(".husky/pre-push", `${todo[0].line}\ncat >../seen\n`);
    await repo.exec(tool("husky"));
    await expectWorking(repo);
  });

  it("works with lefthook after it reinstalls", async () => {
    const repo = await scratchRepo();
    await addRemote(repo);
    const job = (hook: string, run: string) =>
      `${hook}:\n  commands:\n    own:\n      use_stdin: true\n      run: ${run}\n`;
    const config = job("pre-push", "cat >../seen") + job("post-commit", "echo");
    await repo.commit("Add lefthook", { "lefthook.yml": config });
    expect((await repo.exec(tool("lefthook"), "install")).status).toBe(0);
    expect((await init(repo)).todo).toEqual([]);
    expect(await repo.git("status", "--porcelain")).toBe("");
    await repo.exec(tool("lefthook"), "install", "--force");
    expect(repo.read(HOOK)).not.toContain(HOOK_LINE);
    await expectWorking(repo);
    await uninstall(repo);
    expect(repo.exists("lefthook-local.yml")).toBe(false);
  });

  it("asks for a line in the rc file that lefthook has already, until it is there", async () => {
    const repo = await scratchRepo();
    repo.write("lefthook.yml", "\ufeffrc: './env.sh'  # for nvm\r\n");
    expect((await init(repo)).todo).toMatchObject([{ line: HOOK_LINE }]);
    repo.write("env.sh", `${HOOK_LINE}\n`);
    expect(await problems(repo)).toEqual([]);
  });

  it("reports a hook that another tool replaced, and --fix installs it again", async () => {
    const repo = await scratchRepo();
    await init(repo);
    script(repo, ".git/hooks/post-commit", "#!/bin/sh\nexit 0\n");
    expect(await problems(repo)).toEqual([expect.stringContaining(".git/hooks/post-commit")]);
    expect(await problems(repo, true)).toEqual([]);
  });
});

describe("the init command", () => {
  it("names each change, sets up an agent, and is undone by uninstall", async () => {
    const repo = await scratchRepo();
    const before = stateOf(repo);
    const said = await repo.ok("init", "--agent", "claude", "--share-on-push");
    for (const name of [HOOK, ".git/info/exclude", "transfer.hideRefs", ".claude/settings"]) {
      expect(said).toContain(name);
    }
    const personal = ["snapshot.md", ".claude/settings.local.json"];
    expect(await repo.git("check-ignore", ...personal)).toBe(personal.join("\n"));
    await think(repo, "Hidden");
    expect(await repo.git("ls-remote", ".")).not.toContain("checkpoints");
    expect(await repo.ok("init", "--agent", "claude")).toContain("Nothing to change.");
    await repo.ok("uninstall", { env: { GIT_CONFIG_PARAMETERS: "'core.hooksPath=set-later'" } });
    expect(stateOf(repo)).toEqual(before);
  });

  // 16 is what man-db answers for a page that it lacks.
  const hasMan = spawnSync("man", ["-w", "git-checkpoint"]).status === 16;

  it.runIf(hasMan)("puts the manual where man finds it, and takes it away again", async () => {
    const repo = await scratchRepo();
    const bin = join(repo.home, "prefix", "bin");
    script(repo, join(bin, "git-checkpoint"), "");
    repo.env.PATH = bin + delimiter + repo.env.PATH;
    await init(repo, { manual: repo.write("../git-checkpoint.1", ".TH GIT-CHECKPOINT 1\n") });
    expect((await repo.exec("man", "-w", "git-checkpoint")).status).toBe(0);
    await uninstall(repo);
    expect(fs.readdirSync(join(bin, ".."))).toEqual(["bin"]);
  });
});
