import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { WORK } from "../real-agents/scripts.js";
import { Recording } from "../support/recordings.js";
import { scratchRepo } from "../support/scratch.js";
import { Agent, entries, injected } from "./support.js";

const kinds = async (agent: Agent) => (await entries(agent.repo)).map(({ automatic }) => automatic);

test.each(["claude", "codex", "gemini", "cursor"] as const)(
  "%s: a request keeps changed files, and tells the model nothing",
  async (name) => {
    const repo = await scratchRepo();
    const agent = new Agent(repo, name);
    repo.write("a.ts", "one\n");
    for (const prompt of ["Split the parser", "Go on"]) {
      const reply = await agent.send("prompt", { prompt });
      expect(reply).toEqual(name === "cursor" ? { continue: true } : {});
    }
    repo.write("a.ts", "three\n");
    await agent.send("prompt", { prompt: "[git-checkpoint save check: turn-count] Your answer" });
    expect(await entries(repo)).toMatchObject([
      { title: "Before the request: Split the parser", private: true, rescue: { files: 1 } },
    ]);
  },
);

test("Gemini CLI's recorded session has one compression, and its request is the title", async () => {
  const repo = await scratchRepo();
  const recording = new Recording(repo, "gemini", "compacted");
  for (const hook of recording.hooks) {
    repo.write("a.ts", `${hook.lines}\n`);
    await recording.send(hook);
  }
  const saved = await entries(repo);
  expect(saved.filter(({ automatic }) => automatic === "compact")).toHaveLength(1);
  expect(saved.at(-1)?.title).toBe(`Before the request: ${WORK.request}`);
});

async function gemini() {
  const repo = await scratchRepo();
  await repo.checkpoint("Before", "--next", "Load-test it");
  const agent = new Agent(repo, "gemini");
  const transcript_path = repo.write(
    "../session-1.jsonl",
    '{"sessionId":"gemini-1","projectHash":"ab12"}\n{"id":"1","type":"user","content":[{"text":"Fix it"}]}\n',
  );
  const send = (event: Parameters<Agent["send"]>[0], more = {}) =>
    agent.send(event, { transcript_path, ...more });
  const compress = (id: string) => {
    const content = [{ text: "Got it. Thanks for the additional context!" }];
    const message = { id, timestamp: "2026-01-01T00:00:00Z", type: "gemini", content };
    appendFileSync(transcript_path, `${JSON.stringify(message)}\n`);
  };
  const briefed = async () => /Load-test it/.test(injected(await send("prompt")) ?? "");
  return { repo, agent, send, compress, briefed };
}

test("Gemini CLI gets the brief that /clear would drop with the next request, once", async () => {
  const { send } = await gemini();
  expect(await send("start", { source: "clear" })).toEqual({});
  expect((await send("prompt")).hookSpecificOutput).toEqual({
    hookEventName: "BeforeAgent",
    additionalContext: expect.stringContaining("Load-test it"),
  });
  expect(await send("prompt")).toEqual({});
});

test("only a compression that happened is saved as one, and brings the brief back", async () => {
  const { repo, agent, send, compress, briefed } = await gemini();
  await send("start");
  expect(await briefed()).toBe(false);
  repo.write("a.ts", "one\n");
  await send("compact", { trigger: "auto" });
  expect(await kinds(agent)).toEqual([undefined]);
  compress("first");
  await send("compact", { trigger: "auto" });
  expect(await kinds(agent)).toEqual(["compact", undefined]);
  expect([await briefed(), await briefed()]).toEqual([true, false]);

  await send("compact", { trigger: "manual" });
  compress("second");
  expect([await briefed(), await briefed()]).toEqual([true, false]);
  compress("third");
  await send("start", { source: "resume" });
  expect(await briefed()).toBe(false);
});

test("a notice that comes to nothing saves a long turn once an interval", async () => {
  const { repo, agent, send } = await gemini();
  await send("start");
  await repo.git("config", "checkpoint.agentInterval", "0");
  repo.write("a.ts", "one\n");
  await send("compact", { trigger: "auto" });
  await repo.git("config", "checkpoint.agentInterval", "5");
  repo.write("a.ts", "three\n");
  await send("compact", { trigger: "auto" });
  expect(await kinds(agent)).toEqual(["turn", undefined]);
});
