import { expect, test } from "vitest";
import { readRefAndFolder } from "../../src/git/ref-files.js";
import { scratchRepo } from "../support/scratch.js";

test("refs read the same as git lists them, loose, packed, locked or deleted", async () => {
  const repo = await scratchRepo();
  const opened = await repo.open();
  const agrees = async (count: number): Promise<void> => {
    const format = "--format=%(refname) %(objectname)";
    const listed = await repo.git("for-each-ref", format, "refs/ours/log", "refs/ours/team/");
    const refs = await readRefAndFolder(opened, "refs/ours/log", "refs/ours/team/");
    expect([...refs].map((pair) => pair.join(" ")).join("\n")).toBe(listed);
    expect(refs.size).toBe(count);
  };
  await agrees(0);
  for (const name of ["log", "team/origin/b", "team/a/b/ü", "team-mate"]) {
    await repo.git("update-ref", `refs/ours/${name}`, "HEAD");
  }
  await agrees(3);
  await repo.git("pack-refs", "--all");
  await agrees(3);
  const moved = await repo.commit("Second");
  await repo.git("update-ref", "refs/ours/team/origin/b", moved);
  await repo.git("update-ref", "refs/ours/team/origin/a", moved);
  await agrees(4);
  await repo.git("update-ref", "-d", "refs/ours/team/a/b/ü");
  await agrees(3);
  if (!repo.exists(".git/reftable")) repo.write(".git/refs/ours/team/origin/c.lock", moved);
  await agrees(3);
  await repo.git("update-ref", "-d", "refs/ours/log");
  await agrees(2);
});

test.for(["a~", "a^", "a@{0}"])("a stray file named %s is no ref", async (name) => {
  const repo = await scratchRepo();
  const tip = await repo.commit("Second");
  const names = ["refs/ours/log", "refs/ours/team/a"];
  for (const ref of names) await repo.git("update-ref", "--create-reflog", ref, tip);
  if (!repo.exists(".git/reftable")) repo.write(`.git/refs/ours/team/${name}`, `${tip}\n`);
  const refs = await readRefAndFolder(await repo.open(), "refs/ours/log", "refs/ours/team/");
  expect([...refs.keys()]).toEqual(names);
});
