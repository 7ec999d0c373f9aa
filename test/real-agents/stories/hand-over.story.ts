import { expect, test } from "vitest";
import { DRIVERS } from "../drivers/list.js";
import { World } from "../world.js";

DRIVERS.forEach((from, index) => {
  const to = DRIVERS[(index + 1) % DRIVERS.length];

  // Both are set up, as some agents also run the hooks in another's settings.
  test(`${from.name}: hand-over to ${to.name}`, async () => {
    const world = await World.initialised("hand-over", [from, to]);
    const found = "The audit found 4 faults in the lexer.";
    await world.run(from, "Audit the lexer", [{ text: found }]);
    const run = await world.run(to, "Carry on", [{ text: "All 4 faults are in one table." }]);

    expect.soft(run.brief(0)).toContain(`by ${from.name}`);
    expect.soft(run.brief(0)).toContain(found);
    expect.soft(run.briefCount(0), "briefs in the request").toBe(1);
    const saves = await world.hookSaves();
    expect.soft(saves.map(({ agent }) => agent.name)).toEqual([to.name, from.name]);
  });
});
