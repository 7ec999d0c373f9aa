import { readdirSync, statSync, utimesSync, writeFileSync, chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { writeChain } from "../../src/git/commit-chain.js";
import { FILE_MODE, formatSignature, TREE_MODE } from "../../src/git/object-format.js";
import { gitWriter, inProcessWriter } from "../../src/git/object-writer.js";
import { scratchRepo } from "../support/scratch.js";

const signature = formatSignature({ name: "A <b>\n", email: "" }, "2026-06-09T22:47:00-07:00");
const draft = (number) => ({
  subject: `Commit ${number}`,
  signature,
  files: [["entry.json", Buffer.from([number, 0, 255, 13, 10])]] as const,
});
const loosePath = (scratch, oid) => scratch.path(".git/objects", oid.slice(0, 2), oid.slice(2));

describe.each([
  ["isomorphic-git", inProcessWriter, "sha1"],
  ["git", gitWriter, "sha1"],
  ["git", gitWriter, "sha256"],
])("the %s writer (%#)", (_, makeWriter, format) => {
  const init = [`--object-format=${format}`];

  test("writes a blob under git's own hash, and git reads it back", async () => {
    const scratch = await scratchRepo({ init });
    const writer = makeWriter(await scratch.open());
    const content = Buffer.from([0, 255, 13, 10, 128]);
    const oid = await writer.writeBlob(content);
    await writer.flush();
    expect(oid).toBe(await scratch.git("hash-object", "--stdin", { input: content }));
    expect((await scratch.exec("git", "cat-file", "blob", oid)).bytes).toEqual(content);
  });

  test("gives the commits that the bulk writer gives", async () => {
    const scratch = await scratchRepo({ init });
    const repo = await scratch.open();
    const drafts = Array.from({ length: 14 }, (_, at) => draft(at));
    let tip = null;
    const writer = makeWriter(repo);
    for (const each of drafts) tip = await writeChain(repo, tip, [each], writer);
    await writer.flush();
    expect(await scratch.git("rev-list", "--count", "--objects", tip)).toBe("42");
    expect(await writeChain(repo, null, drafts)).toBe(tip);
    expect(await scratch.git("for-each-ref", "refs/checkpoints")).toBe("");
    expect(await scratch.exec("git", "fsck", "--strict", "--no-dangling")).toMatchObject({
      status: 0,
      stdout: "",
    });
  });

  test("keeps unusual names, time zones and subjects exactly as the bulk writer does", async () => {
    const scratch = await scratchRepo({ init });
    const repo = await scratch.open();
    const names = ["é.md", "😀", "\uff5e", "a b", 'q"', "a.b", "A", "a\\b", "...", "-"];
    const zones = ["+00:00", "-00:00", "+05:45", "-00:30", "-09:30", "+13:00"];
    const subjects = ["Café 日本語 😀", "  spaced  ", "# no comment", "", "tree 0", "a\u2028b"];
    const drafts = zones.map((zone, at) => ({
      subject: subjects[at],
      signature: formatSignature(
        { name: "Zoë 😀\u2028O'Neil, Jr.", email: at % 2 ? "" : "zoë@example.com" },
        `2026-06-09T22:47:00${zone}`,
      ),
      files: names.slice(0, 5 + at).map((name) => [name, Buffer.from(name)] as const),
    }));
    let tip = null;
    const writer = makeWriter(repo);
    for (const each of drafts) tip = await writeChain(repo, tip, [each], writer);
    await writer.flush();
    expect(await scratch.exec("git", "fsck", "--strict", "--no-dangling")).toMatchObject({
      status: 0,
      stdout: "",
      stderr: "",
    });
    expect(await writeChain(repo, null, drafts)).toBe(tip);
  });

  test("sorts a folder as git does, and keeps a name that is not UTF-8", async () => {
    const scratch = await scratchRepo({ init });
    const writer = makeWriter(await scratch.open());
    const file = { mode: FILE_MODE, oid: await writer.writeBlob(Buffer.from("x")) };
    const inner = await writer.writeTree([{ ...file, name: "caf\xe9" }]);
    const tree = await writer.writeTree([
      { ...file, name: "a0" },
      { mode: TREE_MODE, name: "a", oid: inner },
      { ...file, name: "a.b" },
    ]);
    await writer.flush();
    expect(await scratch.git("ls-tree", "-r", "--name-only", tree)).toBe('a.b\n"a/caf\\351"\na0');
    expect((await scratch.exec("git", "fsck", "--strict", "--no-dangling")).status).toBe(0);
  });

  test("freshens an object that it reuses", async () => {
    const scratch = await scratchRepo({ init });
    const oid = await scratch.git("hash-object", "-w", "--stdin", { input: "old" });
    utimesSync(loosePath(scratch, oid), 1000, 1000);
    const writer = makeWriter(await scratch.open());
    await writer.writeBlob(Buffer.from("old"));
    await writer.flush();
    expect(statSync(loosePath(scratch, oid)).mtimeMs).toBeGreaterThan(1e12);
  });

  test.skipIf(process.platform === "win32")("respects core.sharedRepository", async () => {
    const scratch = await scratchRepo({ empty: true, init: [...init, "--shared=0660"] });
    const writer = makeWriter(await scratch.open());
    const oid = await writer.writeBlob(Buffer.from("shared"));
    await writer.flush();
    expect(statSync(loosePath(scratch, oid)).mode & 0o777).toBe(0o440);
    expect(statSync(scratch.path(".git/objects", oid.slice(0, 2))).mode & 0o777).toBe(0o770);
  });
});

test("writing an object again repairs a torn copy and leaves no temporary", async () => {
  const scratch = await scratchRepo({ empty: true, init: ["--object-format=sha1"] });
  const oid = await scratch.git("hash-object", "-w", "--stdin", { input: "whole" });
  chmodSync(loosePath(scratch, oid), 0o644);
  writeFileSync(loosePath(scratch, oid), "");
  const writer = inProcessWriter(await scratch.open());
  await writer.writeBlob(Buffer.from("whole"));
  await writer.flush();
  expect(await scratch.git("cat-file", "blob", oid)).toBe("whole");
  expect(readdirSync(scratch.path(".git/objects", oid.slice(0, 2)))).toEqual([oid.slice(2)]);
});
