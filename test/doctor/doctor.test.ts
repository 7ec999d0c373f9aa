import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import type { DoctorFinding } from "../../src/index.js";
import { problems, script, think } from "../hooks/support.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";

const LOG = "refs/checkpoints/log";
const ALL = ["One", "Two", "Three", "Four"];

async function savedRepo() {
  const repo = await scratchRepo();
  for (const title of ALL) await think(repo, title, { response: `About ${title}` });
  return repo;
}

async function titles(repo: Scratch) {
  return (await repo.lines("log")).map(({ title }) => title).reverse();
}

/** What a `git gc --prune=now` beside a save can do. */
async function lose(repo: Scratch, ...names: string[]) {
  for (const oid of (await repo.git("rev-parse", ...names)).split("\n")) {
    fs.rmSync(repo.path(".git/objects", oid.slice(0, 2), oid.slice(2)));
  }
}

async function expectMended(repo: Scratch, kept: string[]) {
  expect(await problems(repo, true)).toEqual([]);
  expect(await problems(repo)).toEqual([]);
  expect(await titles(repo)).toEqual(kept);
  await repo.git("fsck", "--strict");
  await repo.git("gc", "--quiet");
}

describe("doctor", () => {
  it("passes a healthy, an empty and a missing repository", async () => {
    const repo = await savedRepo();
    expect(await repo.ok("doctor")).toMatch(/^(ok {7}\w+: .+\n){7}$/);
    expect(await problems(await scratchRepo({ empty: true }))).toEqual([]);
    expect(await problems(scratchFolder(), true)).toEqual([]);
  });

  it.each([
    ["a record", [`${LOG}~2:entry.json`], ["One", "Three", "Four"]],
    ["a tree", [`${LOG}~3^{tree}`], ["Two", "Three", "Four"]],
    ["a commit in the middle", [`${LOG}~1`], ["One", "Two", "Four"]],
    ["the newest commit", [LOG], ["One", "Two", "Three"]],
    ["a response", [`${LOG}~1:response.md`], ALL],
    ["two things", [`${LOG}:entry.json`, `${LOG}~2`], ["One", "Three"]],
    ["a note", ["refs/notes/checkpoints~1^{tree}"], ALL],
  ])("finds and mends the loss of %s", async (_, names, kept) => {
    const repo = await savedRepo();
    await lose(repo, ...names);
    const found = (await problems(repo)).filter((problem) => problem.includes("missing"));
    expect(found).toHaveLength(names.length);
    await expectMended(repo, kept);
  });

  it("sets an invalid record aside, and keeps one of a newer format", async () => {
    const repo = await savedRepo();
    const bad = await plant(await repo.open(), LOG, ["not json"]);
    await plant(await repo.open(), LOG, [{ ...entryNumber(1), format: 2 }]);
    const { status, stdout } = await repo.run("doctor");
    expect([status, stdout]).toEqual([1, expect.stringMatching(/not a JSON object[^]*format 2/)]);
    expect(await problems(repo, true)).toEqual([expect.stringContaining("upgrade")]);
    expect(repo.read(`.git/checkpoint/damaged/${bad}/entry.json`)).toBe("not json");
    expect(await repo.git("show", `${LOG}:entry.json`)).toContain('"format":2');
  });

  it("makes a merged log linear with the records of both sides", async () => {
    const repo = await savedRepo();
    const side = await plant(await repo.open(), "refs/side", [entryNumber(1)]);
    const merge = await repo.git(
      "commit-tree",
      "-m",
      "Four",
      "-p",
      `${LOG}~`,
      "-p",
      side,
      `${LOG}^{tree}`,
    );
    await repo.git("update-ref", LOG, merge);
    expect(await problems(repo)).toEqual([expect.stringContaining("linear")]);
    await expectMended(repo, ["Entry 1", ...ALL]);
    expect(await repo.git("rev-list", "--merges", LOG)).toBe("");
  });

  it.each([[[]], [["Later"]]])("brings back a vanished log, with later saves %j", async (later) => {
    const repo = await savedRepo();
    await repo.git("update-ref", "-d", LOG);
    for (const title of later) await think(repo, title);
    expect((await problems(repo))[0]).toContain("vanished");
    const { findings } = await repo.json("doctor", "--fix");
    expect(findings).toMatchObject([{ check: "log", level: "fixed" }]);
    expect((await titles(repo)).sort()).toEqual([...ALL, ...later].sort());
  });

  it("rebuilds the notes and the index, and touches no other notes", async () => {
    const repo = await savedRepo();
    await think(repo, "Five");
    const note = await repo.git("notes", "--ref=checkpoints", "show");
    await repo.git("notes", "add", "-m", "The user's own");
    await repo.git("notes", "--ref=checkpoints", "add", "--force", "-m", "Wrong");
    repo.write(".git/checkpoint/index/manifest", "nonsense");
    const { ok, findings } = await repo.json("doctor", "--fix");
    expect([ok, ...findings.map(({ check, level }: DoctorFinding) => `${check} ${level}`)]).toEqual(
      [true, "caches fixed", "notes fixed"],
    );
    expect(await repo.git("notes", "--ref=checkpoints", "show")).toBe(note);
    expect(await repo.git("notes", "show")).toBe("The user's own");
  });

  it("names a file in our folder that belongs to no store, and leaves it there", async () => {
    const repo = await savedRepo();
    const stray = repo.write(".git/checkpoint/notes.txt", "");
    repo.write(".git/checkpoint/.history.checkpoint-tmp-host-1-abc", "");
    expect(await repo.json("doctor", "--fix")).toMatchObject({
      ok: true,
      findings: [{ check: "caches", level: "note", message: expect.stringContaining(stray) }],
    });
    expect(repo.exists(stray)).toBe(true);
  });

  it("removes a stale lock of ours, and only names git's own", async () => {
    const repo = await scratchRepo();
    const locks = [`.git/${LOG}.lock`, ".git/packed-refs.lock"];
    for (const lock of locks) fs.utimesSync(repo.write(lock, ""), 1000, 1000);
    expect(await problems(repo, true)).toEqual([expect.stringContaining("packed-refs.lock")]);
    expect(locks.map((lock) => repo.exists(lock))).toEqual([false, true]);
  });

  it("reports a git that is too old", async () => {
    const repo = await scratchRepo();
    const git = (await repo.exec("sh", "-c", "command -v git")).stdout.trim();
    script(
      repo,
      "../old/git",
      `#!/bin/sh\ncase "$*" in *" version") echo git version 2.9.1 ;; *) exec '${git}' "$@" ;; esac\n`,
    );
    repo.env.PATH = `${repo.path("../old")}:${repo.env.PATH}`;
    expect(await problems(repo)).toEqual([expect.stringContaining("git 2.9.1 is too old")]);
  });
});
