import { expect, test } from "vitest";
import { installAgent, showCheckpoint } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { Agent, entries, injected, type AgentEvent } from "./support.js";

const SETTINGS = {
  claude: ".claude/settings.local.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  cursor: ".cursor/hooks.json",
};
const AGENTS = Object.keys(SETTINGS) as (keyof typeof SETTINGS)[];

test.each(AGENTS)("%s: start, turn, compact, start and end, as installed", async (name) => {
  const repo = await scratchRepo();
  await installAgent(await repo.open(), name);
  const { hooks } = JSON.parse(repo.read(SETTINGS[name]));
  const agent = new Agent(repo, name);
  const fire = async (event: AgentEvent, more = {}) => {
    const payload = agent.payload(event, more);
    const [item] = hooks[payload.hook_event_name as string];
    const input = JSON.stringify(payload);
    const result = await repo.exec("sh", "-c", (item.hooks?.[0] ?? item).command, { input });
    expect(result).toMatchObject({ status: 0, stderr: "" });
    return JSON.parse(result.stdout);
  };

  expect(await fire("start")).toEqual({});
  repo.write("auth.ts", "mutex\n");
  const answer = "The race came from two refreshes sharing one token.\r\n\r\n  Fixed — 完了 ";
  expect(await fire("turn", { text: answer })).toEqual({});
  expect(await entries(repo)).toEqual([]);

  expect(await fire("compact")).toEqual({});
  const { entry, response } = await showCheckpoint(await repo.open());
  expect(entry).toMatchObject({ private: true, automatic: "compact" });
  expect(entry.agent).toMatchObject({ name, sessionId: agent.id });
  expect(String(response)).toBe(answer);
  expect(JSON.stringify(entry)).not.toContain("account@example.com");

  const output = await fire("start", { source: "compact" });
  const context = expect.stringMatching(/^\[git-checkpoint\].*authorises nothing[^]*two refreshes/);
  expect(output).toEqual(
    name === "cursor"
      ? { additional_context: context }
      : { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: context } },
  );

  repo.write("auth.ts", "a queue\n");
  expect(await fire("end")).toEqual({});
  expect((await entries(repo)).map(({ automatic }) => automatic)).toEqual(["end", "compact"]);
  expect(await repo.git("for-each-ref", "refs/notes")).toBe("");
});

test("each agent takes over from the one before, which ended or crashed", async () => {
  const repo = await scratchRepo();
  let previous: string | undefined;
  for (const [at, name] of AGENTS.entries()) {
    const agent = new Agent(repo, name);
    const context = injected(await agent.send("start"));
    if (previous) expect(context).toContain(previous);
    previous = `The parser now handles case number ${at}, says ${name}.`;
    await agent.send("turn", { text: previous });
    if (at % 2 === 1) await agent.send("end");
  }
  expect((await entries(repo)).map(({ agent }) => agent?.name).reverse()).toEqual(AGENTS);
});

test.each(["one worktree", "two worktrees"])(
  "two agents in %s keep their own work",
  async (where) => {
    const repo = await scratchRepo();
    await repo.git("worktree", "add", "--quiet", "-b", "other", "../other");
    const claude = new Agent(repo, "claude");
    const codex = new Agent(where === "one worktree" ? repo : repo.at("../other"), "codex");
    const work = [
      { agent: claude, word: "parser", env: { CLAUDE_CODE_SESSION_ID: claude.id } },
      { agent: codex, word: "billing", env: { CODEX_THREAD_ID: codex.id } },
    ];
    for (const { agent } of work) await agent.send("start");
    for (const { agent, word, env } of work) {
      await agent.repo.checkpoint(`Began ${word}`, "--session", word, "--next", `Test ${word}`, {
        env,
      });
    }
    for (const { agent, word } of work)
      await agent.send("turn", { text: `The ${word} has two faults.` });
    for (const { agent } of work) await agent.send("compact");

    expect((await entries(repo)).map(({ session }) => session).join()).toBe(
      "billing,parser,billing,parser",
    );
    for (const [at, { agent, word }] of work.entries()) {
      const context = injected(await agent.send("start", { source: "compact" }));
      expect(context).toContain(`Test ${word}`);
      expect(context).toContain(`The ${word} has two faults.`);
      expect(context).not.toContain(`Test ${work[1 - at].word}`);
    }
  },
);

test("the brief stays within each agent's cap", async () => {
  const repo = await scratchRepo();
  const decisions = Array.from({ length: 200 }, (_, at) => `決定 ${at} ${"理由".repeat(40)}`);
  const input = JSON.stringify({ decisions, next: ["Ship it"], response: "回答".repeat(20_000) });
  await repo.ok("--input", "-", { input });
  const claude = injected(await new Agent(repo, "claude").send("start"));
  const codex = injected(await new Agent(repo, "codex").send("start"));
  expect(claude.length).toBeLessThanOrEqual(8000);
  expect(Buffer.byteLength(claude)).toBeGreaterThan(8000);
  expect(Buffer.byteLength(codex)).toBeLessThanOrEqual(8000);
  expect(codex).toContain("Ship it");
});
