import { expect, test } from "vitest";
import { DRIVERS } from "../drivers/list.js";
import { EARLIER, World } from "../world.js";

const answer = (count: number) => [{ text: `The lexer has ${count} states that nothing reaches.` }];

for (const agent of DRIVERS) {
  test(`${agent.name}: global hooks serve a worktree, save once beside the project's, and leave other repositories alone`, async () => {
    const world = await World.create("global", [agent]);
    const { repo } = world;
    await repo.git("checkpoint", "init", "--agent", agent.name, "--global");
    await repo.git("checkpoint", "init");
    await repo.checkpoint(EARLIER.title, "--decision", "Keep the lexer by hand");

    await repo.git("worktree", "add", "--quiet", "../linked");
    const linked = await world.run(agent, "Audit the lexer", answer(2), {
      in: repo.at("../linked"),
    });
    expect.soft(linked.brief(0), "the worktree's brief").toContain("Keep the lexer by hand");
    expect
      .soft(await world.hookSaves(), "saves in the worktree")
      .toMatchObject([{ git: { branch: "linked" } }]);

    await repo.git("checkpoint", "init", "--agent", agent.name);
    const both = await world.run(agent, "Audit it again", answer(3));
    expect.soft(both.briefCount(0), "briefs with both sets of hooks").toBe(1);
    expect.soft(await world.hookSaves(), "saves with both sets of hooks").toHaveLength(2);

    await repo.git("init", "--quiet", "../other");
    const other = repo.at("../other");
    const stranger = await world.run(agent, "Audit this one", answer(4), { in: other });
    expect.soft(stranger.briefCount(0), "briefs where init has not run").toBe(0);
    expect.soft(await other.git("for-each-ref", "refs/checkpoints", "refs/notes")).toBe("");
    expect.soft(other.exists(".git/checkpoint"), "our folder there").toBe(false);
  });
}
