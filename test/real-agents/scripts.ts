// Runs that the stories and the recordings share.
import type { Driver } from "./drivers/driver.js";
import { SUMMARY, type Step } from "./mock/model.js";
import type { Run } from "./run-result.js";
import { TEST_FAILURE, type World } from "./world.js";

/** Enough input tokens to set off a compaction in every agent. */
const FULL_CONTEXT = 990_000;

export const WORK = {
  request: "Fix the adder please",
  todo: "Add a regression test",
  file: "notes.txt",
  finding: "The adder has 2 callers, and both pass strings.",
  answer: "add() subtracts its arguments, and the regression test is still to write.",
};

/** Plans, writes a file, and runs a test that fails. */
export function workSteps(world: World, { tools }: Driver): Step[] {
  return [
    ...(tools.todo ? [{ text: "I will plan this first.", call: tools.todo(WORK.todo) }] : []),
    { text: WORK.finding, call: tools.write(world.repo.path(WORK.file), "Check the signs.\n") },
    { call: tools.shell("node test.js") },
  ];
}

/** Kills the agent while it waits for the model, in the middle of its first turn. */
export function workUntilKilled(world: World, agent: Driver) {
  return world.run(agent, WORK.request, workSteps(world, agent), { killAfter: TEST_FAILURE });
}

/** Works until the agent has compacted. The last request of the last run has the summary. */
export async function workThroughCompaction(world: World, agent: Driver): Promise<Run[]> {
  const { shell } = agent.tools;
  const work = workSteps(world, agent);
  const overflow = [
    { call: shell("node test.js --again"), inputTokens: FULL_CONTEXT },
    { call: shell("node --version"), until: SUMMARY },
    { text: WORK.answer },
  ];
  if (!agent.compaction.betweenTurns) {
    return [await world.run(agent, WORK.request, [...work, ...overflow])];
  }
  // Gemini CLI drops a summary that is no shorter than the history, and stops a model that
  // repeats itself.
  const sums = Array.from({ length: 900 }, (_, n) => `${n}+${n + 7}`).join(" ");
  const long = { text: `These sums are wrong: ${sums}`, call: shell("node test.js --all") };
  const pause = { text: "The first step took 3 edits.", inputTokens: FULL_CONTEXT };
  return [
    await world.run(agent, WORK.request, [...work, long, pause]),
    await world.run(agent, "Go on", overflow, { resume: true }),
  ];
}
