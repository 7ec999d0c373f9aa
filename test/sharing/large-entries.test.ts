import { expect, it } from "vitest";
import { readBatches } from "../../src/actions/share/chains.js";
import { collect } from "../../src/support/lists.js";
import { entryNumber, plant } from "../support/records.js";
import { authorKey } from "../support/stored.js";
import { scratchTeam } from "./team.js";

const LARGE = { findings: ["x".repeat(2 ** 20)] };
const refOf = (who: string) => `refs/checkpoints/shared/${authorKey(`${who}@example.com`)}`;

it("keeps a large entry whole at home, and shares it once it is shortened", async () => {
  const { join } = await scratchTeam();
  const [a, b] = await Promise.all([join("a"), join("b")]);
  const { id } = await a.save("Large", LARGE);
  await a.save("Small");

  expect((await a.run("push")).stderr).toContain(
    `cannot share ${id}: the entry is larger than the limit of 1 MiB`,
  );
  expect((await a.entries()).find((each) => each.id === id)).toMatchObject(LARGE);
  await b.pull();
  expect(await b.titles()).toEqual(["Small"]);

  await a.amend(id, { findings: ["Short"] });
  await a.push();
  await b.pull();
  expect(await b.titles()).toEqual(["Large", "Small"]);
});

it("skips a teammate's large entry by name, and lets its author still withdraw it", async () => {
  const { remote, join } = await scratchTeam();
  const [a, b] = await Promise.all([join("a"), join("b")]);
  const large = entryNumber(1, { ...LARGE, author: { name: "a", email: "a@example.com" } });
  await plant(await remote.open(), refOf("a"), [large]);

  const { stderr } = await b.run("pull");
  expect(stderr).toContain(`skipped checkpoint ${large.id}: it is larger than 1 MiB`);
  const [, object] = /'git show (\S+)'/.exec(stderr);
  expect(await b.git("cat-file", "-t", object)).toBe("blob");
  expect((await b.run("show", large.id)).stderr).toContain("larger than 1 MiB");

  await a.pull();
  expect(await a.entries()).toMatchObject([LARGE]);
  await a.ok("forget", "--purge", "--yes", large.id);
  await a.push();
  await b.pull();
  const held = await b.git("log", "--all", "--format=%h");
  expect(held).not.toContain(object.slice(0, 7));
});

it("takes entries of every size below the limit, a few megabytes at a time", async () => {
  const { remote, join } = await scratchTeam();
  const b = await join("b");
  const entries = Array.from({ length: 18 }, (_, at) =>
    entryNumber(at, { findings: ["x".repeat([10, 40_000, 1_000_000][at % 3])] }),
  );
  await plant(await remote.open(), refOf("a"), entries);

  const { authors } = await b.pull();
  expect(authors).toMatchObject([{ added: 18, skipped: 0 }]);
  expect(authors[0].latest.map(({ title }) => title)).toEqual(
    [17, 16, 15, 14, 13].map((at) => `Entry ${at}`),
  );
  expect(await b.entries()).toMatchObject(entries.toReversed());
  const commits = (await remote.git("rev-list", refOf("a"))).split("\n");
  const batches = await collect(readBatches(await b.open(), commits));
  expect(batches.map(({ length }) => length)).toEqual([13, 5]);
});
