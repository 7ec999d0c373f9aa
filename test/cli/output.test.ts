import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";
import { onTerminal } from "../support/terminal.js";

const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202e]/;
const HOSTILE = "\u001b]0;owned\u0007 \u009b2J \r\u202e";
const onLinux = process.platform === "linux";

test("stored control characters are spelt out, and JSON keeps them as escapes", async () => {
  const repo = await scratchRepo();
  const entry = {
    title: `x${HOSTILE}x`,
    session: HOSTILE,
    next: [HOSTILE],
    author: { name: HOSTILE },
    response: HOSTILE,
  };
  await repo.ok("--input", "-", { input: JSON.stringify(entry) });
  for (const args of [
    ["log"],
    ["show"],
    ["search", "owned"],
    ["show", "--json"],
    ["show", HOSTILE],
  ]) {
    const { stdout, stderr } = await repo.run(...args);
    expect(stdout + stderr).toContain("owned");
    expect(stdout + stderr).not.toMatch(CONTROL);
  }
  expect(await repo.git("log", "--notes=checkpoints", "--all")).not.toMatch(CONTROL);
  expect(await repo.json("show")).toMatchObject(entry);
  expect(await repo.ok("show", "--response")).toBe(HOSTILE);
});

test.runIf(onLinux)("a terminal gets colour, the pager and a safe response", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Seen", "--response-file", "-", { input: HOSTILE });
  await repo.git("config", "core.pager", "sed s/^/paged:/");
  expect(await onTerminal(repo, "git checkpoint log")).toMatch(/^paged:\u001b\[33m[k-z]{16}/);
  expect(await onTerminal(repo, "git --no-pager checkpoint log", { NO_COLOR: "1" })).toMatch(
    /^[k-z]{16} /,
  );
  expect(
    await onTerminal(repo, "git checkpoint log --no-color", { GIT_PAGER: "no-such-pager" }),
  ).toMatch(/^[k-z]{16} /);
  for (const git of ["git", "git -p", "git --no-pager"]) {
    expect(await onTerminal(repo, `${git} checkpoint show --response`)).toContain("\\x1b]0;owned");
  }
});

test("colour follows the flag, then the settings, then NO_COLOR", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Seen");
  const coloured = async (...args) =>
    (await repo.ok("log", ...args, { env: { NO_COLOR: "1" } })).includes("\u001b[");
  expect([await coloured(), await coloured("--color")]).toEqual([false, true]);
  await repo.git("config", "color.ui", "always");
  expect([await coloured(), await coloured("--no-color"), await coloured("--json")]).toEqual([
    true,
    false,
    false,
  ]);
});

test.skipIf(process.platform === "win32")(
  "long output arrives whole, and a closed pipe ends it silently",
  async () => {
    const repo = await scratchRepo();
    await plant(
      await repo.open(),
      LOG_REF,
      Array.from({ length: 900 }, (_, at) => entryNumber(at)),
    );
    expect(await repo.lines("log")).toHaveLength(900);
    const line = "{ git-checkpoint log --json; echo status $? >&2; } | head -c 1";
    expect(await repo.exec("sh", "-c", line)).toMatchObject({
      stdout: "{",
      stderr: "status 141\n",
    });
  },
);

test.runIf(existsSync("/dev/full"))(
  "output to a full disk reports the system's error",
  async () => {
    const repo = await scratchRepo();
    await repo.checkpoint("Seen");
    expect(await repo.exec("sh", "-c", "git-checkpoint log >/dev/full")).toMatchObject({
      status: 128,
      stderr: expect.stringContaining("no space left on device"),
    });
  },
);

test.skipIf(process.platform === "win32").each([
  [["sa"], "save savepoint"],
  [["--fin"], "--finding"],
  [["log", "--ki"], "--kind"],
  [["log", "--kind", "s"], "snapshot savepoint"],
  [["completion", "z"], "zsh"],
  [["--next", "a", "--ne"], "--next"],
  [["log", "--kind=s"], "snapshot savepoint"],
  [["completion", "--"], "--json --color --help"],
  [["log", "--m"], "--max-count"],
])("bash completes %j", async (words, offered) => {
  const repo = await scratchRepo({ empty: true });
  // Git's completion sets these variables and supplies __gitcomp.
  const script = `${await repo.ok("completion")}
    __gitcomp() { echo $(compgen -W "$1" -- "\${3-$cur}"); }
    words=(git checkpoint "$@"); cword=$(($# + 1)); cur=\${words[cword]}; prev=\${words[cword-1]}
    _git_checkpoint`;
  expect((await repo.exec("bash", "-c", script, "bash", ...words)).stdout).toBe(`${offered}\n`);
});

test("completion offers recent ids, and leaves a free value to the shell", async () => {
  const repo = await scratchRepo();
  const { id } = await repo.json("save");
  expect(await repo.ok("completion", "--word=show", "--word=")).toBe(`${id}\n`);
  expect(await repo.ok("completion", "--word=--input", "--word=")).toBe("");
});

test("completion offers handles, steps, branches, conversations and remotes", async () => {
  const repo = await scratchRepo();
  await repo.git("branch", "topic");
  await repo.git("branch", "a$(b)");
  await repo.git("remote", "add", "origin", "../missing.git");
  const { id } = await repo.checkpoint(
    ...[
      "Began",
      "--conversation",
      "auth",
      "--decision",
      "Use a mutex",
      "--question",
      "Which port?",
    ],
    ...["--next", "Test the lock", "--next", "Test the refresh"],
  );
  const offered = async (...words) =>
    (await repo.json("completion", ...[...words, ""].map((word) => `--word=${word}`))).offered;
  expect(await offered("--supersede")).toEqual(["d-2509c"]);
  expect(await offered("amend", id, "--resolve")).toEqual(["q-b92b6"]);
  expect(await offered("--retire")).toEqual(["q-b92b6", "d-2509c"]);
  expect(await offered("--done")).toEqual(["lock", "refresh"]);
  expect(await offered("log", "--conversation")).toEqual(["auth"]);
  expect(await offered("resume", "--budget", "900")).toEqual(["auth", id]);
  expect(await offered("forget", "--purge")).toEqual([id]);
  expect(await offered("resume", "--branch")).toEqual(["main", "topic"]);
  expect(await offered("push")).toEqual(["origin"]);
  expect(await offered("restore", id, "--")).toEqual([]);
  expect(await repo.ok("completion", "--describe", "--word=--supersede", "--word=")).toBe(
    "d-2509c\tUse a mutex\n",
  );
});

test.runIf(onLinux)("help is grouped and paged", async () => {
  const repo = await scratchRepo();
  const headings = async (...args) => (await repo.ok(...args)).match(/^[A-Z].*:$/gm);
  expect((await headings("save", "-h")).slice(0, 1)).toEqual(["Every day:"]);
  expect(await headings("save", "-h")).toContain("Conversations:");
  expect(await headings("-h")).toEqual(expect.arrayContaining(["Every day:", "Set up:"]));
  const paged = await onTerminal(repo, "git checkpoint save -h", { GIT_PAGER: "sed s/^/paged:/" });
  expect(paged).toMatch(/^paged:usage: /);
});

test.runIf(onLinux)("a terminal gets text wrapped between words, and a pipe does not", async () => {
  const repo = await scratchRepo();
  const decision = `${"認証 takes seventeen words ".repeat(6)}and \`a command that stays whole\``;
  await repo.checkpoint("Long", "--decision", decision);
  for (const command of ["show", "decisions", "log -v", "resume"]) {
    const line = `stty cols 60; git --no-pager checkpoint ${command} --no-color`;
    const shown = await onTerminal(repo, line);
    const lines = shown.split("\n").filter((each) => /takes|command/.test(each));
    expect(
      Math.max(...lines.map((each) => each.replaceAll("認証", "xxxx").length)),
    ).toBeLessThanOrEqual(60);
    expect(shown.replace(/\s+/g, " ")).toContain(decision);
    expect(shown).toContain("`a command that stays whole`");
    expect(await repo.ok(...command.split(" "))).toContain(decision);
  }
});
