import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import { keepBeforeRequest } from "../../src/actions/rewind/request.js";
import { rewind, type RewindOptions } from "../../src/index.js";
import { entryNumber, plant } from "../support/records.js";
import { letFilesAge } from "../support/clock.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";
import { briefOf, contentsOf, restoreIn, saveIn, statesIn, STORE, wipe } from "./support.js";

const rewindIn = async (repo: Scratch, options?: RewindOptions) =>
  rewind(await repo.open(), options);

const actionsOf = async (repo: Scratch, options?: RewindOptions) =>
  Object.fromEntries(
    (await rewindIn(repo, options)).files.map(({ path, action }) => [path, action]),
  );

const request = async (repo: Scratch, prompt = "Fix it") =>
  keepBeforeRequest(await repo.open({ inHook: true }), { agent: "claude", sessionId: "s", prompt });

/** A checkpoint with one edit, and then a turn that edits, deletes and adds. */
async function afterTurn(init: string[] = []) {
  const repo = await scratchRepo({ init });
  await repo.commit("Add files", { "src/a.ts": "a\n", "src/b.ts": "b\n" });
  repo.write("src/a.ts", "my work\n");
  const then = contentsOf(repo);
  const { id } = await saveIn(repo, { title: "Work" });
  for (const path of ["src/a.ts", "README.md", "junk/new.ts"]) repo.write(path, "broken\n");
  fs.rmSync(repo.path("src/b.ts"));
  return { repo, then, id };
}

describe("rewind", () => {
  it("names each file, writes nothing in a dry run, and prints its undo first", async () => {
    const { repo, then, id } = await afterTurn();
    const later = contentsOf(repo);
    const untouched = repo.fingerprints(".", /^\.git.checkpoint.index/);
    expect(await repo.ok("rewind", id, "-n")).toContain("would delete  junk/new.ts");
    expect(repo.fingerprints(".", /^\.git.checkpoint.index/)).toEqual(untouched);
    const [, undoLine = "", ...lines] = (await repo.ok("rewind", id)).split("\n");
    expect(lines).toEqual([
      "  restored  README.md",
      "  deleted   junk/new.ts",
      "  restored  src/a.ts",
      "  restored  src/b.ts",
      "",
    ]);
    expect([contentsOf(repo), repo.exists("junk")]).toEqual([then, false]);
    expect((await rewindIn(repo, { name: id })).undo).toBeNull();
    await repo.ok(...undoLine.replace("To undo this: git checkpoint ", "").split(" "));
    expect(contentsOf(repo)).toEqual(later);
  });

  it("takes paths, and can itself be undone by a rewind, under SHA-256", async () => {
    const { repo, id } = await afterTurn(["--object-format=sha256"]);
    const later = contentsOf(repo);
    const { files, undo } = await rewindIn(repo.at("src"), { name: id, paths: ["*.ts"] });
    expect(files.map(({ path }) => path)).toEqual(["src/a.ts", "src/b.ts"]);
    await rewindIn(repo, { name: undo ?? "" });
    expect(contentsOf(repo)).toEqual(later);
    await expect(rewindIn(repo, { name: id, paths: ["nope"] })).rejects.toThrow("matches no file");
  });

  it("is what restore points to, when other files differ or nothing was uncommitted", async () => {
    const { repo, id } = await afterTurn();
    const output = await repo.ok("restore", id);
    expect(output).toContain("3 other files differ");
    expect(output).toContain(`git checkpoint rewind ${id}`);
    await repo.git("add", "--all");
    await repo.commit("All of it");
    const clean = await saveIn(repo);
    await expect(restoreIn(repo, { name: clean.id })).rejects.toMatchObject({
      hint: expect.stringContaining(`rewind ${clean.id}`),
    });
  });

  it("is not a loss to the brief, unless it was undone or the work went another way", async () => {
    const { repo, id } = await afterTurn();
    await saveIn(repo, { title: "The turn" });
    const { undo } = await rewindIn(repo, { name: id });
    const brief = await briefOf(repo);
    expect(brief).toContain(
      "Taken back on purpose, by a rewind: README.md, junk/new.ts, src/b.ts.",
    );
    expect(brief).not.toContain("lost");
    await wipe(repo);
    expect(await statesIn(repo, { name: id })).toEqual({ "src/a.ts": "lost" });
    await restoreIn(repo, { name: undo ?? "" });
    await wipe(repo);
    expect(await briefOf(repo)).toContain("Uncommitted work lost: README.md, junk/new.ts");
  });

  it("needs --force to undo commits, but not for one that only holds the saved work", async () => {
    const { repo, then, id } = await afterTurn();
    await repo.commit("As saved", { "src/a.ts": "my work\n" });
    expect((await rewindIn(repo, { name: id })).commits).toEqual({ gained: 1, lost: 0 });
    expect(contentsOf(repo)).toEqual(then);
    const head = await repo.commit("Later", { "src/b.ts": "committed\n", "c.ts": "new\n" });
    repo.write("junk", "");
    const later = contentsOf(repo);
    await expect(rewindIn(repo, { name: id })).rejects.toThrow(/2 commits .* c.ts, src\/b.ts/);
    expect(contentsOf(repo)).toEqual(later);
    await rewindIn(repo, { name: id, force: true });
    expect([contentsOf(repo), await repo.git("rev-parse", "HEAD")]).toEqual([then, head]);
  });

  it("goes back to before the first commit, and names what stays staged", async () => {
    const repo = await scratchRepo({ empty: true });
    const { id } = await saveIn(repo);
    await repo.commit("First", { a: "a" });
    repo.write("b", "b");
    await repo.git("add", "b");
    expect((await rewindIn(repo, { name: id, force: true })).staged).toEqual(["b"]);
    expect(contentsOf(repo)).toEqual({});
  });

  it("asks for --force during a merge begun since, and for another worktree's checkpoint", async () => {
    const repo = await scratchRepo();
    await repo.git("worktree", "add", "--quiet", "../linked");
    const linked = repo.at("../linked");
    await linked.commit("Theirs", { "README.md": "theirs\n" });
    await repo.commit("Ours", { "README.md": "ours\n" });
    const { id } = await saveIn(repo);
    await expect(rewindIn(linked, { name: id })).rejects.toThrow("saved in the worktree");
    await repo.exec("git", "merge", "linked");
    await expect(rewindIn(repo, { name: id })).rejects.toThrow("'git merge' has been started");
    await rewindIn(repo, { name: id, force: true });
    expect([repo.read("README.md"), repo.exists(".git/MERGE_HEAD")]).toEqual(["ours\n", true]);

    const own = await saveIn(linked);
    linked.write(".gitignore", "*.log\n");
    linked.write("README.md", "broken\n");
    await rewindIn(linked, { name: own.id });
    expect(await linked.git("status", "--short")).toBe("");
  });

  it("checks files out by the attributes of then, and keeps their permissions", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "filter.host.clean", "sed s/real/@HOST@/");
    await repo.git("config", "filter.host.smudge", "sed s/@HOST@/real/");
    const attributes = "*.conf filter=host\n*.bat eol=crlf\n";
    await repo.commit("Base", {
      ".gitattributes": attributes,
      "a.conf": "real\n",
      "b.bat": "b\r\n",
    });
    fs.chmodSync(repo.path("a.conf"), 0o600);
    const then = contentsOf(repo);
    const { id } = await saveIn(repo);
    const breakAll = () => ["a.conf", "b.bat"].map((path) => repo.write(path, "broken\n"));
    breakAll();
    repo.write(".gitattributes", "");
    await rewindIn(repo, { name: id });
    expect(contentsOf(repo)).toEqual(then);
    breakAll();
    await repo.git("config", "filter.host.smudge", "false");
    expect(await actionsOf(repo, { name: id })).toEqual({
      "a.conf": "skipped",
      "b.bat": "restored",
    });
  });
});

describe("what a rewind leaves", () => {
  it("is any file that was ignored then, or is now", async () => {
    const repo = await scratchRepo();
    await repo.commit("Ignore", { ".gitignore": ".env\nbuild/\n" });
    for (const path of [".env", "build/out", "notes"]) repo.write(path, "then\n");
    repo.write("lib/.gitignore", "*.key\n");
    const { id } = await saveIn(repo);
    repo.write(".gitignore", "notes\n*.log\n");
    fs.rmSync(repo.path("lib/.gitignore"));
    const left = [".env", "build/new", "lib/a.key", "notes", "debug.log"];
    for (const path of [...left, ":odd"]) repo.write(path, "now\n");
    await rewindIn(repo, { name: id });
    expect(left.map((path) => repo.read(path))).toEqual(left.map(() => "now\n"));
    expect([repo.read("build/out"), repo.exists(":odd")]).toEqual(["then\n", false]);
    expect(repo.read(".gitignore") + repo.read("lib/.gitignore")).toBe(".env\nbuild/\n*.key\n");
  });

  it("is an older file that git's own excludes hid, but not a folder that was moved", async () => {
    const repo = await scratchRepo();
    await repo.commit("Base", { "src/a.ts": "a\n" });
    repo.write(".git/info/exclude", "mine\n");
    repo.write("mine", "private\n");
    const then = contentsOf(repo);
    await letFilesAge();
    const { id } = await saveIn(repo);
    repo.write(".git/info/exclude", "");
    fs.renameSync(repo.path("src"), repo.path("lib"));
    await rewindIn(repo, { name: id });
    expect(contentsOf(repo)).toEqual(then);
  });

  it.runIf(process.platform === "linux")(
    "is an ignored file that was renamed, but not a copy with an old date",
    async () => {
      const repo = await scratchRepo();
      await repo.commit("Base", { ".gitignore": ".env\n", a: "a\n", b: "b\n" });
      repo.write(".env", "the only copy\n");
      await letFilesAge();
      const { id } = await saveIn(repo);
      for (const path of [".env", "a", "b"])
        fs.renameSync(repo.path(path), repo.path(`${path}.bak`));
      fs.appendFileSync(repo.path("b.bak"), "edited\n");
      fs.utimesSync(repo.write("unpacked", "old\n"), 1000, 1000);
      await rewindIn(repo, { name: id });
      expect(await repo.git("status", "--short")).toBe("?? .env.bak");
    },
  );

  it("is a file that was past the caps then, or that the undo could not keep", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.rescueMaxFileSize", "100");
    await repo.git("config", "checkpoint.rescueMaxFiles", "5");
    for (const path of ["shrinks", "stays", "README.md"]) repo.write(path, "x".repeat(200));
    for (let at = 0; at < 8; at++) repo.write(`deps/${at}`, "dependency");
    const { id } = await saveIn(repo);
    for (const path of ["shrinks", "README.md", "deps/new", "small"]) repo.write(path, "now");
    fs.truncateSync(repo.write("huge", ""), 3 * 2 ** 30);
    const { status, stdout } = await repo.run("rewind", id, "--json");
    expect(status).toBe(1);
    expect(JSON.parse(stdout).files.filter(({ path }) => !path.startsWith("deps/"))).toMatchObject([
      { path: "README.md", action: "skipped" },
      { path: "huge", action: "skipped", note: expect.stringContaining("past the cap") },
      { path: "shrinks", action: "skipped" },
      { path: "small", action: "deleted" },
    ]);
    expect(fs.readdirSync(repo.path("deps"))).toHaveLength(9);
  });

  it("is a submodule, a nested repository, and what a sparse checkout hides", async () => {
    const repo = await scratchRepo();
    await repo.commit("Base", { "far/a": "a\n" });
    await repo.git("clone", "--quiet", ".", "sub");
    await repo.git("submodule", "--quiet", "add", "./", "sub");
    await repo.commit("Add the submodule");
    await repo.git("init", "--quiet", "was-nested");
    repo.write("was-nested/file", "theirs\n");
    const { id } = await saveIn(repo);
    await repo.commit("Later", { "far/a": "later\n" });
    await repo.git("sparse-checkout", "set", "--no-cone", "/*", "!/far/");
    fs.rmSync(repo.path("was-nested/.git"), { recursive: true });
    await repo.git("init", "--quiet", "nested");
    for (const path of ["sub/README.md", "sub/new", "nested/file"]) repo.write(path, "theirs\n");
    const later = contentsOf(repo);
    repo.write("junk", "");
    await rewindIn(repo, { name: id, force: true });
    expect(contentsOf(repo)).toEqual(later);
  });

  it("is what a render wrote", async () => {
    const repo = await scratchRepo();
    const { id } = await repo.checkpoint("Work", "--render", "snapshot");
    expect(await actionsOf(repo, { name: id })).toEqual({});
  });

  it("is everything, when the checkpoint's files were never here or have expired", async () => {
    const { repo, id } = await afterTurn();
    const later = contentsOf(repo);
    const head = await repo.git("rev-parse", "HEAD");
    const pulled = entryNumber(1, {
      git: { branch: "main", head, changes: [], worktree: repo.dir },
    });
    await plant(await repo.open(), "refs/checkpoints/remotes/origin/0123456789abcdef", [pulled]);
    await expect(rewindIn(repo, { name: pulled.id })).rejects.toThrow("not saved in this clone");
    fs.rmSync(repo.path(STORE), { recursive: true });
    await expect(rewindIn(repo, { name: id })).rejects.toThrow("expired");
    expect(contentsOf(repo)).toEqual(later);
  });
});

describe("rewind with no id", () => {
  const length = async (repo: Scratch) => Number(await repo.git("rev-list", "--count", LOG_REF));

  it("goes back to just before the latest request, and logs only what changed", async () => {
    const repo = await scratchRepo();
    await expect(rewindIn(repo)).rejects.toThrow("no agent's request");
    await request(repo, "First");
    repo.write("a", "first turn\n");
    await request(repo, "Second");
    await request(repo, "Only a question");
    expect(await length(repo)).toBe(2);
    repo.write("a", "third turn\n");
    await saveIn(repo, { title: "The agent's own save" });
    const { checkpoint } = await rewindIn(repo);
    expect(checkpoint).toMatchObject({ title: "Before the request: Second", private: true });
    expect(repo.read("a")).toBe("first turn\n");
    const { earlier, undo } = await rewindIn(repo);
    expect(undo).toBeNull();
    await rewindIn(repo, { name: earlier ?? "" });
    expect(repo.exists("a")).toBe(false);
  });

  it("reuses a save that has the same files, and leaves the brief to it", async () => {
    const repo = await scratchRepo();
    repo.write("a", "work\n");
    const { id } = await saveIn(repo, { title: "Parser half done", next: ["Finish it"] });
    await request(repo);
    expect([await length(repo), (await rewindIn(repo)).checkpoint.id]).toEqual([1, id]);
    repo.write("a", "more work\n");
    await request(repo);
    expect(await briefOf(repo)).toMatch(/Parser half done[^]*Finish it/);
  });

  it("notices an edit that kept its file's size and time, and a store that was emptied", async () => {
    const repo = await scratchRepo();
    for (const text of ["one", "two"]) {
      fs.utimesSync(repo.write("a", text), 1000, 1000);
      await request(repo);
    }
    fs.rmSync(repo.path(STORE), { recursive: true });
    await request(repo);
    repo.write("a", "broken");
    await rewindIn(repo);
    expect(repo.read("a")).toBe("two");
  });
});
