import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import { blobId } from "../../src/git/object-format.js";
import { diffSaved } from "../../src/index.js";
import { keepList } from "../../src/worktree/rescue/manifest.js";
import { RescueStore } from "../../src/worktree/rescue/store.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { loosePath } from "./store.js";
import { contentsOf, numbered, restoreIn, saveIn, wipe } from "./support.js";

async function afterAccident() {
  const repo = await scratchRepo();
  await repo.commit("Add files", { "src/a.ts": numbered(20), "src/old.ts": "old\n" });
  repo.write("src/a.ts", numbered(20, { 2: "work" }));
  repo.write("src/new.ts", "new\n");
  repo.write("logo.bin", Buffer.from([0, 255, 1]));
  await repo.git("mv", "src/old.ts", "src/moved.ts");
  const before = contentsOf(repo);
  const { id } = await saveIn(repo, { title: "Work" });
  await wipe(repo);
  return { repo, before, id };
}

describe("restore", () => {
  it("names each file, writes nothing in a dry run, and does nothing twice", async () => {
    const { repo, before, id } = await afterAccident();
    const untouched = repo.fingerprints(".", /^$/);
    expect(await repo.ok("restore", "--dry-run")).toContain("would delete  src/old.ts");
    expect(repo.fingerprints(".", /^$/)).toEqual(untouched);
    const [from, ...lines] = (await repo.ok("restore")).split("\n");
    expect(from).toContain(id);
    expect(lines.join("\n").replace(/\b[k-z]{16}$/m, "<undo>")).toMatchInlineSnapshot(`
      "  restored  logo.bin
        restored  src/a.ts
        restored  src/moved.ts
        restored  src/new.ts
        deleted   src/old.ts
      To undo this: git checkpoint restore <undo>
      "
    `);
    expect(contentsOf(repo)).toEqual(before);
    expect((await restoreIn(repo)).undo).toBeNull();
  });

  it("takes paths from the current folder, and patterns", async () => {
    const { repo } = await afterAccident();
    await restoreIn(repo.at("src"), { paths: ["new.ts", "../*.bin"] });
    expect(await repo.git("status", "--short")).toBe("?? logo.bin\n?? src/new.ts");
    await expect(restoreIn(repo, { paths: ["nope"] })).rejects.toThrow("holds 'nope'");
    await expect(restoreIn(repo, { paths: ["../x"] })).rejects.toThrow("outside the work tree");
  });

  it("leaves surviving files alone, and can be undone over newer edits", async () => {
    const { repo, before } = await afterAccident();
    repo.write("src/new.ts", "new\n");
    repo.write("src/a.ts", "typed since\n");
    const survivor = repo.fingerprints()["src/new.ts"];
    const meanwhile = contentsOf(repo);
    const { undo } = await restoreIn(repo);
    expect(contentsOf(repo)).toEqual(before);
    expect(repo.fingerprints()["src/new.ts"]).toBe(survivor);
    await restoreIn(repo, { name: undo as string });
    expect(contentsOf(repo)).toEqual(meanwhile);
  });

  it("passes over later checkpoints that lost nothing, and never steps back in time", async () => {
    const { repo, id } = await afterAccident();
    repo.write("other.txt", "one\n");
    await saveIn(repo);
    repo.write("other.txt", "two\n");
    await saveIn(repo);
    expect((await restoreIn(repo)).checkpoint.id).toBe(id);
    expect((await restoreIn(repo)).undo).toBeNull();
    expect(repo.read("other.txt")).toBe("two\n");
  });

  it("takes only this branch's work unless given an id", async () => {
    const { repo, before, id } = await afterAccident();
    await repo.git("switch", "--quiet", "-c", "other");
    await expect(restoreIn(repo)).rejects.toThrow("no checkpoint on this branch");
    await restoreIn(repo, { name: id });
    expect(contentsOf(repo)).toEqual(before);
  });

  it("works before the first commit, with a name that is not UTF-8", async () => {
    const repo = await scratchRepo({ empty: true });
    if (process.platform === "linux")
      fs.writeFileSync(Buffer.from(`${repo.dir}/caf\xe9`, "latin1"), "x");
    fs.chmodSync(repo.write("deep/.env", "KEY=1\n"), 0o600);
    await repo.git("add", "deep");
    const before = contentsOf(repo);
    await saveIn(repo);
    await wipe(repo);
    expect(contentsOf(repo)).toEqual({});
    await restoreIn(repo);
    expect(contentsOf(repo)).toEqual(before);
  });

  it("gives the staged version, even once git has pruned it", async () => {
    const repo = await scratchRepo();
    repo.write("README.md", "staged\n");
    await repo.git("add", "README.md");
    repo.write("README.md", "on disk\n");
    repo.write("untracked", "");
    await saveIn(repo);
    await wipe(repo);
    await repo.git("gc", "--quiet", "--prune=now");
    await restoreIn(repo, { staged: true });
    expect(repo.read("README.md")).toBe("staged\n");
    expect(await repo.git("status", "--short")).toBe(" M README.md");
  });

  it.each(["\n", "\r\n"])("merges with commits since, for line ends %j", async (end) => {
    const repo = await scratchRepo();
    await repo.git("config", "core.autocrlf", String(end !== "\n"));
    await repo.commit("Base", { a: numbered(20, {}, end) });
    repo.write("a", numbered(20, { 2: "work" }, end));
    await saveIn(repo);
    await repo.commit("Later", { a: numbered(20, { 17: "later" }, end) });
    expect((await restoreIn(repo)).files).toEqual([
      { path: "a", action: "restored", note: "merged with the commits since" },
    ]);
    expect(repo.read("a")).toBe(numbered(20, { 2: "work", 17: "later" }, end));
  });

  it("does not revert a conflicting commit unless forced, and restores the rest", async () => {
    const { repo, before, id } = await afterAccident();
    await repo.commit("Later", {
      "src/a.ts": numbered(20, { 2: "later" }),
      "src/old.ts": "kept\n",
    });
    const { status, stdout } = await repo.run("restore");
    expect(status).toBe(1);
    expect(stdout).toContain("skipped   src/a.ts: commits since have changed it");
    expect(repo.read("src/a.ts")).toContain("later");
    expect([repo.read("src/old.ts"), repo.read("src/new.ts")]).toEqual(["kept\n", "new\n"]);
    await restoreIn(repo, { name: id, force: true });
    expect(contentsOf(repo)).toEqual(before);
  });

  it("never writes through a link, nor over a folder", async () => {
    const { repo } = await afterAccident();
    const outside = repo.at("../outside");
    outside.write("old.ts", "theirs\n");
    fs.rmSync(repo.path("src"), { recursive: true });
    fs.symlinkSync(outside.dir, repo.path("src"));
    fs.symlinkSync(outside.path("old.ts"), repo.path("logo.bin"));
    const { files } = await restoreIn(repo);
    expect(files.find(({ path }) => path === "src/a.ts")?.note).toContain("symbolic link");
    expect(fs.lstatSync(repo.path("logo.bin")).isFile()).toBe(true);
    expect(contentsOf(outside)).toEqual({ "old.ts": expect.stringContaining("theirs") });

    fs.rmSync(repo.path("logo.bin"));
    repo.write("logo.bin/mine", "mine");
    expect((await restoreIn(repo, { paths: ["logo.bin"] })).files[0]?.action).toBe("skipped");
    expect(repo.read("logo.bin/mine")).toBe("mine");
  });

  it("refuses paths that leave the work tree or enter .git", async () => {
    const scratch = await scratchRepo();
    const repo = await scratch.open();
    const store = new RescueStore(repo);
    const work = { mode: "100644", oid: blobId(repo, Buffer.from("x")) };
    const names = ["../escaped", ".git/planted", "sub/.GIT/planted", scratch.path("absolute")];
    const manifest = await keepList(store, () => {
      store.put(work.oid, Buffer.from("x"));
      return names.map((name) => ({ name, work, base: null }));
    });
    const entry = entryNumber(1, { rescue: { manifest } });
    await plant(repo, "refs/checkpoints/log", [entry]);
    const { files } = await restoreIn(scratch, { name: entry.id });
    expect(files.map(({ action }) => action)).toEqual(names.map(() => "skipped"));
    expect(names.filter((name) => scratch.exists(name))).toEqual([]);
  });

  it("stops when it cannot checkpoint what it would overwrite", async () => {
    const { repo } = await afterAccident();
    repo.write("src/a.ts", "typed since\n");
    const meanwhile = contentsOf(repo);
    await repo.git("config", "checkpoint.rescueMaxFileSize", "4");
    await expect(restoreIn(repo)).rejects.toThrow("cannot checkpoint 'src/a.ts'");
    await repo.git("config", "--unset", "checkpoint.rescueMaxFileSize");
    const broken = { ...repo.env, GIT_COMMITTER_DATE: "not a date" };
    const { status, stderr } = await repo.run("restore", { env: broken });
    expect([status, stderr]).toEqual([128, expect.stringContaining("nothing was restored")]);
    expect(contentsOf(repo)).toEqual(meanwhile);
  });

  it("does not write damaged content", async () => {
    const { repo } = await afterAccident();
    const oid = await repo.git("hash-object", "--stdin", { input: "new\n" });
    repo.write(loosePath(oid), "bit rot");
    const { files } = await restoreIn(repo);
    expect(files.filter(({ action }) => action === "skipped")).toMatchObject([
      { path: "src/new.ts" },
    ]);
    expect(repo.exists("src/new.ts")).toBe(false);
  });
});

describe("diff", () => {
  it("prints a patch that git applies, and adds no object to the repository", async () => {
    const { repo, before, id } = await afterAccident();
    const untouched = repo.fingerprints(".", /^$/);
    const { bytes, stderr } = await repo.run("diff", { cwd: "src" });
    expect(stderr).toContain(id);
    expect(await repo.ok("diff", "--stat")).toContain("src/{old.ts => moved.ts}");
    expect(repo.fingerprints(".", /^$/)).toEqual(untouched);
    await repo.git("apply", { input: bytes });
    expect(contentsOf(repo)).toEqual(before);
  });

  it("outlives its base commit, and sees through converted line ends", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "core.autocrlf", "true");
    await repo.commit("Base", { a: numbered(9, {}, "\r\n") });
    repo.write("a", numbered(9, { 4: "work" }, "\r\n"));
    await saveIn(repo);
    await repo.git("reset", "--quiet", "--hard", "HEAD~");
    await repo.git("reflog", "expire", "--expire=now", "--all");
    await repo.git("gc", "--quiet", "--prune=now");
    expect((await diffSaved(await repo.open())).files).toEqual([
      { path: "a", added: 1, deleted: 1 },
    ]);
  });
});

describe("what a restore overwrites", () => {
  it("may be a newer edit, and then it says so and how to get the edit back", async () => {
    const { repo, before } = await afterAccident();
    const edited = ["src/a.ts", "src/new.ts", "src/old.ts"];
    for (const path of edited) repo.write(path, "typed since\n");
    const meanwhile = contentsOf(repo);
    const stdout = await repo.ok("restore");
    for (const path of edited) expect(stdout).toContain(`${path}: its newer edits are replaced`);
    expect(stdout).not.toContain("logo.bin:");
    expect(contentsOf(repo)).toEqual(before);
    await repo.ok("restore", /To undo this: git checkpoint restore (\w+)/.exec(stdout)?.[1] ?? "");
    expect(contentsOf(repo)).toEqual(meanwhile);
  });

  it("may be the checkpoint's own staged version, which is no newer edit", async () => {
    const repo = await scratchRepo();
    repo.write("README.md", "staged\n");
    await repo.git("add", "README.md");
    repo.write("README.md", "on disk\n");
    await saveIn(repo);
    await repo.git("checkout", "--", "README.md");
    expect((await restoreIn(repo)).files).toEqual([{ path: "README.md", action: "restored" }]);
    expect(repo.read("README.md")).toBe("on disk\n");
  });

  it.each(["cloned", "added", "committed", "not checked out"])(
    "is never inside a repository that was %s since",
    async (stage) => {
      const repo = await scratchRepo();
      repo.write("lib/README.md", "work\n");
      repo.write("lib/deep/new.ts", "work\n");
      const { id } = await saveIn(repo);
      await wipe(repo);
      await repo.git("clone", "--quiet", ".", "lib");
      if (stage !== "cloned") await repo.git("submodule", "--quiet", "add", "./", "lib");
      if (stage !== "cloned" && stage !== "added") await repo.commit("Add the submodule");
      if (stage === "not checked out") await repo.git("submodule", "--quiet", "deinit", "lib");
      const before = contentsOf(repo);
      const { files } = await restoreIn(repo, { name: id, force: true });
      const skipped = { action: "skipped", note: expect.stringContaining("another repository") };
      expect(files).toMatchObject([skipped, skipped]);
      expect(contentsOf(repo)).toEqual(before);
    },
  );

  it("is never a later edit of work that was committed, unless it is named", async () => {
    const repo = await scratchRepo();
    await repo.commit("Base", { a: "base\n" });
    repo.write("a", "work\n");
    const { id } = await saveIn(repo);
    await repo.git("commit", "-qam", "Work");
    repo.write("a", "later\n");
    expect((await restoreIn(repo)).undo).toBeNull();
    expect(fs.readFileSync(repo.path("a"), "utf8")).toBe("later\n");
    await restoreIn(repo, { name: id });
    expect(fs.readFileSync(repo.path("a"), "utf8")).toBe("work\n");
  });

  it("comes back even when an older copy of it was damaged", async () => {
    const repo = await scratchRepo();
    repo.write("a", "first\n");
    const { id } = await saveIn(repo);
    repo.write("a", "second\n");
    await saveIn(repo);
    repo.write(loosePath(await repo.git("hash-object", "a")), "damaged");
    const { undo } = await restoreIn(repo, { name: id });
    await restoreIn(repo, { name: undo ?? "" });
    expect(fs.readFileSync(repo.path("a"), "utf8")).toBe("second\n");
  });
});
