import { expect, test } from "vitest";
import { DRIVERS } from "../drivers/list.js";
import { World } from "../world.js";

const ANSWER = "The cache is keyed by tenant in 2 places.";

for (const agent of DRIVERS.filter(({ exitsWhenIdle }) => !exitsWhenIdle)) {
  test(`${agent.name}: save check is asked once, and the answer before it is kept`, async () => {
    const world = await World.initialised("save-check", [agent]);
    await world.repo.git("config", "checkpoint.agentPrompt", "always");
    await world.repo.git("config", "checkpoint.agentInterval", "0");
    const steps = [{ text: ANSWER }, { text: "Nothing new to record here." }];
    const run = await world.run(agent, "Explain the cache", steps);

    expect.soft(run.requests).toHaveLength(2);
    expect.soft(run.news()).toContain("git-checkpoint save check");
    const entries = await world.entries();
    const turn = entries.findLast(({ automatic }) => automatic === "turn");
    expect.soft(await world.response(turn), "the turn hook's response").toBe(ANSWER);
    expect.soft(await world.response(entries[0]), "the latest response").toBe(ANSWER);
  });
}
