import { readdirSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { save } from "../../src/index.js";
import { append } from "../../src/log/append.js";
import { ownerTag } from "../../src/support/owner.js";
import { takeTurn } from "../../src/support/queue.js";
import { sleep } from "../../src/support/time.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";

const QUEUE = ".git/checkpoint/writers";
const IN_AN_HOUR = new Date(Date.now() + 3_600_000);
const ticket = (tag: string) => `0-${"1".padStart(15, "0")}-${tag}`;
const looseObjects = async (repo: Scratch) => parseInt(await repo.git("count-objects"));

/** Whether a turn is given before any timer can fire. */
const isImmediate = (turn: Promise<unknown>) =>
  Promise.race([turn.then(() => true), sleep(0).then(() => false)]);

test("turns go to hooks first, and then in order of arrival", async () => {
  const { dir } = scratchFolder();
  const release = await takeTurn(dir, { since: 0, urgent: false });
  const served: number[] = [];
  const waiting = [30, 9, 100, 20, 500].map(async (since) => {
    const done = await takeTurn(dir, { since, urgent: since === 500 });
    served.push(since);
    done();
  });
  expect(served).toEqual([]);
  release();
  await Promise.all(waiting);
  expect(served).toEqual([500, 9, 20, 30, 100]);
  expect(readdirSync(dir)).toEqual([]);
});

test("a dead holder, a dead waiter and a waiter that stopped long ago cost no wait", async () => {
  const folder = scratchFolder();
  const deadPid = (await folder.exec(process.execPath, "-p", "process.pid")).stdout.trim();
  const dead = ownerTag().replace(`-${process.pid}-`, `-${deadPid}-`);
  const stopped = ticket(ownerTag());
  folder.write(`lock/held-by-${dead}`, "");
  folder.write(ticket(dead), "");
  utimesSync(folder.write(stopped, ""), new Date(), new Date(Date.now() - 10_000));
  const turn = takeTurn(folder.dir, { since: Date.now(), urgent: false });
  expect(await isImmediate(turn)).toBe(true);
  (await turn)();
  expect(readdirSync(folder.dir)).toEqual([stopped]);
});

test.each([
  ["a holder that hangs", `lock/held-by-${ownerTag()}`, new Date()],
  ["a holder dated in the future", "lock/held-by-elsewhere", IN_AN_HOUR],
  ["a waiter dated in the future", ticket("elsewhere"), IN_AN_HOUR],
  ["a lock without an owner", "lock/stray", new Date()],
])("a save gets past %s, and clears it away", async (_, name, time) => {
  const scratch = await scratchRepo();
  utimesSync(scratch.write(`${QUEUE}/${name}`, ""), time, time);
  await save(await scratch.open({ inHook: true }), { title: "Saved" });
  expect(await scratch.lines("log")).toMatchObject([{ title: "Saved" }]);
  expect(readdirSync(scratch.path(QUEUE))).toEqual([]);
});

test.each([QUEUE, `${QUEUE}/lock`])("a save needs no queue when %s is a file", async (path) => {
  const scratch = await scratchRepo();
  scratch.write(path, "");
  await save(await scratch.open(), { title: "Saved" });
  expect(await scratch.lines("log")).toMatchObject([{ title: "Saved" }]);
  expect(scratch.warnings).toEqual([]);
});

test("an append with nothing to add does not queue", async () => {
  const scratch = await scratchRepo();
  expect(await append(await scratch.open(), () => [])).toEqual([]);
  expect(scratch.exists(QUEUE)).toBe(false);
});

test("saves at once write few objects in vain", async () => {
  const scratch = await scratchRepo();
  const before = await looseObjects(scratch);
  const repos = await Promise.all(Array.from({ length: 12 }, () => scratch.open()));
  await Promise.all(repos.map((repo, at) => save(repo, { title: `Save ${at}` })));
  expect(await scratch.lines("log")).toHaveLength(12);
  expect((await looseObjects(scratch)) - before).toBeLessThanOrEqual(12 * 10);
});
