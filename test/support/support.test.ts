import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { commitEntries, hookedRepo, think } from "../hooks/support.js";
import { passTime, tickAtEachStep } from "./clock.js";
import { LAUNCHER } from "./environment.mjs";
import { scratchRepo } from "./scratch.js";

const HOUR = 3_600_000;

test("the library, the command, git and its hooks read one clock, which ticks", async () => {
  const repo = await hookedRepo();
  vi.setSystemTime(0);
  vi.useRealTimers();
  const start = Date.now();
  passTime(HOUR);
  tickAtEachStep();
  const saves = [await think(repo, "One"), await repo.checkpoint("Two")];
  await repo.commit("Three", { a: "a\n" });
  const committed = await repo.git("log", "-1", "--format=%cI");
  await repo.commit("Four", { b: "b\n" });
  const [recorded] = await commitEntries(repo);
  const dates = [...saves.map(({ createdAt }) => createdAt), committed, recorded.createdAt];
  const times = [start + HOUR, ...dates.map(Date.parse)];
  expect(times).toEqual([...new Set(times)].sort((a, b) => a - b));
  expect(times.at(-1)).toBeLessThan(start + 2 * HOUR);
});

test("a warm process answers as a new one does, and keeps nothing of the run before", async () => {
  const repo = await scratchRepo();
  const env = { TZ: "Asia/Tokyo", GIT_AUTHOR_NAME: "Another" };
  expect(await repo.json("save", "--input", "-", { input: '{"title":"One"}', env })).toMatchObject({
    title: "One",
    createdAt: expect.stringContaining("+09:00"),
    author: { name: "Another" },
  });
  expect(await repo.checkpoint("Two")).toMatchObject({
    createdAt: expect.stringContaining("+00:00"),
    author: { name: "A. Developer" },
  });
  for (const words of [["show", "nope"], ["--no-such-flag"], ["log", "--json"]]) {
    expect(await repo.run(...words)).toEqual(await repo.exec(process.execPath, LAUNCHER, ...words));
  }
});

test("git gets its words and input unchanged, and reports its status or signal", async () => {
  const repo = await scratchRepo();
  const awkward = "it's $HOME `id` \\ *\né";
  expect(await repo.git("-c", `a.b=${awkward}`, "config", "a.b")).toBe(awkward);
  const input = "x".repeat(2 ** 20);
  const oid = await repo.git("hash-object", "-w", "--stdin", { input });
  // This git leaves its input unread, which must not reach the next.
  expect(await repo.git("cat-file", "blob", oid, { input })).toBe(input);
  expect(await repo.git("stripspace")).toBe("");
  expect((await repo.exec("git", "log", "nope")).status).toBe(128);
  const waiting = spawn("git", ["cat-file", "--batch"], { cwd: repo.dir, env: repo.env });
  waiting.kill();
  expect(await once(waiting, "close")).toEqual([null, "SIGTERM"]);
});
