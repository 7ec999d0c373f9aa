import fc from "fast-check";
import { expect, test } from "vitest";
import { IdTable } from "../../src/entry/id-table.js";
import { importPaths } from "../../src/index.js";
import { walkChain } from "../../src/log/chain.js";
import { NoteLines } from "../../src/log/note-lines.js";
import { Spool } from "../../src/support/spool.js";
import { withWorkspace } from "../../src/support/workspace.js";
import { seeded } from "../support/random.mjs";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";

test("a table of ids agrees with a Map, also for ids that differ in one letter", () => {
  const near = fc.tuple(fc.nat(15), fc.stringMatching(/^[k-z]$/));
  const id = fc.oneof(
    fc.stringMatching(/^[k-z]{16}$/),
    near.map(([at, letter]) => `${"k".repeat(at)}${letter}`.padEnd(16, "k")),
  );
  fc.assert(
    fc.property(fc.array(id, { minLength: 200, maxLength: 400 }), (ids) => {
      const [table, map] = [new IdTable(ids.length % 3), new Map()];
      const before = ids.map((each, at) => {
        const both = [table.get(each), map.get(each)];
        for (const kept of [table, map]) kept.set(each, at);
        return both;
      });
      expect(before.filter(([ours, right]) => ours !== right)).toEqual([]);
      expect(table.size).toBe(map.size);
    }),
    { seed: 1, numRuns: 10 },
  );
});

test("a spool gives back each piece, whether it is on disk, in memory or across both", async () => {
  const random = seeded(3);
  await withWorkspace(async (workspace) => {
    const spool = new Spool(workspace);
    const pieces = [];
    for (let at = 0; at < 30; at++) {
      const size = () => random.pick([0, 5, 400_000, 1_100_000]);
      const parts = [Buffer.alloc(size(), at), Buffer.alloc(size(), 255 - at)];
      expect(spool.add(...parts)).toBe(pieces.push(Buffer.concat(parts)) - 1);
      for (const piece of [at, random.below(at + 1)])
        expect(spool.read(piece).equals(pieces[piece])).toBe(true);
    }
  });
});

test("the lines of notes come back by commit and in order, however many there are", async () => {
  const line = (at) => `${at} ${'"é\\'.repeat(60)}\n`;
  const commits = ["aa01", "aa02", "bb01"];
  await withWorkspace(async (workspace) => {
    const lines = new NoteLines(workspace);
    for (let at = 4499; at >= 0; at--) lines.add([commits[at % 3], line(at), at >> 4, at]);
    const noteOf = (first) =>
      Array.from({ length: 1500 }, (_, at) => line(at * 3 + first)).join("");
    expect(new Map(lines.notes())).toEqual(new Map(commits.map((name, at) => [name, noteOf(at)])));
  });
});

test("--json lists what the library does, and each source counts its own entries", async () => {
  const scratch = await scratchRepo();
  const entry = (at) => JSON.stringify({ title: `Entry\u2028${at}`, createdAt: `2026-01-0${at}` });
  scratch.write("a.jsonl", [1, 2, 2, 3].map(entry).join("\n"));
  scratch.write("b.jsonl", [5, 4, 3].map(entry).join("\n"));
  scratch.write("c.jsonl", entry(1));
  const paths = ["a.jsonl", "b.jsonl", "c.jsonl"];
  const planned = await importPaths(await scratch.open(), paths, { dryRun: true });
  const { stdout } = await scratch.run("import", "--json", ...paths);
  expect(JSON.parse(stdout)).toEqual({ ...planned, dryRun: false });
  expect(
    planned.sources.map(({ present, taken }) => [present, taken.map(({ line }) => line)]),
  ).toEqual([
    [1, [1, 2, 4]],
    [1, [2, 1]],
    [1, []],
  ]);
});

test("a log longer than one stretch is walked whole, and up to any commit", async () => {
  const scratch = await scratchRepo();
  const lines = Array.from({ length: 450 }, (_, at) => JSON.stringify({ title: `Entry ${at}` }));
  const repo = await scratch.open();
  await importPaths(repo, [scratch.write("all.jsonl", lines.join("\n"))]);
  const all = (await scratch.git("rev-list", "--reverse", LOG_REF)).split("\n");
  const start = { ref: LOG_REF, tip: all.at(-1) };
  for (const at of [-1, 0, 41, 42, 425, 426]) {
    const chain = await walkChain(repo, start, all[at] ?? null);
    expect(chain).toEqual({ commits: all.slice(at + 1), connected: true, gaps: [] });
  }
  const newest = await walkChain(repo, start, null, 100);
  expect(newest).toEqual({ commits: all.slice(-100), connected: false, gaps: [] });
});

test("reads go on, in order, when a git that has served many is replaced", async () => {
  const scratch = await scratchRepo();
  const { objects } = await scratch.open();
  const blob = await scratch.git("rev-parse", "HEAD:README.md");
  await scratch.git("gc", "--quiet");
  const names = Array.from({ length: 50_100 }, (_, at) => (at % 7 === 0 ? "HEAD:none" : blob));
  const read = await Promise.all(names.map((name) => objects.resolve(name)));
  expect(read.findIndex((oid, at) => oid !== (names[at] === blob ? blob : null))).toBe(-1);
});
