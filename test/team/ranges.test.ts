import { beforeAll, describe, expect, test } from "vitest";
import { why } from "../../src/index.js";
import { scratchTeam, type Member } from "../sharing/team.js";
import { titlesIn, work } from "./support.js";

describe("a branch with a merged child and an abandoned one", () => {
  let ann: Member;
  let ben: Member;
  const ON_FEATURE = ["Planned", "First step", "Helper done", "Second step", "Under way"];

  beforeAll(async () => {
    const team = await scratchTeam();
    ann = await team.join("ann");
    await ann.save("Rule on main", { pinned: true, decisions: ["No new dependencies"] });
    await ann.git("switch", "-qc", "feature");
    await ann.save("Planned", { pinned: true });
    await work(ann, "Take the first step");
    await ann.save("First step");
    await ann.git("switch", "-qc", "spike");
    await ann.save("Spike begun");
    await work(ann, "Try another way");
    await ann.git("switch", "-qc", "helper", "feature");
    await work(ann, "Write a helper");
    await ann.save("Helper done");
    await ann.git("switch", "-q", "feature");
    await ann.git("merge", "-q", "helper");
    await ann.git("branch", "-qd", "helper");
    await work(ann, "Take the second step", "step.ts");
    await ann.save("Second step");
    ann.write("step.ts", "more\n");
    await ann.save("Under way");
    await ann.git("push", "-q", "origin", "feature");
    await ann.push();
    ben = await team.join("ben");
    await ben.pull();
  });

  test.each(["main..feature", "main..", "origin/main..HEAD", "feature...main"])(
    "%s has the branch's checkpoints and no others",
    async (range) => expect(await titlesIn(ann, range)).toEqual(ON_FEATURE),
  );

  test("a reviewer gets the same, with no branch of that name", async () => {
    expect(await titlesIn(ben, "main..feature")).toEqual(ON_FEATURE);
    expect(await titlesIn(ben, "..origin/feature")).toEqual(ON_FEATURE);
    expect(await titlesIn(ben, "feature..main")).toEqual([]);
  });

  test("a stretch of one branch has what was saved on its commits", async () => {
    expect(await titlesIn(ann, "HEAD~1..HEAD")).toEqual(["Second step", "Under way"]);
    expect(await titlesIn(ann, "origin/feature..feature")).toEqual(["Under way"]);
    expect(await titlesIn(ann, "main..feature~2")).toEqual(["Planned", "First step"]);
  });

  test("one revision has all that reaches it", async () => {
    expect(await titlesIn(ann, "feature")).toEqual(["Rule on main", ...ON_FEATURE]);
  });

  test("why ties each to its commit, and ends with the work that is not committed", async () => {
    const answers = await why(await ben.open(), "main..feature");
    const subjects = Object.fromEntries(answers.map(({ title, why }) => [title, why.subject]));
    expect(subjects).toMatchObject({ "Second step": "Take the second step" });
    expect(answers[0]).toMatchObject({ title: "Under way", why: { how: "uncommitted" } });
    expect(Object.keys(subjects)).toEqual(expect.arrayContaining(["First step", "Planned"]));
    expect(subjects).not.toHaveProperty("Rule on main");
  });

  test("a bad end is named, and a path with two dots is still a path", async () => {
    for (const command of ["log", "why"]) {
      expect(await ann.run(command, "main..featur")).toMatchObject({
        status: 128,
        stderr: expect.stringContaining("'featur' names no branch or commit"),
      });
    }
    await expect(titlesIn(ann, "--all..--output=x")).rejects.toThrow("names no branch");
    ann.write("docs/a..b", "text\n");
    expect(await why(await ann.open(), "docs/a..b")).toEqual([]);
    expect(await ann.ok("why", "../step.ts", { cwd: "docs" })).toContain("Second step");
  });
});

test("a rebase keeps a branch's checkpoints, and a merge takes them out of the range", async () => {
  const ann = await (await scratchTeam()).join("ann");
  await ann.git("switch", "-qc", "feature");
  await work(ann, "Write the first part");
  await ann.save("Part one");
  await ann.git("switch", "-q", "main");
  await work(ann, "Something else entirely");
  await ann.save("On main");
  await ann.git("tag", "v1");
  await ann.git("rebase", "-q", "main", "feature");
  expect(await titlesIn(ann, "main..feature")).toEqual(["Part one"]);

  await ann.save("Rebased");
  await ann.git("switch", "-q", "main");
  await ann.git("merge", "-q", "--no-ff", "--no-edit", "feature");
  await ann.git("switch", "-q", "feature");
  await work(ann, "Write the second part");
  await ann.save("Part two");
  expect(await titlesIn(ann, "main..feature")).toEqual(["Part two"]);
  expect(await titlesIn(ann, "v1..main")).toEqual(["Part one", "Rebased"]);
});

test("a commit that was rebased and merged in the same second does not bring later work", async () => {
  const ann = await (await scratchTeam()).join("ann");
  const second = Math.floor(Date.now() / 1000) + 3600;
  ann.env.GIT_AUTHOR_DATE = ann.env.GIT_COMMITTER_DATE = `${second} +0000`;
  await ann.git("switch", "-qc", "feature");
  await work(ann, "Write the first part");
  await ann.git("switch", "-q", "main");
  await work(ann, "Something else entirely");
  await ann.git("rebase", "-q", "main", "feature");
  await ann.git("branch", "-f", "main", "feature");
  await work(ann, "Write the second part");
  await ann.save("Part two", { createdAt: new Date(second * 1000).toISOString() });
  expect(await titlesIn(ann, "main")).toEqual([]);
});

test("a release's range has the checkpoints of a squashed and deleted branch", async () => {
  const ann = await (await scratchTeam()).join("ann");
  await ann.git("tag", "v1");
  await ann.git("switch", "-qc", "feature");
  await work(ann, "Write the feature");
  await ann.save("Feature written");
  await ann.git("switch", "-q", "main");
  await ann.git("merge", "-q", "--squash", "feature");
  await ann.commit("Add the feature (#3)");
  await ann.git("branch", "-qD", "feature");
  expect(await titlesIn(ann, "v1..main")).toEqual(["Feature written"]);
});

test("a teammate's branch that was squashed or merged into this one is part of its range", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  for (const name of ["squashed", "merged", "unrelated"]) {
    await ben.git("switch", "-qc", name, "main");
    await ben.save(`Planned ${name}`);
    await work(ben, `Do the work of ${name}`);
    await ben.git("push", "-q", "origin", name);
  }
  await ben.push();
  await ann.git("fetch", "-q");
  await ann.pull();
  await ann.git("switch", "-qc", "feature");
  await ann.git("merge", "-q", "--squash", "origin/squashed");
  await ann.git("commit", "-q", "--no-edit");
  await ann.git("merge", "-q", "--no-edit", "origin/merged");
  expect(await titlesIn(ann, "main..")).toEqual(["Planned squashed", "Planned merged"]);
});
