import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readMessage, writeMessage } from "../../src/cli/message-text.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";

/** Options for a run whose editor is a sed script. */
const editing = (...script: string[]) => ({
  env: {
    GIT_EDITOR: `sed -i.old ${script.map((line) => `-e '${line}'`).join(" ")} "$1"; rm "$1.old"; :`,
  },
});
const drafts = (repo) => readdirSync(repo.path(".git/checkpoint/drafts"));

test("each further -m is a paragraph, and a correction adds to them", async () => {
  const repo = await scratchRepo();
  const entry = await repo.checkpoint("Fixed", "-m", "Two tabs raced.", "--finding", "42 pass");
  expect(entry).toMatchObject({ title: "Fixed", findings: ["Two tabs raced.", "42 pass"] });
  const amended = await repo.json("amend", entry.id, "-m", "Fixed it", "-m", "On Safari only.");
  expect(amended.findings).toEqual(["On Safari only.", "Two tabs raced.", "42 pass"]);
});

test("the editor opens on the open steps, which can be ticked, dropped and added to", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Plan", "--next", "Migrate", "--next", "Benchmark", "--next", "Announce");
  const entry = await repo.json(
    ...["save", "-e", "--decision", "Keep the old table"],
    editing("1s/^/# Migrated/", "s/. . Migrate$/[x] Migrate/", "s/. . Announce/Celebrate/"),
  );
  expect(entry).toMatchObject({
    title: "Migrated",
    next: ["Benchmark", "Celebrate"],
    finished: ["Migrate"],
    decisions: ["Keep the old table"],
    findings: [],
  });
  await repo.ok("-em", "Gave up", editing("/^- \\[ \\]/d"));
  expect(await repo.ok("resume")).not.toMatch(/Benchmark|Celebrate/);
  expect(drafts(repo)).toEqual([]);
});

test("in a conversation, ticking finishes a step and deleting abandons it", async () => {
  const repo = await scratchRepo();
  const steps = ["Migrate", "Benchmark", "Announce"].flatMap((step) => ["--next", step]);
  await repo.checkpoint("Plan", "--conversation", "queue", ...steps);
  await repo.ok("-em", "Went on", editing("s/. . Migrate/[x] Migrate/", "/Announce/d"));
  expect(await repo.ok("resume", "queue")).toContain("## Next\n- Benchmark\n\n");
});

test("a private step stays private, however it is reworded", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Plan", "--private", "--next", "Rotate the key");
  expect((await repo.json("save", "-e", editing("s/the key/the key today/"))).private).toBe(true);
});

test("an emptied or untouched template cancels", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Plan", "--next", "Migrate");
  for (const [args, script] of [
    [["-em", "Title"], "d"],
    [["-e"], "s/absent//"],
  ] as const) {
    expect(await repo.run(...args, editing(script))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("nothing was saved"),
    });
  }
  expect((await repo.run("-e")).stderr).toContain("there is no editor");
  expect([drafts(repo), (await repo.lines("log")).length]).toEqual([[], 1]);
});

test.each([
  ["the save fails", ["--resolve", "nothing"], editing("1s/^/Hard-won words/")],
  ["the editor fails", [], { env: { GIT_EDITOR: 'echo Hard-won words >"$1"; false' } }],
])("text is kept when %s, and -F saves it", async (_, flags, options) => {
  for (const repo of [await scratchRepo(), scratchFolder()]) {
    const { status, stderr } = await repo.run("-e", ...flags, options);
    expect(status).not.toBe(0);
    const [, path] = /-F '(.*)'/.exec(stderr);
    expect((await repo.json("save", "-F", path)).title).toBe("Hard-won words");
    expect(repo.exists(path)).toBe(false);
  }
});

test("amend -e changes only what was edited", async () => {
  const repo = await scratchRepo();
  const said = ["--status", "red", "--decision", "Use a mutex", "--lesson", "a\n\n    b"];
  const { id } = await repo.checkpoint("Found it", ...said);
  expect(await repo.json("amend", id, "-e", editing("s/^red/green/", "/mutex/d"))).toMatchObject({
    title: "Found it",
    status: "green",
    decisions: [],
    lessons: ["a\n\n    b"],
  });
});

test("-F reads Markdown however it was saved, and flags add to it", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Plan", "--next", "Migrate", "--next", "Benchmark");
  const text = "\ufeffCafé\r\n\r\n## Done\r\n* migrate\r\n\r\n## decision:\r\n1. Keep it\r\n";
  const input = Buffer.from(text, "utf16le");
  expect(await repo.json("save", "-F", "-", "--decision", "Index it", { input })).toMatchObject({
    title: "Café",
    next: ["Benchmark"],
    decisions: ["Keep it", "Index it"],
  });
});

test("no word of a message is dropped", () => {
  const marks = [
    "",
    "- ",
    "  - ",
    "1. ",
    "- [x] ",
    "## ",
    "> ",
    "    ",
    "\n",
    "```\n",
    "## Next\n",
  ];
  const more = ["---\n", "===\n", "<!-- ", "| ", "[a]: ", "## Status\n", "# ", "- \n"];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...marks, ...more), { maxLength: 14 }), (starts) => {
      const text = starts.map((start, at) => `${start}w${at}w`).join("\n");
      const read = JSON.stringify(readMessage(text));
      for (const at of starts.keys()) expect(read).toContain(`w${at}w`);
    }),
    { seed: 19, numRuns: 300 },
  );
});

test("a template reads back as what it was made from", () => {
  const message = {
    title: "Fix #12",
    status: "green",
    next: ["a *b*", "[link](x)"],
    finished: ["c"],
    findings: ["one\n\n```\n## Next\n```"],
    decisions: ["d\n- nested"],
    questions: ["<!-- e -->"],
    lessons: [],
    context: [],
  };
  expect(readMessage(writeMessage(message, ["A note."]))).toEqual(message);
});

test("subheadings group a section's items, and other usual headings are known", () => {
  const text = [
    "Title\n=====",
    "## Next\n- ✅ Index\n### Already done\n- Drop it\n### Soon\n- Backfill",
    "## Key decisions\n### Storage\n- Use S3",
    "Lessons:\n- Never twice",
    "##\u00a0Weather\n-\u00a0Rain",
  ];
  expect(readMessage(text.join("\n\n"))).toEqual({
    title: "Title",
    next: ["Soon: Backfill"],
    finished: ["Index", "Drop it"],
    decisions: ["Storage: Use S3"],
    lessons: ["Never twice"],
    findings: ["Weather: Rain"],
  });
});

test("a binary file is refused", async () => {
  const repo = await scratchRepo();
  repo.write("picture.png", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 1, 2, 0, 0, 0, 6]));
  expect((await repo.run("-F", "picture.png")).stderr).toContain("is not text");
});
