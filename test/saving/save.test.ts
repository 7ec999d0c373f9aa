import { utimesSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { amend, listCheckpoints, save, showCheckpoint } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { scratchRepo } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";

test("a save confirms in two lines, and stock git reads it", async () => {
  const repo = await scratchRepo();
  repo.write("README.md", "changed");
  repo.write("new.txt", "new");
  const head = await repo.git("rev-parse", "HEAD");
  const { stdout, stderr } = await repo.run(
    "-m",
    "Race fixed",
    "--finding",
    "42 tests pass",
    "--next",
    "Load-test",
  );
  expect(stderr).toBe("");
  expect(stdout.split("\n")).toEqual([
    expect.stringMatching(
      /^📸 Checkpoint [k-z]{16} saved to refs\/checkpoints\/log \([\d-]+ \d\d:\d\d\)$/,
    ),
    `Git: main @ ${head.slice(0, 7)} — 1 modified, 1 untracked`,
    "",
  ]);
  expect(await repo.git("log", "--format=%s %P", "refs/checkpoints/log")).toBe("Race fixed ");
  expect(JSON.parse(await repo.git("show", "refs/checkpoints/log:entry.json"))).toMatchObject({
    format: 1,
    kind: "snapshot",
    author: { name: "A. Developer", email: "dev@example.com" },
    findings: ["42 tests pass"],
    next: ["Load-test"],
    git: { branch: "main", head, subject: "Start the project", upstream: null },
  });
  expect(await repo.git("reflog", "refs/checkpoints/log")).not.toBe("");
});

test("32 processes saving at once keep 32 entries and 32 notes", SLOW, async () => {
  const repo = await scratchRepo();
  const titles = Array.from({ length: 32 }, (_, at) => `Writer ${at}`);
  const saved = await Promise.all(titles.map((title) => repo.checkpoint(title)));
  const ids = saved.map(({ id }) => id).sort();
  expect((await repo.lines("log")).map(({ id }) => id).sort()).toEqual(ids);
  expect(await repo.git("rev-list", "--count", "refs/checkpoints/log")).toBe("32");
  expect((await repo.git("notes", "--ref=checkpoints", "show")).match(/^\w+/gm)?.sort()).toEqual(
    ids,
  );
  expect(await repo.exec("git", "fsck", "--strict", "--no-dangling")).toMatchObject({
    status: 0,
    stdout: "",
  });
});

test("save, log, show and search change nothing of the user's", async () => {
  const repo = await scratchRepo();
  await repo.commit("More", { "touched.txt": "same", "edited.txt": "old" });
  repo.write("edited.txt", "stashed");
  await repo.git("stash");
  await repo.git("tag", "v1");
  await repo.git("notes", "add", "-m", "mine");
  repo.write("staged.txt", "staged");
  await repo.git("add", "staged.txt");
  repo.write("edited.txt", "new");
  utimesSync(repo.path("touched.txt"), 2e9, 2e9);
  const state = async () => ({
    tree: repo.fingerprints(),
    gitDirectory: repo.fingerprints(".git", /^(objects|reftable)|checkpoint/),
    refs: (await repo.git("for-each-ref"))
      .split("\n")
      .filter((line) => !line.includes("checkpoints")),
  });
  const before = await state();
  for (const args of [
    ["-m", "Nothing moves", "--compare", "v1"],
    ["log"],
    ["show"],
    ["search", "moves"],
  ]) {
    await repo.ok(...args);
  }
  expect(await state()).toEqual(before);
});

test("any response round-trips", async () => {
  const repo = await (await scratchRepo()).open();
  const awkward = fc.array(fc.constantFrom("\r\n", "\r", "\n", "\ufeff", "\0", "---", "é", " "));
  const responses = fc.oneof(
    fc.uint8Array({ maxLength: 300 }).map((bytes) => Buffer.from(bytes)),
    awkward.map((pieces) => Buffer.from(pieces.join(""))),
  );
  await fc.assert(
    fc.asyncProperty(responses, async (response) => {
      const { id } = await save(repo, {}, { response });
      expect((await showCheckpoint(repo, id)).response).toEqual(response);
    }),
    { seed: 7, numRuns: 30 },
  );
});

test("a response that is not UTF-8 survives the command line, and JSON", async () => {
  const repo = await scratchRepo();
  const response = Buffer.concat([
    Buffer.from("\ufeffRéponse\r\n", "utf16le"),
    Buffer.alloc(300_000, 0x9b),
  ]);
  await repo.ok("--response-file", "-", { input: response });
  expect((await repo.run("show", "--response")).bytes.equals(response)).toBe(true);
  await repo.ok("--input", "-", { input: await repo.ok("show", "--json") });
  expect((await repo.run("show", "--response")).bytes.equals(response)).toBe(true);
  expect(await repo.lines("log")).toHaveLength(2);
});

test("a save with nothing but git state gets a searchable title and an inferred next step", async () => {
  const repo = await scratchRepo();
  await repo.git("switch", "-c", "fix/login");
  const head = await repo.commit("Serialise refreshes");
  expect((await repo.json("save")).title).toBe(
    `Work on fix/login at ${head.slice(0, 7)} Serialise refreshes`,
  );
  expect(await repo.ok("show")).toContain("Next (inferred)\n  - carry on from fix/login");
});

test("the session label carries over on its branch, but never out of a private entry", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const first = await save(repo, { session: "auth" });
  await scratch.git("switch", "-c", "other");
  expect((await save(repo)).session).toBeUndefined();
  await scratch.git("switch", "main");
  expect(await save(repo)).toMatchObject({ session: "auth", sessionId: first.id });
  await save(repo, { session: "secret plan", private: true });
  expect((await save(repo, { private: true })).session).toBe("secret plan");
  expect(await save(repo)).toMatchObject({ session: "auth", sessionId: first.id });
  const fresh = await save(repo, {}, { fresh: true });
  expect([fresh.session, fresh.sessionId]).toEqual([undefined, fresh.id]);
});

test("a save lists ahead of earlier saves when the clock has stepped back", async () => {
  const repo = await (await scratchRepo()).open();
  await save(repo, { title: "first", createdAt: "2099-01-01T00:00:00+00:00" });
  await save(repo, { title: "second" });
  await save(repo, { title: "third" });
  const titles = async (filters) =>
    (await collect(listCheckpoints(repo, filters))).map(({ title }) => title);
  expect(await titles({})).toEqual(["third", "second", "first"]);
  expect(await titles({ until: new Date("2098-01-01") })).toEqual(["third", "second"]);
  expect(await titles({ since: new Date("2098-01-01") })).toEqual(["first"]);
});

test("amend appends a correction and leaves the original commit alone", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const { id } = await save(repo, {
    title: "Tpyo",
    findings: ["kept"],
    next: ["old"],
    response: "old",
  });
  const original = await scratch.git("rev-parse", "refs/checkpoints/log");
  await scratch.ok("amend", id.slice(0, 6), "-m", "Typo", "--next", "", "--response-file", "-", {
    input: "new",
  });
  expect(await scratch.git("rev-parse", "refs/checkpoints/log^")).toBe(original);
  expect(await scratch.json("show")).toMatchObject({
    id,
    title: "Typo",
    findings: ["kept"],
    next: [],
    response: "new",
  });
  expect(await scratch.lines("log")).toHaveLength(1);
  expect(await scratch.git("notes", "--ref=checkpoints", "show")).toBe(`${id} Typo`);
  await expect(amend(repo, id, {})).rejects.toThrow("there is nothing to amend");
});
