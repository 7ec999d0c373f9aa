import { readdirSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { save } from "../../src/index.js";
import { withLock } from "../../src/support/lock.js";
import { ownerTag } from "../../src/support/owner.js";
import { sleep } from "../../src/support/time.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";

test("a fresh lock on the log is named with its remedy, and an old one is cleared", async ({
  skip,
}) => {
  const scratch = await scratchRepo();
  if (scratch.exists(".git/reftable")) skip();
  const repo = await scratch.open({ inHook: true });
  const lock = scratch.write(".git/refs/checkpoints/log.lock", "");
  await expect(save(repo)).rejects.toMatchObject({
    message: expect.stringContaining("log.lock"),
    hint: expect.stringContaining("remove that file"),
  });
  utimesSync(lock, 1000, 1000);
  await save(repo);
  expect(await scratch.lines("log")).toHaveLength(1);
});

test("the user's reference-transaction hook cannot refuse a save", async () => {
  const scratch = await scratchRepo();
  await scratch.exec(
    "chmod",
    "+x",
    scratch.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n"),
  );
  expect((await scratch.checkpoint("Saved")).title).toBe("Saved");
});

test("a dead owner's lock goes to one waiter at a time", async () => {
  const folder = scratchFolder();
  const deadPid = (await folder.exec(process.execPath, "-p", "process.pid")).stdout.trim();
  folder.write(`lock/held-by-${ownerTag().replace(`-${process.pid}-`, `-${deadPid}-`)}`, "");
  let inside = 0;
  const work = async () => {
    const company = inside++;
    await sleep(5);
    inside--;
    return company;
  };
  expect(await Promise.all([1, 2, 3].map(() => withLock(folder.path("lock"), work)))).toEqual([
    0, 0, 0,
  ]);
  expect(folder.fingerprints()).toEqual({});
});

test("another tool's lock is respected", async () => {
  const folder = scratchFolder();
  folder.write("lock/owner.json", "{}");
  await expect(withLock(folder.path("lock"), () => 1, { waitMs: 20 })).rejects.toThrow(
    "holds the lock",
  );
  expect(folder.exists("lock/owner.json")).toBe(true);
});

test("a lock that was taken over is not released by its first owner", async () => {
  const folder = scratchFolder();
  const lock = folder.path("lock");
  let finishFirst = () => {};
  const first = withLock(lock, () => new Promise<void>((done) => (finishFirst = done)));
  utimesSync(folder.path("lock", readdirSync(lock)[0]), 1000, 1000);
  await withLock(lock, async () => {
    finishFirst();
    await first;
    await expect(withLock(lock, () => 1, { waitMs: 0 })).rejects.toThrow("holds the lock");
  });
  expect(folder.exists("lock")).toBe(false);
});
