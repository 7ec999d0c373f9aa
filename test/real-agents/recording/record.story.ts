// `npm run test:agents -- --record` writes fixtures/agents/ afresh.
import { test } from "vitest";
import type { Driver } from "../drivers/driver.js";
import { DRIVERS } from "../drivers/list.js";
import { WORK, workSteps, workThroughCompaction, workUntilKilled } from "../scripts.js";
import { World } from "../world.js";
import { writeRecording } from "./write.js";

const SESSIONS = {
  finished: (world: World, agent: Driver) =>
    world.run(agent, WORK.request, [...workSteps(world, agent), { text: WORK.answer }]),
  killed: workUntilKilled,
  compacted: workThroughCompaction,
};

for (const agent of DRIVERS) {
  for (const [name, play] of Object.entries(SESSIONS)) {
    test(`${agent.name}: record a ${name} session`, async () => {
      const world = await World.initialised(name, [agent]);
      await play(world, agent);
      await writeRecording(world, agent, name);
    });
  }
}
