import { expect, test } from "vitest";
import { FILE_MODE, formatTree } from "../../src/git/object-format.js";
import { exportLog, importPaths, purgeCheckpoints, save } from "../../src/index.js";
import { problems } from "../hooks/support.js";
import { entryNumber } from "../support/records.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";

/** The files of the commit with a subject, less its record, as stock git reads them. */
async function attached(scratch: Scratch, subject: string) {
  const commit = await scratch.git("log", "--format=%H", `--grep=${subject}`, LOG_REF);
  const files: Record<string, string> = {};
  for (const line of (await scratch.git("ls-tree", "-rz", commit)).split("\0")) {
    const [, oid, name] = /^\d+ blob (\w+)\t([^]*)$/.exec(line) ?? [];
    if (name && name !== "entry.json") files[name] = await scratch.git("cat-file", "blob", oid);
  }
  return files;
}

test.each([
  ...["response.md", "entry.json", "entry.json/x", "", ".", "../x", "/x", "a//b", "a\nb", "a\0b"],
  ...[".git", "a/.GIT/b", "git~1", ".git. ", ".g\u200cit", "a\\.git", ".gitmodules"],
])("an attachment named %j is refused", async (name) => {
  const scratch = await scratchRepo();
  const attachments = { [name]: Buffer.from("x") };
  await expect(save(await scratch.open(), {}, { attachments })).rejects.toMatchObject({
    message: expect.stringContaining("cannot attach"),
    hint: "give it another name",
  });
  expect(await scratch.git("for-each-ref", LOG_REF)).toBe("");
});

test.each([[["my notes.txt", "日本語.md", '"quoted"', ".gitignore"]], [["a/é b.txt", '"q"\\n']]])(
  "attachments named %j survive a purge and an export",
  async (names) => {
    const scratch = await scratchRepo();
    const expected = Object.fromEntries(names.map((name) => [name, `in ${name}`]));
    const attachments = Object.fromEntries(names.map((name) => [name, Buffer.from(`in ${name}`)]));
    const { id } = await save(await scratch.open(), { title: "Earlier" });
    await save(await scratch.open(), { title: "Attached" }, { attachments });
    expect(await attached(scratch, "Attached")).toEqual(expected);
    await purgeCheckpoints(await scratch.open(), { id });
    expect(await attached(scratch, "Attached")).toEqual(expected);
    expect(await problems(scratch)).toEqual([]);
    await scratch.git("fsck", "--strict");

    const { path } = await exportLog(await scratch.open(), "../log.bundle");
    const other = await scratchRepo();
    await importPaths(await other.open(), [path]);
    expect(await attached(other, "Attached")).toEqual(expected);

    const purged = await purgeCheckpoints(await other.open(), { matching: `in ${names[0]}` });
    expect(purged.ids).toHaveLength(1);
  },
);

/** A log whose second entry has names that a save refuses. */
async function oddLog() {
  const scratch = await scratchRepo();
  const { id } = await save(await scratch.open(), { title: "Earlier" });
  const store = (type: string, input: string | Buffer) =>
    scratch.git("hash-object", "-w", "--literally", "-t", type, "--stdin", { input });
  const items = [];
  for (const [name, text] of [
    ["entry.json", JSON.stringify(entryNumber(1))],
    ["response.md", "the response"],
    ["response.md", "its namesake"],
    [".git", "reserved"],
    ["caf\u00e9 menu", "Latin-1"],
    ["two\nlines", "broken"],
  ]) {
    items.push({ mode: FILE_MODE, name, oid: await store("blob", text) });
  }
  const tree = await store("tree", formatTree(items));
  const commit = await scratch.git("commit-tree", "-p", LOG_REF, "-m", "Odd", tree);
  await scratch.git("update-ref", LOG_REF, commit);
  return { scratch, id };
}

test.each(["a purge", "an export", "a repair"])("stored odd names survive %s", async (what) => {
  const { scratch, id } = await oddLog();
  const result = what === "an export" ? await scratchRepo() : scratch;
  if (what === "a purge") await purgeCheckpoints(await scratch.open(), { id });
  if (what === "an export") {
    const { path } = await exportLog(await scratch.open(), "../log.bundle");
    await importPaths(await result.open(), [path]);
  }
  if (what === "a repair") {
    expect((await problems(scratch)).join()).toContain("'response.md' has a reserved");
    expect(await problems(scratch, true)).toEqual([]);
  }
  expect(await attached(result, "Odd")).toEqual({
    "response.md": "the response",
    "attachment-4-response.md": "its namesake",
    "attachment-0-.git": "reserved",
    "café menu": "Latin-1",
    "attachment-5-two_lines": "broken",
  });
  await result.git("gc", "--quiet", "--prune=now");
  await result.git("fsck", "--strict");
});
