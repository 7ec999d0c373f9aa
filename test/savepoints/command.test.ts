import { join } from "node:path";
import { expect, test } from "vitest";
import { amend, dropSavepoint, listSavepoints, searchSavepoints } from "../../src/index.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";
import { claudeAi } from "../transcripts/records.js";
import { importedFrom } from "./imported.js";
import { tag } from "./tags.js";

const undated = (text: string) =>
  text.replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, "<time>").replace(/\b[k-z]{16}\b/g, "<id>");
const contents = (hits: { savepoint: { content: string } }[]) =>
  hits.map(({ savepoint }) => savepoint.content);

test("drop prints the tag alone, in UTC, logs it and writes no file", async () => {
  const scratch = await scratchRepo();
  const before = scratch.fingerprints();
  const { stdout, stderr } = await scratch.run(
    "savepoint",
    "drop",
    "Going with",
    "one lock per file",
    { env: { TZ: "Asia/Tokyo" } },
  );
  expect([undated(stdout), stderr]).toEqual([
    `<Savepoint
  protocol_version:3.1
  category:decision
  function:declaration
  timestamp:<time>
  project:project
  keywords:lock, file
  # Going with one lock per file
/>
`,
    "",
  ]);
  const [entry] = await scratch.lines("log");
  expect(entry).toMatchObject({
    kind: "savepoint",
    title: "Going with one lock per file",
    git: { branch: "main" },
  });
  expect(Date.parse(entry.createdAt)).toBe(Date.parse(/timestamp:(.*)/.exec(stdout)?.[1] ?? ""));
  expect(scratch.fingerprints()).toEqual(before);
});

test("flags set every field, context makes it 3.2, and --print-only logs nothing", async () => {
  const scratch = await scratchRepo();
  const flags =
    "--category creative --function milestone --project= --keywords a,b --keywords c --context Why --importance high --confidence strong --influence Tests --print-only";
  const output = await scratch.ok("savepoint", "drop", ...flags.split(" "), "-", {
    input: "Two\r\nlines\n",
  });
  expect(undated(output).split(/\n */)).toEqual([
    ...[
      "<Savepoint",
      "protocol_version:3.2",
      "category:creative",
      "function:milestone",
      "timestamp:<time>",
      "keywords:a, b, c",
    ],
    ...[
      "context:Why",
      "importance:high",
      "confidence:strong",
      "influence:Tests",
      "# Two lines",
      "/>",
      "",
    ],
  ]);
  expect(await scratch.git("for-each-ref", "refs/checkpoints")).toBe("");
});

test.each([
  [["drop"], "no content"],
  [["dorp", "x"], "did you mean 'drop'"],
  [["drop", "x", "--importance", "huge"], "high, medium, low"],
  [["list", "--category", "x"], "no option '--category'"],
  [["search"], "nothing to search for"],
])("savepoint %j is a usage error", async (args, message) => {
  const { status, stdout, stderr } = await scratchFolder().run("savepoint", ...args);
  expect([status, stdout, stderr]).toEqual([129, "", expect.stringContaining(message)]);
});

test("the project is the main work tree's name, and none outside a repository", async () => {
  const scratch = await scratchRepo();
  await scratch.git("worktree", "add", "--quiet", "../linked");
  const projectOf = async (place: typeof scratch) =>
    (await dropSavepoint(await place.open(), { content: "A thought" })).entry?.project;
  expect(await projectOf(scratch.at("../linked"))).toBe("project");
  expect(await projectOf(scratchFolder())).toBeUndefined();
});

test("no piece of a secret becomes a keyword", async () => {
  const repo = await scratchFolder().open();
  const content = `The staging database needs ${"pass" + "word"}=Zebra7Quartz today`;
  const { savepoint } = await dropSavepoint(repo, { content }, { printOnly: true });
  expect(savepoint.content).toBe(content);
  expect(savepoint.keywords).toContain("staging");
  expect(savepoint.keywords?.join()).not.toMatch(/zebra/i);
});

test("list and search keep to their limits, newest first, across the log and sources", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const logged = Array.from({ length: 300 }, (_, at) =>
    entryNumber(at, { kind: "savepoint", title: `Logged ${at}${at % 100 ? "" : " Ünique"}` }),
  );
  await plant(repo, LOG_REF, [...logged, entryNumber(999, { title: "A logged snapshot, unique" })]);
  scratch.write("notes.md", [tag("Noted first", 1), tag("Noted second", 2)].join("\n"));
  const sources = ["notes.md"];
  const listed = contents(await listSavepoints(repo, { sources }));
  expect([listed.length, ...listed.slice(0, 3)]).toEqual([
    20,
    "Noted second",
    "Noted first",
    "Logged 299",
  ]);
  expect(await searchSavepoints(repo, "logged", { sources })).toHaveLength(10);
  expect(contents(await searchSavepoints(repo, "UNIQUE logged"))).toEqual(
    [200, 100, 0].map((at) => `Logged ${at} Ünique`),
  );
  expect(await searchSavepoints(repo, '"unique logged"')).toEqual([]);
  expect(contents(await searchSavepoints(repo, logged[7].id.slice(0, 6)))).toEqual(["Logged 7"]);
});

test("a word that names a project filters by it", async () => {
  const scratch = scratchFolder();
  const tags = [
    tag("Locks drift", 1, "project:Garden"),
    tag("Soil", 2, "project:Garden"),
    tag("The garden locks", 3, "project:shed"),
    tag("Gates", 4, "keywords:locks"),
  ];
  const sources = [scratch.write("notes.md", tags.join("\n"))];
  const repo = await scratch.open();
  const search = async (query: string, project?: string) =>
    contents(await searchSavepoints(repo, query, { sources, project }));
  expect(await search("garden")).toEqual(["Soil", "Locks drift"]);
  expect(await search("locks garden")).toEqual(["Locks drift"]);
  expect(await search("locks")).toEqual(["Gates", "The garden locks", "Locks drift"]);
  expect(await search("garden", "shed")).toEqual(["The garden locks"]);
});

test("a dropped tag that a chat repeats is one savepoint, with one id, and gains the talk", async () => {
  const scratch = await scratchRepo();
  const dropped = await dropSavepoint(await scratch.open(), { content: "One lock per file" });
  const chat = JSON.stringify([claudeAi("Locks", "Which lock?", dropped.tag)]);
  const path = scratch.write(join(scratch.home, "exports/conversations.json"), chat);
  await scratch.git("config", "--add", "checkpoint.savepointSource", "~/exports");
  await scratch.git("config", "--add", "checkpoint.savepointSource", "gone");
  const repo = await scratch.open();
  expect(await listSavepoints(repo)).toMatchObject([
    {
      id: dropped.entry?.id,
      source: "log",
      alsoIn: [`${join("~/exports/conversations.json")} (claude.ai: Locks)`],
      before: ["user: Which lock?"],
    },
  ]);
  expect(scratch.warnings).toEqual(["the source 'gone' does not exist"]);
  expect((await importedFrom(path)).id).toBe(dropped.entry?.id);
  await amend(repo, dropped.entry?.id ?? "", { title: "One lock per folder" });
  expect(await listSavepoints(repo)).toMatchObject([
    { tag: expect.stringContaining("per folder") },
  ]);
});

test("the columns, and the answers for one match, several and none", async () => {
  const scratch = scratchFolder();
  const long = `Locks ${"are long ".repeat(10)}\u001b[2J`;
  scratch.write(
    "a.md",
    `We argued.\n${tag("Locks are short", 1, "project:shed")}\nThen lunch.\n${tag(long, 2)}`,
  );
  const run = async (...args: string[]) => {
    const { status, stdout, stderr } = await scratch.run("savepoint", ...args, "--source", "a.md");
    return `${status}\n${stdout.replace(/\b[k-z]{16}\b/g, "<id>").replace(/ {3,}/g, "   ")}${stderr}`;
  };
  expect(await run("list")).toMatchInlineSnapshot(`
    "0
    2026-03-01T10:02:00Z  decision  Locks are long are long are long are long are long are long are long are long a…  a.md:11  <id>
    2026-03-01T10:01:00Z  decision  Locks are short   a.md:2  <id>
    "
  `);
  expect(await run("read", "locks")).toMatchInlineSnapshot(`
    "1
    2026-03-01T10:02:00Z  -   decision  Locks are long are long are long are long are long are long are long are long are long are long \\x1b[2J  a.md:11  <id>
    2026-03-01T10:01:00Z  shed  decision  Locks are short   a.md:2  <id>
    error: 2 savepoints match 'locks'; which one? add words, or give its id
    "
  `);
  expect(await run("read", "short")).toMatchInlineSnapshot(`
    "0
    Savepoint <id>
    Source: a.md:2

    | We argued.

    <Savepoint
      protocol_version:3.0
      category:decision
      function:declaration
      timestamp:2026-03-01T10:01:00Z
      project:shed
      # Locks are short
    />

    | Then lunch.
    | <Savepoint
    |   protocol_version:3.0
    "
  `);
  expect(await run("search", "keys")).toMatchInlineSnapshot(`
    "1
    error: no savepoint matches 'keys'; broaden the query with fewer words, or look in a chat export with --source
    "
  `);
  const [, hit] = await scratch.lines("savepoint", "list", "--source", "a.md");
  expect(hit).toMatchObject({ kind: "savepoint", title: "Locks are short", source: "a.md:2" });
  expect(await scratch.json("savepoint", "read", hit.id, "--source", "a.md")).toEqual(hit);
  expect(await scratch.run("savepoint", "list", "--source", "none.md")).toMatchObject({
    status: 128,
  });
});
