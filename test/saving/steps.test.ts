import { expect, test } from "vitest";
import { amend, resume, save } from "../../src/index.js";
import { LOG_REF } from "../../src/log/refs.js";
import { scratchTeam } from "../sharing/team.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";

const PLAN = { title: "Plan", next: ["Write the migration", "Load-test it", "Write the docs"] };

async function nextIn(repo) {
  return /## Next\n([^]*?)\n\n/.exec((await resume(repo)).brief)[1];
}

test("a finished step goes and the others stay, until none is left", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  await save(repo, PLAN);
  await save(repo, { title: "Something else" });
  expect(await scratch.ok("--done", "migr")).toContain(
    "Finished: Write the migration\nNext: Load-test it\nNext: Write the docs\n",
  );
  await save(repo, { next: ["Fix the leak"] }, { done: ["load test"] });
  expect(await nextIn(repo)).toBe("- Fix the leak\n- Write the docs");
  await save(repo, {}, { done: ["leak", "docs"] });
  await save(repo, { title: "Later" });
  expect(await nextIn(repo)).not.toMatch(/leak|docs|migration/);
  for (const format of ["session", "quick-start", "memory"]) {
    expect(await scratch.ok("render", format, "--stdout")).not.toMatch(
      /Write the docs|Fix the leak/,
    );
  }
});

test("words that fit no step, or two, save nothing", async () => {
  const scratch = await scratchRepo();
  await save(await scratch.open(), PLAN);
  expect(await scratch.run("--done", "write")).toMatchObject({
    status: 128,
    stderr: expect.stringContaining("it fits 'Write the migration', 'Write the docs'"),
  });
  expect(await scratch.run("--done", "deploy")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("the open steps are 'Write the migration'"),
  });
  await scratch.git("switch", "--quiet", "-c", "other");
  expect((await scratch.run("--done", "docs")).stderr).toContain("none is stated on this branch");
  expect(await scratch.lines("log")).toHaveLength(1);
});

test("a conversation's step is finished whether or not the conversation is named", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  await save(repo, { ...PLAN, conversations: [{ id: "queue" }] });
  await scratch.ok("--done", "migration");
  await scratch.ok("--done", "docs", "--conversation", "queue");
  expect(await nextIn(repo)).toBe("- Load-test it");
});

test("saves that finish steps at once each keep the other's", async () => {
  const scratch = await scratchRepo();
  await save(await scratch.open(), PLAN);
  await Promise.all(["migration", "docs"].map((words) => scratch.ok("--done", words)));
  expect(await nextIn(await scratch.open())).toBe("- Load-test it");
});

test("a correction finishes a step of its own checkpoint", async () => {
  const repo = await (await scratchRepo()).open();
  const { id } = await save(repo, PLAN);
  expect(await amend(repo, id, {}, { done: ["load"] })).toMatchObject({
    next: ["Write the migration", "Write the docs"],
    finished: ["Load-test it"],
  });
});

test("a teammate's last step can be finished, and they see that", async () => {
  const { join } = await scratchTeam();
  const [a, b] = [await join("a"), await join("b")];
  await a.save("Hand-over", { next: ["Load-test it"] });
  await a.push();
  await b.pull();
  await b.ok("--done", "load");
  await b.push();
  await a.pull();
  expect(await a.entries()).toContainEqual(
    expect.objectContaining({ next: [], finished: ["Load-test it"] }),
  );
});

test("steps of a private checkpoint never reach a shareable one", async () => {
  const scratch = await scratchRepo();
  await save(await scratch.open(), { ...PLAN, private: true });
  expect(await scratch.run("--done", "docs", "--no-private")).toMatchObject({ status: 128 });
  expect((await scratch.run("--done", "docs")).stderr).toContain("this checkpoint is private");
  expect(await scratch.lines("log")).toMatchObject([{ private: true }, { private: true }]);
});

test("a plan that a later conversation replaced is neither shown nor carried on", async () => {
  const repo = await (await scratchRepo()).open();
  await plant(repo, LOG_REF, [entryNumber(1, { ...PLAN, git: { branch: "main" } })]);
  await save(repo, { title: "New way", conversations: [{ id: "db", next: ["Pick one", "Ask"] }] });
  expect(await nextIn(repo)).toBe("- Pick one\n- Ask");
  await expect(save(repo, {}, { done: ["migration"] })).rejects.toThrow("no open next step");
  await save(repo, {}, { done: ["Pick one"] });
  expect(await nextIn(repo)).toBe("- Ask");
});
