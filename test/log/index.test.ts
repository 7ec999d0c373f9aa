import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { listCheckpoints, save, search } from "../../src/index.js";
import { loadIndex } from "../../src/log/index/store.js";
import { openLog } from "../../src/log/log.js";
import { collect } from "../support/collect.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";

const INDEX = ".git/checkpoint/index";
const series = (from, count) => Array.from({ length: count }, (_, at) => entryNumber(from + at));

async function answers(scratch) {
  const repo = await scratch.open();
  const ids = async (items) => (await collect(items)).map(({ id }) => id);
  return { all: await ids(listCheckpoints(repo)), found: await ids(search(repo, ["entry 3"])) };
}

test("a missing, cut or corrupt index gives the same answers", async () => {
  const scratch = await scratchRepo();
  await plant(await scratch.open(), LOG_REF, series(0, 40));
  const right = await answers(scratch);
  expect([right.all.length, right.found.length]).toEqual([40, 11]);
  const damage = fc.record({
    file: fc.nat(),
    at: fc.nat(),
    how: fc.constantFrom("flip", "cut", "delete"),
  });
  await fc.assert(
    fc.asyncProperty(damage, async ({ file, at, how }) => {
      const names = readdirSync(scratch.path(INDEX));
      const path = scratch.path(INDEX, names[file % names.length]);
      const bytes = readFileSync(path);
      bytes[at % bytes.length] ^= 0x10;
      if (how === "delete") rmSync(path);
      else writeFileSync(path, how === "cut" ? bytes.subarray(0, at % bytes.length) : bytes);
      expect(await answers(scratch)).toEqual(right);
    }),
    { seed: 4, numRuns: 25 },
  );
});

test("a large segment is read in pages, outlives its file, and is checked whole once touched", async () => {
  const scratch = await scratchRepo();
  const entries = series(0, 700);
  await plant(await scratch.open(), LOG_REF, entries);
  const right = await answers(scratch);
  expect(right.all).toEqual(entries.map(({ id }) => id).reverse());
  const log = await openLog(await scratch.open());
  rmSync(scratch.path(INDEX), { recursive: true });
  for (const { id, title } of entries.filter((_, at) => at % 50 === 0))
    expect((await log.get(id))?.title).toBe(title);
  await answers(scratch);
  for (const kind of ["tables", "entryTexts"]) {
    const { file } = loadIndex(await scratch.open())[kind][0];
    expect(file.size).toBeGreaterThan(65_536);
    const path = scratch.path(INDEX, file.name);
    writeFileSync(path, readFileSync(path).fill(0, 60_000, 60_100));
    expect(await answers(scratch)).toEqual(right);
    expect(scratch.exists(`${INDEX}/${file.name}`)).toBe(false);
  }
});

test("an index of a log that was rewound or replaced is not believed, nor kept", async () => {
  const scratch = await scratchRepo();
  await plant(await scratch.open(), LOG_REF, series(0, 70));
  await answers(scratch);
  await scratch.git("update-ref", LOG_REF, `${LOG_REF}~35`);
  expect((await answers(scratch)).all).toHaveLength(35);
  await scratch.git("update-ref", "-d", LOG_REF);
  await plant(await scratch.open(), LOG_REF, series(300, 1));
  expect((await answers(scratch)).all).toEqual([entryNumber(300).id]);
  const kept = readdirSync(scratch.path(INDEX)).map((name) => scratch.read(`${INDEX}/${name}`));
  expect(kept.join()).not.toContain("entry 12");
});

test("many small additions leave few segments", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  for (let round = 0; round < 24; round++) {
    await plant(repo, LOG_REF, series(round * 13, 13));
    await openLog(repo, { writing: true });
  }
  const { tables, entryTexts } = loadIndex(repo);
  expect(Math.max(tables.length, entryTexts.length)).toBeLessThan(6);
  expect(readdirSync(scratch.path(INDEX))).toHaveLength(tables.length + entryTexts.length + 1);
  expect((await answers(scratch)).all).toEqual(
    series(0, 312)
      .map(({ id }) => id)
      .reverse(),
  );
});

test("a hook never builds a cold index, and its save still follows the session", async () => {
  const scratch = await scratchRepo();
  const latest = entryNumber(300, { session: "long haul", git: { branch: "main" } });
  await plant(await scratch.open(), LOG_REF, [...series(0, 300), latest]);
  const inHook = await scratch.open({ inHook: true });
  expect((await save(inHook)).session).toBe("long haul");
  expect((await openLog(inHook)).index.complete).toBe(false);
  expect(scratch.exists(INDEX)).toBe(false);
  expect((await answers(scratch)).all).toHaveLength(302);
});
