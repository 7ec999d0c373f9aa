import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { listCheckpoints, save, showCheckpoint } from "../../src/index.js";
import { key } from "../../src/log/keys.js";
import { openLog } from "../../src/log/log.js";
import { collect } from "../support/collect.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { authorKey, LOG_REF } from "../support/stored.js";

const titles = async (repo, filters = {}) =>
  (await collect(listCheckpoints(repo, filters))).map(({ title }) => title);
const pulled = (email, remote = "origin") =>
  `refs/checkpoints/remotes/${remote}/${authorKey(email)}`;
const verdict = (number, kind, target, fields = {}) => ({
  ...entryNumber(number),
  kind,
  target: target.id,
  ...fields,
});

test("the filters narrow the list", async () => {
  const scratch = await scratchRepo();
  await plant(await scratch.open(), LOG_REF, [
    entryNumber(3000, { kind: "commit", git: { branch: "main" } }),
    entryNumber(1, { git: { branch: "side" } }),
    entryNumber(1500, { author: { name: "Zoë", email: "z@example.com" }, git: { branch: "main" } }),
  ]);
  const listed = async (...args) =>
    (await scratch.lines("log", ...args)).map(({ title }) => Number(title.slice(6)));
  expect(await listed()).toEqual([3000, 1500, 1]);
  expect(await listed("-2")).toEqual([3000, 1500]);
  expect(await listed("--kind", "snapshot", "--branch", "main")).toEqual([1500]);
  expect(await listed("--author", "ZOE")).toEqual([1500]);
  expect(await listed("--author", "nobody")).toEqual([]);
  expect(await listed("--since", "2026-01-02", "--until", "2026-01-02")).toEqual([1500]);
  expect(await listed("--since", "500 years ago", "-n1")).toEqual([3000]);
});

test("a limit that no count reaches, such as -1, is no limit", async () => {
  const repo = await (await scratchRepo()).open();
  const entries = Array.from({ length: 30 }, (_, at) => entryNumber(at));
  await plant(repo, LOG_REF, entries);
  for (const limit of [-1, 2.5, NaN]) expect(await titles(repo, { limit })).toHaveLength(30);
});

test("a unique prefix of six letters names an entry", async () => {
  const repo = await (await scratchRepo()).open();
  await plant(repo, LOG_REF, [
    entryNumber(1, { id: "kkkkkkllllllllll" }),
    entryNumber(2, { id: "kkkkkkmmmmmmmmmm" }),
  ]);
  expect((await showCheckpoint(repo, "kkkkkkl")).entry.title).toBe("Entry 1");
  await expect(showCheckpoint(repo, "kkkkkk")).rejects.toThrow("ambiguous");
  await expect(showCheckpoint(repo, "kkkkk")).rejects.toMatchObject({
    exitCode: 1,
    hint: expect.stringContaining("6 letters"),
  });
});

test("unknown fields are kept, and a newer or malformed record hides no other", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const newer = { ...entryNumber(2), format: 2 };
  const forgotten = entryNumber(4);
  await plant(repo, LOG_REF, [
    { ...entryNumber(1), future: { kept: true } },
    newer,
    "{ not json",
    { ...entryNumber(3), next: 7 },
    forgotten,
    { format: 9, kind: "tombstone", target: forgotten.id },
  ]);
  expect(await collect(listCheckpoints(repo))).toMatchObject([
    { title: "Entry 1", future: { kept: true } },
  ]);
  expect(scratch.warnings).toHaveLength(3);
  await expect(showCheckpoint(repo, newer.id)).rejects.toThrow("upgrade git-checkpoint");
});

test.each([
  ["blob", "~1:entry.json", ["three", "one"]],
  ["commit", "~1", ["three", "one"]],
  ["newest commit", "", ["two", "one"]],
])("a missing %s hides no other entry, and a save still lands", async (_, revision, left) => {
  const scratch = await scratchRepo();
  for (const title of ["one", "two", "three"]) await save(await scratch.open(), { title });
  const oid = await scratch.git("rev-parse", LOG_REF + revision);
  rmSync(scratch.path(".git/objects", oid.slice(0, 2), oid.slice(2)));
  expect(await titles(await scratch.open())).toEqual(left);
  expect(scratch.warnings).toEqual([expect.stringContaining("missing")]);
  await save(await scratch.open(), { title: "four" });
  expect(await titles(await scratch.open())).toEqual(["four", ...left]);
});

test("a log that vanished is reported", async () => {
  const scratch = await scratchRepo();
  await scratch.checkpoint("Soon gone");
  const tip = await scratch.git("rev-parse", LOG_REF);
  await scratch.git("update-ref", "-d", LOG_REF);
  expect((await scratch.run("log")).stderr).toContain(`has vanished; its last tip was ${tip}`);
});

test("pulled entries show once each, and only their author can change or hide them", async () => {
  const repo = await (await scratchRepo()).open();
  const [mine, theirs, retired, mineRetired] = [1, 2, 3, 4].map((number) => entryNumber(number));
  await plant(repo, LOG_REF, [mine, mineRetired]);
  await plant(repo, pulled("dev@example.com"), [
    { ...mine, title: "My shared copy" },
    verdict(9, "tombstone", mineRetired),
  ]);
  await plant(repo, pulled("mate@example.com", "backup"), [theirs, retired]);
  await plant(repo, pulled("mate@example.com"), [
    theirs,
    retired,
    verdict(5, "tombstone", retired),
    verdict(6, "amendment", theirs, { changes: { title: "Corrected", id: mine.id } }),
  ]);
  await plant(repo, pulled("forger@example.com"), [
    { ...mine, title: "Forged" },
    verdict(7, "tombstone", mine),
    verdict(8, "amendment", theirs, { changes: { title: "Forged" } }),
  ]);
  expect(await collect(listCheckpoints(repo))).toMatchObject([
    { id: theirs.id, title: "Corrected", sharedBy: { authorKey: authorKey("mate@example.com") } },
    { id: mine.id, title: "Entry 1" },
  ]);
});

test("nothing pulled makes a private entry shareable", async () => {
  const repo = await (await scratchRepo()).open();
  const secret = entryNumber(1, { private: true });
  await plant(repo, LOG_REF, [secret]);
  await plant(repo, pulled("dev@example.com"), [
    verdict(2, "amendment", secret, { changes: { private: false } }),
  ]);
  expect(await collect(listCheckpoints(repo))).toMatchObject([{ private: true }]);
});

test("a query finds an entry by what a correction gave it, and not by what one took away", async () => {
  const repo = await (await scratchRepo()).open();
  const [gains, loses, keeps] = [
    entryNumber(1),
    entryNumber(2, { next: ["a"] }),
    entryNumber(3, { next: ["b"] }),
  ];
  await plant(repo, LOG_REF, [
    gains,
    loses,
    keeps,
    verdict(4, "amendment", gains, { changes: { next: ["c"] } }),
    verdict(5, "amendment", loses, { changes: { next: [] } }),
    verdict(6, "amendment", keeps, { changes: { next: ["d"] } }),
  ]);
  const found = await (await openLog(repo)).list({ keys: [key.hasNext] });
  expect(found.map(({ next }) => next)).toEqual([["d"], ["c"]]);
});
