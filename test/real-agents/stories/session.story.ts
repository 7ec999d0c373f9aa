import { expect, test } from "vitest";
import { DRIVERS } from "../drivers/list.js";
import { USAGE } from "../mock/model.js";
import { WORK, workSteps } from "../scripts.js";
import { EARLIER, TEST_FAILURE, World } from "../world.js";

for (const agent of DRIVERS) {
  test(`${agent.name}: session, from its brief to its last save and a resume`, async () => {
    const world = await World.initialised("session", [agent]);
    const { shell, mcp, todo } = agent.tools;
    const steps = [
      ...workSteps(world, agent),
      { call: shell("git checkpoint -m 'Saved from the shell' --transcript auto") },
      ...(mcp
        ? [
            { call: mcp("save", { title: "Saved over MCP", transcript: "auto" }) },
            { call: mcp("search", { query: "parser" }) },
          ]
        : []),
      { text: WORK.answer },
    ];
    const run = await world.run(agent, WORK.request, steps);
    const entries = await world.entries();
    const resumed = await world.run(agent, "Go on", [{ text: "There are 3 files." }], {
      resume: true,
    });

    expect.soft(run.brief(0), "the first request's brief").toContain(EARLIER.title);
    expect.soft(run.brief(0), "the first request's brief").toContain(EARLIER.next);
    expect.soft(run.briefCount(-1), "briefs in the last request").toBe(1);
    expect.soft(/git-checkpoint(: |<\/name>)/.test(run.sent(0)), "the skill is offered").toBe(true);
    expect.soft(run.news(), "the tools' results").toContain(TEST_FAILURE);

    const end = entries.find(({ automatic }) => automatic === "end");
    expect.soft(end, "the end hook's save").toMatchObject({
      private: true,
      session: WORK.request,
      agent: { name: agent.name, sessionId: expect.any(String), model: expect.any(String) },
      git: { changes: [{ path: WORK.file }] },
      rescue: { files: 1 },
      tokens: {
        total: steps.length * (USAGE.input + USAGE.output),
        cacheRead: steps.length * USAGE.cached,
      },
      ...(todo && { next: expect.arrayContaining([WORK.todo]) }),
    });
    expect.soft(await world.response(end), "its response").toBe(WORK.answer);
    expect.soft(entries.map(({ automatic }) => automatic)).not.toContain("compact");

    const saved = (title: string) => entries.find((entry) => entry.title === title);
    const ofThisSession = {
      agent: { name: agent.name, sessionId: end?.agent.sessionId },
      tokens: { total: expect.any(Number) },
    };
    if (agent.sandboxed) expect.soft(run.news(), "the refusal").toMatch(/fatal: .*\bMCP\b/);
    else
      expect.soft(saved("Saved from the shell"), "the shell's save").toMatchObject(ofThisSession);
    if (mcp) {
      expect.soft(saved("Saved over MCP"), "the save over MCP").toMatchObject(ofThisSession);
      expect.soft(run.news(), "the search over MCP").toContain(EARLIER.title);
    }

    expect.soft(resumed.brief(0), "the brief on resuming").toContain("of this agent session");
    expect.soft(resumed.brief(0), "the brief on resuming").toContain(WORK.answer);
    expect.soft((await world.repo.run("doctor")).stdout).not.toMatch(/^problem|never r[au]n/m);
  });
}
