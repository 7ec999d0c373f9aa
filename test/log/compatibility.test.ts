import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recordSchemas } from "../../src/entry/schema.js";
import * as library from "../../src/index.js";
import { key } from "../../src/log/keys.js";
import { openLog } from "../../src/log/log.js";
import { restoreIn } from "../resume/support.js";
import { collect } from "../support/collect.js";
import { PROJECT } from "../support/environment.mjs";
import { scratchRepo } from "../support/scratch.js";
import { neverExpire, STORED_CLONE, storedClone } from "../support/stored-clone.js";
import { LOG_REF } from "../support/stored.js";

// The first release wrote both files. They stand for what users have stored: never write them again.
const BUNDLE = join(PROJECT, "fixtures/format-1.bundle");
const entriesIn = (path: string) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const listed = entriesIn(join(PROJECT, "fixtures/format-1.jsonl"));

async function expectWhole(repo) {
  expect(await repo.lines("log")).toMatchObject(listed);
  expect((await repo.run("log")).stderr).toBe("");
  const response = async (title) =>
    (await repo.run("show", "--response", listed.find((entry) => entry.title === title).id)).bytes;
  expect(await response("Token refresh race fixed")).toEqual(
    Buffer.from("R\xe9ponse\r\nwith bytes that are not UTF-8\0", "latin1"),
  );
  expect(String(await response("Typo mended"))).toBe("A corrected response\n");
  expect(await repo.ok("resume", "release-hardening")).toContain("Ship on Friday?");
  await repo.ok("render", "conversations");
  await repo.ok("conversation", "validate");
  expect(repo.read(".scratch/stress/CONVERSATION.md")).toContain("Published by an agent");
  expect(await repo.ok("savepoint", "read", "lock")).toContain("context:Locks were global before");
}

test("a format 1 log opens whole where it is, with every kind of record", async () => {
  const repo = await scratchRepo({ init: ["--object-format=sha1"] });
  await repo.git("fetch", "--quiet", BUNDLE, `${LOG_REF}:${LOG_REF}`);
  await expectWhole(repo);
  const records = await collect(
    (await openLog(await repo.open())).records.find({ keys: [key.local] }),
  );
  expect(records).toHaveLength(20);
  expect(new Set(records.map(({ record }) => record.kind))).toEqual(
    new Set(Object.keys(recordSchemas)),
  );
});

test("a format 1 bundle imports whole", async () => {
  const repo = await scratchRepo();
  await repo.ok("import", BUNDLE);
  await expectWhole(repo);
});

// The second release wrote these, and they too must never be written again.
describe("what format 1 has gained since", () => {
  const entries = entriesIn(`${STORED_CLONE}.jsonl`);
  const idOf = (title: string) => entries.find((entry) => entry.title.startsWith(title)).id;

  test("a clone opens with every entry, item and link", async () => {
    const repo = await storedClone();
    expect(await repo.lines("log")).toMatchObject(entries);
    const inForce = await repo.ok("decisions");
    for (const text of ["Every branch keeps one lock", "Keep one token", "The disk is slow"])
      expect(inForce).toContain(text);
    for (const text of ["Polling wastes", "Who owns the queue?"])
      expect(inForce).not.toContain(text);
    expect(await repo.ok("why", "topic.txt")).toContain("Keep one token");
    expect(await repo.ok("resume", idOf("Fix the adder"))).toContain("Fix the adder please");
    const { stdout } = await repo.run("doctor");
    for (const part of ["log", "notes", "rescue"])
      expect(stdout).toMatch(RegExp(`^ok +${part}:`, "m"));
  });

  test("its kept files come back: packed, loose, rewound and a teammate's", async () => {
    const repo = await storedClone();
    for (const [title, path, content] of [
      ["Kept in a pack", "work.txt", "R\xe9ponse\r\nin a pack\0"],
      ["Kept loose", "work.txt", "loose\n"],
      ["Before rewinding", "work.txt", "rewound\n"],
      ["Asked around", "theirs.txt", "from a teammate\n"],
    ]) {
      await restoreIn(repo, { name: idOf(title) });
      expect(repo.bytes(path).toString("latin1"), title).toBe(content);
      rmSync(repo.path(path));
    }
  });

  test("its rendered files take a new entry once, and its set-up can be undone", async () => {
    const repo = await storedClone();
    await library.save(await repo.open(), { title: "Later", findings: ["Found later."] });
    for (const [format, file] of [
      ["snapshot", "snapshot.md"],
      ["memory", "MEMORY.md"],
    ] as const) {
      const before = repo.read(file).split("Planned the queue").length;
      await library.render(await repo.open(), format);
      expect(repo.read(file).split("Found later.")).toHaveLength(2);
      expect(repo.read(file).split("Planned the queue")).toHaveLength(before);
    }
    await repo.ok("uninstall");
    expect(Object.keys(repo.fingerprints())).toEqual([
      "MEMORY.md",
      "README.md",
      "snapshot.md",
      "topic.txt",
    ]);
    expect(repo.fingerprints(".git/hooks")).toEqual({});
    expect(repo.read(".git/config")).not.toContain("checkpoint-memory");
  });

  test("a folder that is listed as one line keeps its count", async () => {
    const repo = await scratchRepo();
    await repo.ok("import", join(PROJECT, "fixtures/format-1-folder.bundle"));
    const [{ git }] = await repo.lines("log");
    const path = ".scratch/_conversations/sessions/";
    expect(git.changes.at(-1)).toEqual({ status: "??", path, files: 21 });
    expect(await repo.ok("show")).toContain("23 uncommitted changes");
  });

  test("a bundle imports with its files", async () => {
    const repo = await scratchRepo({ init: ["--object-format=sha1"] });
    await neverExpire(repo);
    await repo.git("fetch", "--quiet", (await storedClone()).dir, "main");
    await repo.git("reset", "--quiet", "--hard", "FETCH_HEAD");
    await repo.ok("import", `${STORED_CLONE}.bundle`);
    const own = entries.filter(({ sharedBy }) => !sharedBy);
    expect(await repo.lines("log")).toMatchObject(own);
    await restoreIn(repo, { name: idOf("Kept loose") });
    expect(repo.read("work.txt")).toBe("loose\n");
  });
});
