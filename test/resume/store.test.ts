import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { ObjectFolder } from "../../src/git/object-folder.js";
import { keepBeforeRequest, purgeCheckpoints, rewind } from "../../src/index.js";
import { compactStore } from "../../src/worktree/rescue/compact.js";
import { RescueStore } from "../../src/worktree/rescue/store.js";
import { buildFirstRelease, hasFirstRelease } from "../support/release.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { age, holds, loosePath, packsOf, stored, storeSize } from "./store.js";
import { contentsOf, restoreIn, saveIn, STORE, wipe } from "./support.js";

const MIB = 2 ** 20;
const DAY = 86_400_000;

/** Bytes that neither compress nor resemble those of another seed. */
const noise = (seed: string, outputLength = 1.25 * MIB) =>
  createHash("shake256", { outputLength }).update(seed).digest();

const compact = async (repo: Scratch) => compactStore(await repo.open());

async function saveFile(repo: Scratch, content: string | Buffer, path = "a") {
  repo.write(path, content);
  return (await saveIn(repo)).id;
}

async function expectToRestore(repo: Scratch, id: string, content: string | Buffer, path = "a") {
  await wipe(repo);
  await restoreIn(repo, { name: id });
  expect(repo.bytes(path).equals(Buffer.from(content))).toBe(true);
}

/** A repository whose store has a pack. */
async function packed(init: string[] = []) {
  const repo = await scratchRepo({ init });
  repo.write("bulk", noise("bulk"));
  const id = await saveFile(repo, "first secret");
  await compact(repo);
  expect(packsOf(repo)).toHaveLength(1);
  return { repo, id };
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe("compaction", () => {
  it("starts by itself, in the background, and keeps every version of a growing file", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "gc.autoDetach", "true");
    const version = (at: number) => Buffer.concat([noise("log", 3 * MIB), Buffer.alloc(at)]);
    const ids = [await saveFile(repo, version(0)), await saveFile(repo, version(1))];
    repo.write("a", version(2));
    ids.push((await repo.checkpoint("Past the threshold")).id);
    const isDone = () =>
      !repo.read(`${STORE}/measured`).includes("compacting") &&
      !fs.readdirSync(repo.path(STORE)).some((name) => name.includes(".lock"));
    await expect.poll(isDone, { timeout: 25_000 }).toBe(true);
    expect(storeSize(repo)).toBeLessThan(3.1 * MIB);
    for (const path of stored(repo)) expect(fs.statSync(repo.path(path)).mode & 0o77).toBe(0);
    for (const [at, id] of ids.entries()) await expectToRestore(repo, id, version(at));
  });

  it("drops the oldest past checkpoint.rescueMaxTotal, and never the newest", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.rescueMaxTotal", "3m");
    const ids: string[] = [];
    for (const seed of "abcd") {
      ids.push(await saveFile(repo, noise(seed)));
      expect(storeSize(repo)).toBeLessThan(3 * MIB);
    }
    await expect(restoreIn(repo, { name: ids[1] })).rejects.toThrow("expired or were removed");
    await expectToRestore(repo, ids[2], noise("c"));
    await repo.git("config", "checkpoint.rescueMaxTotal", "1k");
    await expectToRestore(repo, await saveFile(repo, noise("e")), noise("e"));
  });

  it("keeps what a save relies on while the pack is being written", async () => {
    const { repo } = await packed();
    const { pack } = ObjectFolder.prototype;
    age(repo, 31);
    // Neither save is to start a compaction of its own, or to distrust the pack.
    const index = packsOf(repo)[0].replace(/pack$/, "idx");
    for (const path of [`${STORE}/measured`, index])
      fs.utimesSync(repo.path(path), new Date(), new Date());
    await saveFile(repo, "alive");
    let id = "";
    vi.spyOn(ObjectFolder.prototype, "pack").mockImplementationOnce(async function (labels) {
      id = await saveFile(repo, "first secret");
      return pack.call(this, labels);
    });
    await compact(repo);
    await expectToRestore(repo, id, "first secret");
  });

  it("makes a save write again what it removed before the save's list existed", async () => {
    const { repo } = await packed();
    age(repo, 31);
    repo.write("b", "so that the list is another");
    const { flush } = RescueStore.prototype;
    vi.spyOn(RescueStore.prototype, "flush").mockImplementationOnce(async function () {
      await compact(repo);
      expect(holds(repo, "first secret")).toBe(false);
      return flush.call(this);
    });
    await expectToRestore(repo, (await saveIn(repo)).id, "first secret");
    expect(repo.warnings).toEqual([]);
  });

  it("erases expired and purged content from a pack, under SHA-256", async () => {
    const { repo } = await packed(["--object-format=sha256"]);
    age(repo, 31);
    const second = await saveFile(repo, "second secret");
    expect(holds(repo, "first secret")).toBe(false);
    await saveFile(repo, "third secret");
    const last = await saveFile(repo, noise("last"));
    await compact(repo);
    expect(stored(repo).filter((path) => /objects.\w\w\W/.test(path))).toEqual([]);
    await purgeCheckpoints(await repo.open(), { id: second });
    expect([holds(repo, "second secret"), holds(repo, "third secret")]).toEqual([false, true]);
    await purgeCheckpoints(await repo.open(), { matching: "third secret" });
    expect(holds(repo, "third secret")).toBe(false);
    await expectToRestore(repo, last, noise("last"));
  });
});

describe("a damaged copy", () => {
  it.each([100, 200_000])("of %i bytes is replaced by the next save", async (size) => {
    const repo = await scratchRepo();
    const id = await saveFile(repo, noise("a", size));
    fs.truncateSync(repo.path(loosePath(await repo.git("hash-object", "a"))), size / 2);
    await saveIn(repo);
    await expectToRestore(repo, id, noise("a", size));
  });

  it("in a pack is replaced too, and does not stop the next compaction", async () => {
    const { repo, id } = await packed();
    fs.truncateSync(repo.path(packsOf(repo)[0]), 1000);
    fs.rmSync(repo.path("bulk"));
    await saveIn(repo);
    await compact(repo);
    await wipe(repo);
    expect((await restoreIn(repo, { name: id })).files).toMatchObject([
      { path: "a", action: "restored" },
      { path: "bulk", action: "skipped" },
    ]);
  });
});

it("expires nothing for a clock that leaps ahead, until the new date has lasted a day", async () => {
  const repo = await scratchRepo();
  const start = Date.now();
  await saveFile(repo, "early");
  for (const days of [40, 40.3, 41.1]) {
    vi.useFakeTimers({ toFake: ["Date"], now: start + days * DAY });
    await saveFile(repo, `day ${days}`);
    expect([days, holds(repo, "early")]).toEqual([days, days < 41]);
  }
  expect(holds(repo, "day 40.3")).toBe(true);
});

it("keeps the copies of a save whose clock was far behind, for as long as any", async () => {
  const repo = await scratchRepo();
  const start = Date.now();
  await saveFile(repo, "early");
  const kept = [];
  for (const days of [-400, 0.1, 14, 28, 31]) {
    vi.useFakeTimers({ toFake: ["Date"], now: start + days * DAY });
    await saveFile(repo, `day ${days}`);
    await compact(repo);
    kept.push(holds(repo, "day -400"));
  }
  expect(kept).toEqual([true, true, true, true, false]);
});

it("spares from a purge what an old checkpoint holds, when a request has renewed it", async () => {
  const repo = await scratchRepo();
  repo.write("a", "Friday's work");
  await keepBeforeRequest(await repo.open());
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3 * DAY });
  await keepBeforeRequest(await repo.open());
  await purgeCheckpoints(await repo.open(), { id: await saveFile(repo, "a mistake", "b") });
  await wipe(repo);
  await rewind(await repo.open());
  expect(repo.read("a")).toBe("Friday's work");
});

it("refuses to overwrite a huge file without reading it", async () => {
  const repo = await scratchRepo();
  await saveFile(repo, "small");
  // Node cannot read a file this large, so only a refusal by size gives this message.
  fs.truncateSync(repo.path("a"), 3 * 2 ** 30);
  await expect(restoreIn(repo, { dryRun: true })).rejects.toThrow("it is past the cap");
});

it.skipIf(!hasFirstRelease)(
  "reads, converts and purges the first release's store",
  SLOW,
  async () => {
    const repo = await scratchRepo();
    const release = buildFirstRelease();
    const saveOld = async () =>
      JSON.parse((await repo.exec(process.execPath, release, "-m", "Old", "--json")).stdout).id;
    repo.write("secret", "old secret");
    await saveOld();
    fs.rmSync(repo.path("secret"));
    repo.write("a", noise("old"));
    repo.write("README.md", "old work\n");
    const then = contentsOf(repo);
    const id = await saveOld();
    // This is how it leaves the files when it is killed while it expires them.
    for (const path of stored(repo)) fs.renameSync(repo.path(path), repo.path(`${path}.expiring`));
    await expectToRestore(repo, id, noise("old"));
    await purgeCheckpoints(await repo.open(), { matching: "old secret" });
    expect([holds(repo, "old secret"), packsOf(repo).length]).toEqual([false, 1]);
    expect(storeSize(repo)).toBeLessThan(1.3 * MIB);
    await wipe(repo);
    repo.write("junk", "");
    await rewind(await repo.open(), { name: id });
    expect(contentsOf(repo)).toEqual(then);
  },
);
