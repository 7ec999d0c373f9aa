import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { writeChain } from "../../src/git/commit-chain.js";
import { formatSignature } from "../../src/git/object-format.js";
import { amend, doctor, forgetCheckpoint, save } from "../../src/index.js";
import { loadIndex } from "../../src/log/index/store.js";
import { openLog } from "../../src/log/log.js";
import { expectedNotes, rebuildNotes } from "../../src/log/notes.js";
import { appendLink, entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF, NOTES_REF } from "../support/stored.js";

const noteOn = async (scratch, commit = "HEAD") =>
  (await scratch.exec("git", "notes", "--ref=checkpoints", "show", commit)).stdout;

test("stock git shows a line for each checkpoint that is not private", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const first = await save(repo, { title: "Two\nlines \u001b[31m" });
  await save(repo, { title: "Hidden", private: true });
  const third = await save(repo, { title: "Third" });
  expect(await scratch.git("log", "--notes=checkpoints", "--format=%N")).toBe(
    `${first.id} Two lines \\x1b[31m\n${third.id} Third\n`,
  );
  await amend(repo, first.id, { private: true });
  expect(await noteOn(scratch)).toBe(`${third.id} Third\n`);
});

test("links add lines, tombstones remove them, and a rebuild gives the same notes", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const [kept, forgotten] = [
    await save(repo, { title: "Kept" }),
    await save(repo, { title: "Forgotten" }),
  ];
  const commit = await scratch.commit("The work");
  await appendLink(repo, { commit, entries: [kept.id, forgotten.id] });
  expect(await noteOn(scratch)).toBe(`${kept.id} Kept\n${forgotten.id} Forgotten\n`);
  await forgetCheckpoint(repo, forgotten.id);
  expect([await noteOn(scratch), await noteOn(scratch, "HEAD~")]).toEqual([
    `${kept.id} Kept\n`,
    `${kept.id} Kept\n`,
  ]);
  const before = await scratch.git("notes", "--ref=checkpoints", "list");
  await scratch.git("update-ref", "-d", NOTES_REF);
  await doctor(repo, { fix: true });
  expect(await scratch.git("notes", "--ref=checkpoints", "list")).toBe(before);
});

test.each([
  ["a small flat", 0, 5],
  ["a full flat", 0, 60],
  ["a huge flat", 0, 1100],
  ["a sharded", 1, 300],
  ["a twice sharded", 2, 300],
])("a save keeps every note of %s tree", async (_, depth, count) => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const noted = await scratch.git("rev-parse", "HEAD");
  const others = Array.from({ length: count }, (_, at) =>
    createHash(repo.layout.objectFormat).update(`${at}`).digest("hex"),
  );
  const files = [noted, ...others].map(
    (oid) =>
      [
        oid.slice(0, depth * 2).replace(/../g, "$&/") + oid.slice(depth * 2),
        Buffer.from("earlier\n"),
      ] as const,
  );
  const signature = formatSignature(repo.author(), "2026-01-01T00:00:00Z");
  await scratch.git(
    "update-ref",
    NOTES_REF,
    await writeChain(repo, null, [{ subject: "Notes", signature, files }]),
  );
  const first = await save(repo, { title: "Joins a note" });
  await scratch.commit("Another");
  const second = await save(repo, { title: "Starts a note" });
  expect(await noteOn(scratch, noted)).toBe(`earlier\n${first.id} Joins a note\n`);
  expect(await noteOn(scratch)).toBe(`${second.id} Starts a note\n`);
  expect((await scratch.git("notes", "--ref=checkpoints", "list")).split("\n")).toHaveLength(
    count + 2,
  );
  expect((await scratch.git("ls-tree", NOTES_REF)).split("\n").length).toBeLessThanOrEqual(256);
});

test("a locked notes ref costs a warning, not the entry", async ({ skip }) => {
  const scratch = await scratchRepo();
  if (scratch.exists(".git/reftable")) skip();
  scratch.write(`.git/${NOTES_REF}.lock`, "");
  await save(await scratch.open({ inHook: true }), { title: "Kept anyway" });
  expect(scratch.warnings).toEqual([expect.stringContaining("checkpoints.lock")]);
  expect((await scratch.json("show")).title).toBe("Kept anyway");
});

test("notes made while indexing a fresh log equal those worked out from the index", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const heads = [await scratch.git("rev-parse", "HEAD"), await scratch.commit("Second")];
  const entries = [5, 3, 8, 1, 7, 2].map((at) =>
    entryNumber(at, { git: { head: heads[at % 2] }, private: at === 7 }),
  );
  await plant(repo, LOG_REF, entries);
  await rebuildNotes(repo);
  const expected = await expectedNotes(await openLog(repo));
  expect(await noteOn(scratch)).toMatch(/^\w+ Entry 1\n\w+ Entry 3\n\w+ Entry 5\n$/);
  for (const head of heads) expect(await noteOn(scratch, head)).toBe(expected.get(head));
});

test("indexing that starts over notes no entry twice, and no forgotten one", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const git = { head: await scratch.git("rev-parse", "HEAD") };
  const forgotten = [0, 1, 2, 3].map((at) => entryNumber(at, { git }));
  const kept = [4, 5, 6, 7].map((at) => entryNumber(at, { git }));
  const tombstones = forgotten.map(({ id }) => ({ kind: "tombstone", target: id }));
  await plant(repo, LOG_REF, [...forgotten, ...tombstones]);
  await openLog(repo, { writing: true });
  // As many entries as there are tombstones are read before the damage shows, and again after.
  await plant(repo, LOG_REF, kept);
  scratch.write(`.git/checkpoint/index/${loadIndex(repo).entryTexts[0].file.name}`, "damaged");
  await rebuildNotes(repo);
  expect(await noteOn(scratch)).toBe(kept.map(({ id, title }) => `${id} ${title}\n`).join(""));
});
