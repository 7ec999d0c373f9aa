import { expect, inject, test } from "vitest";
import { buildFirstRelease, hasFirstRelease } from "../support/release.js";
import { scratchRepo } from "../support/scratch.js";
import { expectCleanFsck, expectKept } from "./checks.js";

const [WRITERS, SAVES_EACH] = inject("short") ? [16, 1] : [256, 2];

test(`${WRITERS} writers in 4 worktrees lose nothing beside gc, commits and renders`, async () => {
  const repo = await scratchRepo();
  await repo.ok("init");
  const trees = [repo];
  for (const name of ["b", "c", "d"]) {
    await repo.git("worktree", "add", `../${name}`);
    trees.push(repo.at(`../${name}`));
  }
  let writing = true;
  const whileWriting = async (step) => {
    let rounds = 0;
    while (writing) await step(rounds++);
    return rounds;
  };
  // `git` and `ok` throw on any failure, so the user's own commands must all succeed too.
  const background = Promise.all([
    whileWriting(async () => {
      await repo.git("gc", "--quiet");
      await repo.git("pack-refs", "--all");
    }),
    whileWriting((round) => trees[round % 4].commit(`Commit ${round}`, { "work.txt": `${round}` })),
    whileWriting(() => repo.ok("render", "snapshot")),
    whileWriting(() => repo.ok("render", "snapshot")),
  ]);
  const titles = Array.from({ length: WRITERS }, (_, writer) =>
    Array.from({ length: SAVES_EACH }, (_, round) => `Writer ${writer} save ${round}.`),
  );
  const writers = titles.map(async (own, writer) => {
    for (const title of own)
      await trees[writer % 4].ok("-m", title, "--finding", `Found by ${title}`);
  });
  await Promise.all([Promise.all(writers).finally(() => (writing = false)), background]);

  await expectKept(repo, titles.flat());
  await expectCleanFsck(repo);
  await repo.ok("render", "snapshot");
  const [rendered, notes] = [
    repo.read("snapshot.md"),
    await repo.git("log", "--branches", "--notes=checkpoints", "--format=%N"),
  ];
  expect(titles.flat().filter((title) => rendered.split(`Found by ${title}`).length !== 2)).toEqual(
    [],
  );
  expect(titles.flat().filter((title) => !notes.includes(title))).toEqual([]);
  expect(await repo.git("rev-list", "--merges", "--count", "refs/checkpoints/log")).toBe("0");
});

test.runIf(hasFirstRelease)(
  "the first release, which does not queue, saves beside us",
  async () => {
    const [repo, released] = [await scratchRepo(), buildFirstRelease()];
    const titles = Array.from({ length: inject("short") ? 8 : 48 }, (_, at) => `Writer ${at}.`);
    await Promise.all(
      titles.map(async (title, at) => {
        const { status, stderr } = await (at % 2
          ? repo.exec(process.execPath, released, "-m", title)
          : repo.run("-m", title));
        expect(status, stderr).toBe(0);
      }),
    );
    await expectKept(repo, titles);
    await expectCleanFsck(repo);
    const notes = await repo.git("notes", "--ref=checkpoints", "show");
    expect(titles.filter((title) => !notes.includes(title))).toEqual([]);
  },
);
