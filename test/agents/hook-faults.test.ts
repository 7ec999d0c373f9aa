import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { installAgent } from "../../src/index.js";
import { hookFailures } from "../hooks/support.js";
import { LAUNCHER } from "../support/environment.mjs";
import { scratchRepo } from "../support/scratch.js";
import { Agent, entries } from "./support.js";

const IDLE = { status: 0, stdout: "{}\n" };

test("bad input, a bad flag and the off switch all answer {} and save nothing", async () => {
  const repo = await scratchRepo();
  for (const [at, input] of ["", "{", "[1]", "\0\xff"].entries()) {
    expect(
      await repo.run("hook", ["start", "turn", "compact", "end"][at], { input }),
    ).toMatchObject(IDLE);
  }
  const input = JSON.stringify(new Agent(repo).payload("end"));
  expect(await repo.run("hook", "end", "--no-such-flag", { input })).toMatchObject(IDLE);
  const env = { GIT_CHECKPOINT_HOOKS: "0" };
  expect(await repo.run("hook", "end", { input, env })).toMatchObject(IDLE);
  expect(await entries(repo)).toEqual([]);
});

test("a failure answers {} and is kept for doctor", async () => {
  const repo = await scratchRepo();
  await repo.git("config", "checkpoint.agentInterval", "soon");
  const input = JSON.stringify(new Agent(repo).payload("turn", { text: "The parser is split." }));
  expect(await repo.run("hook", "turn", { input })).toMatchObject(IDLE);
  expect(await hookFailures(repo)).toMatchObject([
    { event: "turn", message: expect.stringContaining("agentInterval") },
  ]);
});

test("nothing happens inside a subagent", async () => {
  const repo = await scratchRepo();
  const agent = new Agent(repo);
  await repo.checkpoint("Before");
  repo.write("new.txt", "changed");
  const before = repo.fingerprints(".git");
  expect(await agent.send("start", { agent_id: "a1" })).toEqual({});
  await agent.send("turn", { text: "A subagent's report.", hook_event_name: "SubagentStop" });
  await agent.send("compact", { transcript_path: "/x/s1/subagents/agent-a1.jsonl" });
  await new Agent(repo, "gemini").send("end", { transcript_path: "/x/chats/parent/child.jsonl" });
  expect(repo.fingerprints(".git")).toEqual(before);
});

test("the payload names the repository, and a stray folder never counts", async () => {
  const repo = await scratchRepo();
  const other = await scratchRepo();
  await repo.git("worktree", "add", "--quiet", "-b", "linked", "../linked");
  mkdirSync(repo.path("../linked/deep"));
  const input = JSON.stringify(new Agent(repo, "cursor").payload("end"));
  await repo.ok("hook", "end", { input: `\ufeff${input}`, cwd: repo.home });
  const env = { CLAUDE_PROJECT_DIR: repo.dir };
  await new Agent(repo).send("end", { cwd: repo.path("../linked/deep") }, env);
  repo.write("new.txt", "changed");
  await new Agent(repo).send("end", { cwd: other.dir }, env);
  expect((await entries(repo)).map(({ git }) => git?.branch)).toEqual(["main", "linked", "main"]);
  expect(await entries(other)).toEqual([]);
});

test("Cursor running Claude Code's hooks is answered as Cursor, unless it has its own", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Before");
  const input = JSON.stringify(new Agent(repo, "cursor").payload("start"));
  const start = () => repo.ok("hook", "start", "--agent", "claude", { input });
  expect(JSON.parse(await start()).additional_context).toContain("Before");
  await installAgent(await repo.open(), "cursor");
  expect(await start()).toBe("{}\n");
});

// These mostly wait for the command's own time limits.
describe.concurrent("in a process of its own", () => {
  test.each([
    ["nothing", 0, 0],
    ["half a payload", 20, 0],
    ["a whole payload", Infinity, 1],
  ])("standard input that holds %s and never closes does not hang it", async (_, length, saved) => {
    const repo = await scratchRepo();
    const child = spawn(process.execPath, [LAUNCHER, "hook", "end"], {
      cwd: repo.dir,
      env: repo.env,
    });
    child.stdin.write(JSON.stringify(new Agent(repo).payload("end")).slice(0, length));
    const [[output], [status]] = await Promise.all([
      once(child.stdout, "data"),
      once(child, "exit"),
    ]);
    child.stdin.destroy();
    expect({ status, stdout: String(output) }).toEqual(IDLE);
    expect(await entries(repo)).toHaveLength(saved);
  });

  test("a payload that comes two seconds late is still read", async () => {
    const repo = await scratchRepo();
    const input = JSON.stringify(new Agent(repo, "cursor").payload("end"));
    await repo.exec("sh", "-c", "(sleep 2; cat) | git checkpoint hook end", { input });
    expect(await entries(repo)).toHaveLength(1);
  });

  test.skipIf(process.platform === "win32")("a git that is stuck is given up on", async () => {
    const repo = await scratchRepo();
    const release = repo.write("../stuck", "");
    await repo.git(
      "config",
      "core.fsmonitor",
      `while [ -e '${release}' ]; do sleep 1; done; false`,
    );
    const result = await repo.exec(process.execPath, LAUNCHER, "hook", "end", {
      input: JSON.stringify(new Agent(repo).payload("end")),
    });
    rmSync(release);
    expect(result).toMatchObject({ ...IDLE, stderr: "warning: gave up after 9 seconds\n" });
  });
});
