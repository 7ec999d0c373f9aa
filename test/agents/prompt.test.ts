import { expect, test } from "vitest";
import { save } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { Agent, spooled } from "./support.js";

async function session(settings: Record<string, string>, name: Agent["name"] = "claude") {
  const repo = await scratchRepo();
  for (const [key, value] of Object.entries(settings))
    await repo.git("config", `checkpoint.${key}`, value);
  const agent = new Agent(repo, name);
  let turns = 0;
  /** The causes that the hook asked for, or a dash. */
  const stop = async (more = {}) => {
    const output = await agent.send("turn", {
      text: `Step ${++turns} changed the parser.`,
      ...more,
    });
    return /save check: ([^\]]*)/.exec(JSON.stringify(output))?.[1] ?? "-";
  };
  const stops = async (count: number, more = {}) => {
    const answers = [];
    for (let at = 0; at < count; at++) answers.push(await stop(more));
    return answers.join(" ");
  };
  return { repo, agent, stop, stops };
}

test("it is off by default", async () => {
  const { agent, stops } = await session({ agentPromptTurns: "1" });
  await agent.send("start");
  expect(await stops(2)).toBe("- -");
});

test("it asks after a start, every eighth turn and a compaction", async () => {
  const { agent, stop, stops } = await session({ agentPrompt: "true" });
  await agent.send("start");
  expect(await stop()).toBe("first-session");
  expect(await stop({ stop_hook_active: true })).toBe("-");
  expect(await stops(8)).toBe("- - - - - - - turn-count");
  expect(await stop({ stop_hook_active: true })).toBe("-");
  await agent.send("compact");
  await agent.send("start", { source: "compact" });
  expect(await stop()).toBe("post-compaction");
});

test("it never asks twice running, even if the agent does not flag the answer", async () => {
  const { stops } = await session({
    agentPrompt: "true",
    agentPromptMinutes: "0.0000001",
    agentPromptTurns: "1",
  });
  expect(await stops(4)).toMatch(/^turn-count[^ ]*( elapsed-time)? - turn-count, elapsed-time -$/);
  expect(await stops(3, { stop_hook_active: true })).toBe("- - -");
});

test("a stop delivered twice asks once", async () => {
  const { agent, stop } = await session({ agentPrompt: "true", agentPromptTurns: "1" });
  const text = "One answer about the parser.";
  const outputs = await Promise.all([1, 2, 3].map(() => agent.send("turn", { text })));
  expect(outputs.filter(({ decision }) => decision === "block")).toHaveLength(1);
  expect(await stop()).toBe("-");
});

test("plan mode defers it, and an unattended run is asked only on request", async () => {
  const { repo, agent, stop } = await session({ agentPrompt: "true" });
  await agent.send("start", { source: "clear" });
  expect(await stop({ permission_mode: "plan" })).toBe("-");
  expect(await stop({ permission_mode: "bypassPermissions" })).toBe("-");
  await repo.git("config", "checkpoint.agentPrompt", "always");
  expect(await stop({ permission_mode: "bypassPermissions" })).toBe("session-clear");
});

test("an agent that has just saved is not asked", async () => {
  const { repo, agent, stop } = await session({ agentPrompt: "true" });
  await agent.send("start");
  await save(await repo.open(), {
    title: "Decided",
    agent: { name: "claude", sessionId: agent.id },
  });
  expect(await stop()).toBe("-");
});

test("the answer to the check does not replace the spooled response", async () => {
  const { repo, agent, stop } = await session({ agentPrompt: "true" });
  await agent.send("start");
  await stop();
  await stop({ text: "Git already shows all of that.", stop_hook_active: true });
  expect(spooled(repo)).toEqual(["Step 1 changed the parser."]);
});

test("Cursor is asked with a follow-up, and only at a completed stop", async () => {
  const { agent } = await session({ agentPrompt: "true" }, "cursor");
  await agent.send("start");
  const stop = (status: string, loops = 0) =>
    agent.send("turn", { hook_event_name: "stop", status, loop_count: loops });
  expect(await agent.send("turn", { text: "The parser is split in two." })).toEqual({});
  expect(await stop("aborted")).toEqual({});
  expect(await stop("completed")).toEqual({
    followup_message: expect.stringContaining("first-session"),
  });
  expect(await stop("completed", 1)).toEqual({});
});
