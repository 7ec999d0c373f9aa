import { expect, test } from "vitest";
import { DRIVERS } from "../drivers/list.js";
import { WORK, workUntilKilled } from "../scripts.js";
import { World } from "../world.js";

for (const agent of DRIVERS) {
  test(`${agent.name}: crash by kill -9, and the next session knows what was under way`, async () => {
    const world = await World.initialised("crash", [agent]);
    await workUntilKilled(world, agent);
    const next = await world.run(agent, "Where were we?", [{ text: "At the adder." }]);

    const todos = agent.tools.todo ? [WORK.todo] : [];
    for (const fact of [WORK.request, WORK.file, WORK.finding, "node test.js", ...todos]) {
      expect.soft(next.brief(0), "the next session's brief").toContain(fact);
    }
  });
}
