import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import { rewind } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { briefOf, numbered, restoreIn, saveIn, statesIn, wipe } from "./support.js";

const hasLfs = spawnSync("git-lfs", ["version"]).status === 0;
const everythingIn = (repo: Scratch) => repo.fingerprints(".", /^\.git.checkpoint/);

describe("under a clean and smudge filter", () => {
  const config = (changes: Record<number, string> = {}) =>
    numbered(20, { 0: "url=real-host", ...changes });

  async function filtered() {
    const repo = await scratchRepo();
    await repo.git("config", "filter.host.clean", "sed s/real-host/@HOST@/");
    await repo.git("config", "filter.host.smudge", "sed s/@HOST@/real-host/");
    await repo.commit("Base", { ".gitattributes": "*.conf filter=host\n", "a.conf": config() });
    return repo;
  }

  it("restore merges the files as they are on disk", async () => {
    const repo = await filtered();
    repo.write("a.conf", config({ 5: "work" }));
    await saveIn(repo);
    await repo.commit("Later", { "a.conf": config({ 17: "backup=real-host" }) });
    await restoreIn(repo);
    expect(repo.read("a.conf")).toBe(config({ 5: "work", 17: "backup=real-host" }));
  });

  it("restore and diff leave out a file whose filter fails", async () => {
    const repo = await filtered();
    repo.write("a.conf", config({ 5: "work" }));
    await saveIn(repo);
    await repo.commit("Later", { "a.conf": config({ 17: "later" }) });
    await repo.git("config", "filter.host.smudge", "false");
    expect((await restoreIn(repo)).files).toMatchObject([
      { action: "skipped", note: expect.stringContaining("filter") },
    ]);
    expect(repo.read("a.conf")).toBe(config({ 17: "later" }));
    await repo.git("config", "filter.host.clean", "false");
    const { stdout, stderr } = await repo.run("diff");
    expect([stdout, stderr]).toEqual(["", expect.stringContaining("a.conf")]);
  });

  it("restore smudges a staged version that git has pruned", async () => {
    const repo = await filtered();
    repo.write("a.conf", config({ 5: "staged" }));
    await repo.git("add", "a.conf");
    repo.write("a.conf", config({ 5: "work" }));
    await saveIn(repo);
    await wipe(repo);
    await repo.git("gc", "--quiet", "--prune=now");
    await restoreIn(repo, { staged: true });
    expect(repo.read("a.conf")).toBe(config({ 5: "staged" }));
  });

  it("diff prints what git diff did, which git applies", async () => {
    const repo = await filtered();
    repo.write("a.conf", config({ 2: "backup=real-host" }));
    const patch = await repo.git("diff");
    await saveIn(repo);
    await wipe(repo);
    const untouched = everythingIn(repo);
    const { stdout } = await repo.run("diff");
    expect([stdout, everythingIn(repo)]).toEqual([`${patch}\n`, untouched]);
    await repo.git("apply", { input: stdout });
    expect(repo.read("a.conf")).toBe(config({ 2: "backup=real-host" }));
  });

  it("the brief knows work that was stashed or committed, and restore leaves it", async () => {
    const repo = await filtered();
    repo.write("a.conf", config({ 5: "work" }));
    await saveIn(repo, { title: "Work" });
    await repo.git("stash");
    expect(await briefOf(repo)).toContain("work stashed: a.conf.\n");
    await repo.git("stash", "pop");
    await repo.git("commit", "-qam", "Work");
    repo.write("a.conf", config({ 5: "later" }));
    expect(await statesIn(repo)).toEqual({ "a.conf": "committed" });
    expect((await restoreIn(repo)).files).toMatchObject([{ action: "unchanged" }]);
  });
});

it("diff gives git a file in a working-tree-encoding as git stores it", async () => {
  const repo = await scratchRepo();
  const wide = (text: string) => Buffer.from(text, "utf16le");
  const attributes = "a text working-tree-encoding=UTF-16LE\n";
  await repo.commit("Base", { ".gitattributes": attributes, a: wide("one\n") });
  repo.write("a", wide("one\ntwo\n"));
  await saveIn(repo);
  await wipe(repo);
  await repo.git("apply", { input: (await repo.run("diff")).bytes });
  expect(repo.bytes("a")).toEqual(wide("one\ntwo\n"));
});

describe.skipIf(!hasLfs)("under Git LFS (needs git-lfs)", () => {
  const picture = (text: string) => Buffer.from(`\0picture ${text}`);

  async function tracked() {
    const repo = await scratchRepo();
    await repo.git("lfs", "install", "--local");
    await repo.git("lfs", "track", "*.psd");
    await repo.git("add", ".gitattributes");
    await repo.commit("Base", { "a.psd": picture("base") });
    return repo;
  }

  it.each(["kept", "too large"])("committed work that was %s is not lost", async (kind) => {
    const repo = await tracked();
    if (kind === "too large") await repo.git("config", "checkpoint.rescueMaxFileSize", "4");
    await repo.git("switch", "--quiet", "-c", "art");
    for (const name of ["a.psd", "new.psd"]) repo.write(name, picture(name));
    const { id } = await saveIn(repo, { title: "Work" });
    await repo.git("add", ".");
    await repo.commit("Work");
    await repo.git("switch", "--quiet", "main");
    expect(await statesIn(repo, { name: id })).toEqual({
      "a.psd": "committed",
      "new.psd": "committed",
    });
  });

  it("diff holds the content, since LFS was never given it", async () => {
    const repo = await tracked();
    for (const name of ["a.psd", "new.psd"]) repo.write(name, picture(name));
    await saveIn(repo);
    await wipe(repo);
    await repo.git("apply", { input: (await repo.run("diff")).bytes });
    expect([repo.bytes("a.psd"), repo.bytes("new.psd")]).toEqual(["a.psd", "new.psd"].map(picture));
  });

  it("restore writes content and never a pointer", async () => {
    const repo = await tracked();
    repo.write("a.psd", picture("staged"));
    await repo.git("add", "a.psd");
    repo.write("a.psd", picture("at work"));
    const { id } = await saveIn(repo);
    await wipe(repo);
    await restoreIn(repo);
    expect(repo.bytes("a.psd")).toEqual(picture("at work"));
    await restoreIn(repo, { staged: true });
    expect(repo.bytes("a.psd")).toEqual(picture("staged"));
    await wipe(repo);
    fs.rmSync(repo.path(".git/lfs/objects"), { recursive: true });
    const { files } = await restoreIn(repo, { name: id, staged: true });
    expect([files[0]?.action, repo.bytes("a.psd")]).toEqual(["skipped", picture("base")]);
  });

  it("rewind checks out committed content, and never a pointer", async () => {
    const repo = await tracked();
    const { id } = await saveIn(repo);
    repo.write("a.psd", picture("broken"));
    fs.rmSync(repo.path(".git/hooks"), { recursive: true });
    await rewind(await repo.open(), { name: id });
    expect([repo.bytes("a.psd"), repo.exists(".git/hooks")]).toEqual([picture("base"), false]);
    repo.write("a.psd", picture("broken"));
    fs.rmSync(repo.path(".git/lfs/objects"), { recursive: true });
    const { files } = await rewind(await repo.open(), { name: id });
    expect([files[0]?.action, repo.bytes("a.psd")]).toEqual(["skipped", picture("broken")]);
  });

  it("saving, the brief and diff change nothing in the repository, LFS's store included", async () => {
    const repo = await tracked();
    // The size is the same, so git has to run the filter to see the change.
    repo.write("a.psd", picture("work"));
    fs.rmSync(repo.path(".git/hooks"), { recursive: true });
    const usersFiles = () => repo.fingerprints(".", /^\.git.objects|checkpoint/);
    const untouched = usersFiles();
    await saveIn(repo, { title: "Work" });
    await briefOf(repo);
    await repo.ok("diff");
    expect(usersFiles()).toEqual(untouched);
  });
});
