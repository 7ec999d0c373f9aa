import { readdirSync, statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { amend, exportLog, forgetCheckpoint, save } from "../../src/index.js";
import { appendLink, entryNumber, plant } from "../support/records.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";
import { entriesOf, importIn, responseOf, titlesOf } from "./support.js";

const LOG = "refs/checkpoints/log";
const RESPONSE = Buffer.from([0xfe, 13, 10, 0]);

const forget = async (scratch: Scratch, id: string) => forgetCheckpoint(await scratch.open(), id);

async function exported(init: string[] = []) {
  const from = await scratchRepo({ init });
  const repo = await from.open();
  const kept = await save(repo, { title: "Kept" }, { response: RESPONSE });
  await amend(repo, kept.id, { title: "Kept and corrected" });
  const secret = await save(repo, { title: "Sensitive words", private: true });
  await appendLink(repo, { commit: kept.git!.head!, entries: [kept.id] });
  const { path } = await exportLog(repo, "../log.bundle");
  return { from, repo, path, kept, secret };
}

const allObjects = (repo: Scratch) => repo.git("cat-file", "--batch-all-objects", "--batch");

describe("a bundle", () => {
  it.each([
    ["sha1", "sha256"],
    ["sha256", "sha1"],
  ])("carries every kind of record from %s to %s", async (source, target) => {
    const { from, path, kept } = await exported([`--object-format=${source}`]);
    const to = await scratchRepo({ init: [`--object-format=${target}`] });
    expect(await importIn(to, path)).toMatchObject({ added: 4, present: 0 });
    expect(await entriesOf(to)).toEqual(await entriesOf(from));
    expect(await responseOf(to, kept.id)).toEqual(RESPONSE);
    expect(await importIn(to, path)).toMatchObject({ added: 0, present: 4 });
    expect(await to.git("for-each-ref", "--format=%(refname)")).toBe(`${LOG}\nrefs/heads/main`);
    expect(await to.git("fsck", "--strict", "--unreachable")).toBe("");
  });

  it("is read by stock git, and only by its owner", async () => {
    const { path } = await exported();
    const to = await scratchRepo();
    await to.git("fetch", "--quiet", path, LOG);
    expect(await to.git("log", "--format=%s", "FETCH_HEAD")).toContain("Sensitive words");
    if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  it("merges with a log that has its own entries, also outside a repository", async () => {
    const { path } = await exported();
    const to = scratchFolder();
    await save(await to.open(), { title: "Mine" });
    await importIn(to, path);
    expect((await titlesOf(to)).sort()).toEqual(["Kept and corrected", "Mine", "Sensitive words"]);
    expect((await exportLog(await to.open(), "all.bundle")).records).toBe(5);
  });

  it("brings no forgotten text into the object store", async () => {
    const { from, repo, path, secret } = await exported();
    const [forgetful, fresh] = await Promise.all([scratchRepo(), scratchRepo()]);
    const tombstone = { ...entryNumber(1), kind: "tombstone", target: secret.id };
    await plant(await forgetful.open(), LOG, [tombstone]);
    await importIn(forgetful, path);
    await forget(from, secret.id);
    await exportLog(repo, path);
    await importIn(fresh, path);
    for (const to of [forgetful, fresh]) {
      expect(await titlesOf(to)).toEqual(["Kept and corrected"]);
      expect(await allObjects(to)).not.toContain("Sensitive words");
    }
  });

  it("gives only the log when it holds branches too, whatever git's environment", async () => {
    const { from } = await exported();
    await from.git("bundle", "create", "--quiet", "all.bundle", "--all");
    const to = await scratchRepo({ empty: true });
    const env = { GIT_DIR: to.path(".git"), GIT_OBJECT_DIRECTORY: to.path(".git/objects") };
    const output = await to.ok("import", "-", { input: from.bytes("all.bundle"), env });
    expect(output).toMatch(/imported 4 records[^]*not the log[^]*refs\/heads\/main/);
    expect(await allObjects(to)).not.toContain("# Project");
  });

  it("is refused when cut short, partial or without a log", async () => {
    const { from, path } = await exported();
    const to = await scratchRepo();
    to.write("cut.bundle", from.bytes(path).subarray(0, -40));
    await from.git("bundle", "create", "--quiet", to.path("part.bundle"), `${LOG}~1..${LOG}`);
    await from.git("bundle", "create", "--quiet", to.path("code.bundle"), "main");
    await expect(importIn(to, "cut.bundle")).rejects.toThrow("cannot unpack");
    await expect(importIn(to, "part.bundle")).rejects.toThrow("only part of a history");
    await expect(importIn(to, "code.bundle")).rejects.toThrow("does not hold");
    await expect(importIn(to, path, { private: true })).rejects.toThrow("copied unchanged");
    expect(await titlesOf(to)).toEqual([]);
  });
});

describe("export", () => {
  it("replaces nothing that would be lost", async () => {
    const { from, repo, path } = await exported();
    await expect(exportLog(repo, "README.md", { force: true })).rejects.toThrow("not a git bundle");
    expect(from.read("README.md")).toBe("# Project\n");
    await from.git("bundle", "create", "--quiet", "code.bundle", "main");
    await expect(exportLog(repo, "code.bundle")).rejects.toThrow("other refs");

    const clone = await scratchRepo();
    await save(await clone.open(), { title: "New here" });
    await expect(exportLog(await clone.open(), path)).rejects.toThrow(
      "4 records that this log lacks",
    );
    await importIn(clone, path);
    expect((await exportLog(await clone.open(), path)).records).toBe(5);
    expect((await exportLog(repo, path, { force: true })).records).toBe(4);
    expect(readdirSync(from.path("..")).sort()).toEqual(["home", "log.bundle", "project"]);
  });

  it("warns that it is verbatim, and says no to an empty log", async () => {
    const repo = await scratchRepo();
    expect(await repo.run("export", "log.bundle")).toMatchObject({ status: 1, stdout: "" });
    await save(await repo.open(), { title: "One" });
    const { stdout, stderr } = await repo.run("export", "log.bundle");
    expect(stdout).toMatch(/^Exported 1 record to log.bundle/);
    expect(stderr).toMatch(/^warning: the bundle is verbatim/);
    await expect(exportLog(await repo.open(), "no/such.bundle")).rejects.toThrow("cannot write");
  });
});
