import { expect, test } from "vitest";
import { DRIVERS } from "../drivers/list.js";
import { EARLIER, World } from "../world.js";

for (const agent of DRIVERS) {
  test(`${agent.name}: permissions that init leaves are enough to read and save`, async () => {
    const world = await World.initialised("permissions", [agent]);
    const { shell, mcp } = agent.tools;
    // The skill prefers MCP.
    const calls = mcp
      ? [mcp("resume", {}), mcp("save", { title: "Adder examined" })]
      : [shell("git checkpoint resume"), shell("git checkpoint -m 'Adder examined'")];
    const steps = [...calls.map((call) => ({ call })), { text: "Saved." }];
    const run = await world.run(agent, "Save a checkpoint", steps, { defaultPermissions: true });

    expect.soft(run.news(), "what resume gave").toContain(EARLIER.next);
    expect.soft(await world.entries(), run.news()).toContainEqual(
      expect.objectContaining({
        title: "Adder examined",
        agent: expect.objectContaining({ name: agent.name }),
      }),
    );
  });
}
