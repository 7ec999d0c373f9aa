import { expect, test } from "vitest";
import { DRIVERS } from "../drivers/list.js";
import { SUMMARY } from "../mock/model.js";
import { WORK, workThroughCompaction } from "../scripts.js";
import { EARLIER, World } from "../world.js";

const PLAN = { title: "Adder planned", decision: "Keep sums in cents", next: "Rewrite the carry" };

for (const agent of DRIVERS) {
  test(`${agent.name}: compaction keeps the work and the plan that was handed over`, async () => {
    const world = await World.initialised("compaction", [agent]);
    const { shell, mcp } = agent.tools;
    const { title, decision, next } = PLAN;
    const call = mcp
      ? mcp("save", { title, decisions: [decision], next: [next] })
      : shell(`git checkpoint -m '${title}' --decision '${decision}' --next '${next}'`);
    await world.run(agent, "Plan the work", [{ call }, { text: "The plan has 2 steps." }]);
    const runs = await workThroughCompaction(world, agent);
    const last = runs[runs.length - 1];

    expect(last.sent(-1).includes(SUMMARY), "the agent compacted").toBe(true);
    for (const [when, brief] of [
      ["before", runs[0].brief(0)],
      ["after", last.brief(-1)],
    ]) {
      expect.soft(brief, `the brief ${when}`).toContain(next);
      expect.soft(brief, `the brief ${when}`).toContain(decision);
      expect.soft(brief, `the brief ${when}`).not.toContain(EARLIER.next);
    }
    expect.soft(last.brief(-1), "the brief after").toContain("of this agent session");
    const saves = (await world.entries()).filter(({ automatic }) => automatic === "compact");
    expect
      .soft(saves, "the compact hook's saves")
      .toMatchObject([{ agent: { name: agent.name }, git: { changes: [{ path: WORK.file }] } }]);
  });
}
