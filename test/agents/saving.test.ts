import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { save, showCheckpoint } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { agentSessionFile, spoolFile } from "../support/stored.js";
import { Agent, entries, RECORDED, spooled, writeTranscript } from "./support.js";

const ANSWER = "The cache key lacked the tenant, which mixed up two accounts.";
const latestResponse = async (repo: Scratch) =>
  (await showCheckpoint(await repo.open())).response?.toString();

async function started(name: Agent["name"] = "claude") {
  const repo = await scratchRepo();
  const agent = new Agent(repo, name);
  await agent.send("start");
  return { repo, agent };
}

test("a turn saves once the interval has passed, and only if something changed", async () => {
  const { repo, agent } = await started();
  await agent.send("turn", { text: ANSWER });
  expect(await entries(repo)).toHaveLength(0);
  await repo.git("config", "checkpoint.agentInterval", "0");
  for (const text of ["Sounds good!", ANSWER, "Thanks."]) await agent.send("turn", { text });
  expect(await entries(repo)).toMatchObject([{ automatic: "turn", private: true }]);
  expect(await latestResponse(repo)).toBe(ANSWER);
  expect(spooled(repo)).toEqual([]);
  repo.write("cache.ts", "tenant\n");
  await agent.send("turn", { text: "Done." });
  expect(await entries(repo)).toHaveLength(2);
});

test("an event delivered twice, even at once, saves once", async () => {
  const { repo, agent } = await started();
  await agent.send("turn", { text: ANSWER });
  const more = { transcript_path: writeTranscript(repo) };
  await Promise.all([1, 2, 3].map(() => agent.send("compact", more)));
  await agent.send("compact", more);
  await agent.send("end", more);
  expect(await entries(repo)).toHaveLength(1);
  expect(await latestResponse(repo)).toBe(ANSWER);
});

test("opening and closing an agent adds nothing", async () => {
  const { repo, agent } = await started();
  await repo.checkpoint("Before");
  await agent.send("end");
  expect(await entries(repo)).toHaveLength(1);
});

test("a transcript gives the label, to-dos and tokens, and its response only if later", async () => {
  const { repo, agent } = await started();
  await agent.send("turn", { text: ANSWER });
  await agent.send("compact", { transcript_path: writeTranscript(repo) });
  expect((await entries(repo))[0]).toMatchObject({
    session: "Fix the token refresh race",
    next: ["Load-test the refresh path"],
    nextInferred: true,
    tokens: RECORDED.tokens,
    agent: { model: RECORDED.model },
  });
  expect(await latestResponse(repo)).toBe(ANSWER);
  const reply = "An interrupted turn found a second race in logout.";
  const at = new Date(Date.now() + 2000).toISOString();
  await agent.send("end", { transcript_path: writeTranscript(repo, { reply, at }) });
  expect(await latestResponse(repo)).toBe(reply);
});

test("a label that the agent chose outlives the transcript's", async () => {
  const { repo, agent } = await started();
  const env = { CLAUDE_CODE_SESSION_ID: agent.id };
  const first = await repo.checkpoint("Began", "--session", "auth hardening", { env });
  await agent.send("end", { transcript_path: writeTranscript(repo) });
  const [last] = await entries(repo);
  expect(last).toMatchObject({ automatic: "end", session: "auth hardening", sessionId: first.id });
});

test("a damaged transcript costs only what it would have added", async () => {
  const { repo, agent } = await started();
  await agent.send("turn", { text: ANSWER });
  const path = repo.write("../broken.jsonl", "\0\0not JSON");
  const input = JSON.stringify(agent.payload("end", { transcript_path: path }));
  const { stderr } = await repo.run("hook", "end", { input });
  expect(await latestResponse(repo)).toBe(ANSWER);
  expect(stderr).toMatch(/^warning: .*saving without the transcript.*\n$/);
});

test("a subagent's transcript saves nothing", async () => {
  const { repo, agent } = await started("codex");
  const source = { subagent: { thread_spawn: { parent_thread_id: "parent" } } };
  const meta = { type: "session_meta", payload: { id: agent.id, cwd: repo.dir, source } };
  const path = repo.write("../rollout-1.jsonl", `${JSON.stringify(meta)}\n`);
  await agent.send("turn", { text: ANSWER, transcript_path: path });
  await agent.send("compact", { transcript_path: path });
  expect(await entries(repo)).toEqual([]);
  expect(spooled(repo)).toEqual([]);
});

test("a response that a person's save absorbed still comes back to its own session", async () => {
  const { repo, agent } = await started();
  await agent.send("turn", { text: ANSWER });
  await save(await repo.open(), { title: "Mine" });
  await agent.send("compact", { transcript_path: writeTranscript(repo, { reply: ANSWER }) });
  expect((await entries(repo))[0].agent?.sessionId).toBe(agent.id);
  expect(await latestResponse(repo)).toBe(ANSWER);
});

test("a long transcript is only glanced at after a turn, and read whole at the end", async () => {
  const { repo, agent } = await started();
  await repo.git("config", "checkpoint.agentInterval", "0");
  const path = writeTranscript(repo);
  const padding = `${JSON.stringify({ type: "progress", data: "x".repeat(1000) })}\n`.repeat(1000);
  repo.write(path, repo.read(path) + padding);
  await agent.send("turn", { text: ANSWER, transcript_path: path });
  repo.write("cache.ts", "tenant\n");
  await agent.send("end", { transcript_path: path });
  const [end, turn] = await entries(repo);
  expect([turn.session, turn.tokens]).toEqual(["Fix the token refresh race", undefined]);
  expect(end.tokens?.output).toBe(RECORDED.tokens.output);
});

test.each(["its hook", "its own save"])(
  "the next session keeps a crashed one's response: %s",
  async (how) => {
    const { repo, agent } = await started();
    await agent.send("turn", { text: ANSWER, transcript_path: writeTranscript(repo) });
    const next = new Agent(repo, "codex");
    await next.send("start");
    await next.send("turn", { text: "The billing job now runs hourly." });
    const env = { ...repo.env, CODEX_THREAD_ID: next.id };
    await (how === "its hook" ? next.send("end") : save(await repo.open({ env })));
    const [own, recovered, ...rest] = await entries(repo);
    expect([own.agent?.sessionId, own.session, rest]).toEqual([next.id, undefined, []]);
    expect(await latestResponse(repo)).toContain("billing");
    expect(recovered).toMatchObject({
      private: true,
      session: "Fix the token refresh race",
      agent: { name: "claude", sessionId: agent.id },
    });
    expect(String((await showCheckpoint(await repo.open(), recovered.id)).response)).toBe(ANSWER);
    // It was only idle after all.
    await agent.send("end");
    expect(await entries(repo)).toHaveLength(2);
  },
);

test("a response from last week is kept, on its own branch and apart from today's save", async () => {
  const { repo, agent } = await started();
  await agent.send("turn", { text: ANSWER });
  const at = Date.now() - 7 * 86_400_000;
  const file = agentSessionFile(agent.id);
  repo.write(file, JSON.stringify({ ...JSON.parse(repo.read(file)), startedAt: at, activeAt: at }));
  utimesSync(repo.path(spoolFile(agent.id)), at / 1000, at / 1000);
  await repo.git("switch", "--quiet", "-c", "elsewhere");
  await save(await repo.open());
  expect(await entries(repo)).toHaveLength(1);
  await repo.git("switch", "--quiet", "-");
  expect((await save(await repo.open())).responseInfo).toBeUndefined();
  expect((await entries(repo))[1]).toMatchObject({
    private: true,
    responseInfo: { bytes: ANSWER.length },
  });
});

test("two sessions that give the same answer each get a checkpoint", async () => {
  const { repo, agent } = await started();
  const other = new Agent(repo, "codex");
  await other.send("start");
  for (const each of [agent, other]) await each.send("turn", { text: ANSWER });
  for (const each of [agent, other]) await each.send("end");
  expect((await entries(repo)).map((entry) => entry.agent?.name)).toEqual(["codex", "claude"]);
});

test("with no start seen, the interval runs from the last save by hand", async () => {
  const repo = await scratchRepo();
  await save(await repo.open());
  const agent = new Agent(repo);
  for (const text of ["The parser dropped the last line.", ANSWER])
    await agent.send("turn", { text });
  expect(await entries(repo)).toHaveLength(1);
  expect(spooled(repo)).toEqual([ANSWER]);
  await repo.git("config", "checkpoint.agentInterval", "0");
  await agent.send("turn", { text: ANSWER });
  expect(await entries(repo)).toHaveLength(2);
});

test("a turn without text spools the transcript's, but never over a payload's", async () => {
  const { repo, agent } = await started("cursor");
  const stop = async (reply: string) => {
    await agent.send("turn", {
      hook_event_name: "stop",
      transcript_path: writeTranscript(repo, { reply }),
    });
    return spooled(repo).join();
  };
  for (const reply of ["Found 2 faults.", "Found 3 faults."]) expect(await stop(reply)).toBe(reply);
  await agent.send("turn", { text: ANSWER });
  expect(await stop("Found 3 faults.")).toBe(ANSWER);
});

test("the spool's branch is the one that git names", async () => {
  const repo = await scratchRepo();
  const agent = new Agent(repo);
  let turns = 0;
  const branch = async () => {
    const response = `Step ${++turns} changed the parser.`;
    await agent.send("turn", { text: response });
    const spool = JSON.parse(repo.read(spoolFile(agent.id)));
    expect(spool.response).toBe(response);
    return spool.branch;
  };
  await agent.send("start");
  await repo.git("switch", "--quiet", "-c", "fix/größe");
  expect(await branch()).toBe("fix/größe");
  await repo.git("symbolic-ref", "refs/heads/alias", "refs/heads/fix/größe");
  await repo.git("symbolic-ref", "HEAD", "refs/heads/alias");
  expect(await branch()).toBe("fix/größe");
  await repo.git("switch", "--quiet", "--detach");
  expect(await branch()).toBeNull();
});
