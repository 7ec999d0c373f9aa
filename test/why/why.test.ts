import { describe, expect, it } from "vitest";
import {
  addRemote,
  hookedRepo,
  lines,
  NO_HOOKS,
  prune,
  reasons,
  think,
  work,
} from "../hooks/support.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

const go = (repo: Scratch, ...args: string[]) => repo.git("switch", "--quiet", ...args);

/** What a forge does, where no hook of ours runs. */
async function squashMerge(repo: Scratch, branch: string, into = "main") {
  await go(repo, into);
  await repo.git("merge", "--quiet", "--squash", branch);
  await repo.git(
    "commit",
    "--quiet",
    "--author=Forge <forge@example.com>",
    "-m",
    "Squash",
    NO_HOOKS,
  );
  await repo.git("branch", "--quiet", "-D", branch);
}

describe("why, for a path", () => {
  it("goes from a line, a range or a renamed file's history to its checkpoints", async () => {
    const repo = await hookedRepo();
    await work(repo, "Write", { "src/a[1].ts": lines(5) });
    await work(repo, "Extend", { "src/a[1].ts": lines(6) });
    await work(repo, "Elsewhere", { "src/a1.ts": "other\n" });
    await repo.git("mv", "src/a[1].ts", "src/b.ts");
    await repo.commit("Rename");
    repo.write("src/b.ts", lines(7));
    await think(repo, "Ongoing");
    const inside = repo.at("src");
    expect(await reasons(inside, "b.ts:2")).toEqual(["Write: linked"]);
    expect(await reasons(inside, "b.ts:5-6")).toEqual(["Extend: linked", "Write: linked"]);
    expect(await reasons(inside, "b.ts:7")).toEqual(["Ongoing: uncommitted"]);
    expect(await reasons(repo, "src/b.ts")).toEqual([
      "Extend: linked",
      "Ongoing: uncommitted",
      "Write: linked",
    ]);
    expect(await reasons(repo, "src/a[1].ts")).toEqual(["Extend: linked", "Write: linked"]);
    expect(await reasons(repo, "README.md")).toEqual([]);
    expect(await repo.lines("why", "src", "-n", "2")).toMatchObject([
      { title: "Ongoing" },
      { title: "Elsewhere" },
    ]);
    expect(await repo.ok("why", "src/b.ts:6")).toMatch(
      /^commit \w{7} Do Extend\n {2}[k-z]{16} .* Extend\n {4}Decision: Because of Extend\n$/,
    );
  });

  it("tells no answer from a bad question", async () => {
    const repo = await scratchRepo();
    const asked = [
      ["HEAD"],
      ["nope"],
      ["README.md:9"],
      ["README.md:0"],
      ["../x"],
      ["--", "--all"],
      [],
    ];
    const results = await Promise.all(asked.map((words) => repo.run("why", ...words)));
    expect(results.map(({ status }) => status)).toEqual([1, 128, 128, 128, 128, 128, 129]);
    for (const { stderr } of results) expect(stderr).toMatch(/^(fatal|error): .+; .+\n$/);
  });
});

describe("why, where no hook saw the rewrite", () => {
  it("matches a cherry-pick, also after edits nearby and after the original is gone", async () => {
    const repo = await hookedRepo({ a: lines(9) });
    await go(repo, "--create", "feature");
    await work(repo, "Small", { a: lines(9).replace("number 4", "four") });
    await go(repo, "main");
    await repo.commit("Nearby", { a: lines(9).replace("number 1", "one") });
    await repo.git("cherry-pick", "feature");
    await repo.git("branch", "-D", "feature");
    await prune(repo);
    expect(await reasons(repo, "a:5")).toEqual(["Small: patch-id"]);
    expect(await reasons(repo, "a:2")).toEqual([]);
    repo.write("a", `${repo.read("a")}more\n`);
    await repo.git("commit", "--quiet", "--all", "--amend", "--no-edit");
    expect(await reasons(repo, "HEAD")).toEqual(["Small: patch-id"]);
  });

  it("follows the line of cherry-pick -x when the change itself differs", async () => {
    const repo = await hookedRepo();
    await go(repo, "--create", "feature");
    const original = await work(repo, "Fix", { a: "new\n" });
    await go(repo, "main");
    await repo.commit(`Backport\n\n(cherry picked from commit ${original})`, { old: "adapted\n" });
    expect(await reasons(repo, "HEAD")).toEqual(["Fix: cherry-pick-line"]);
  });

  it("matches a squash-merge after the branch, its reflog and its objects are gone", async () => {
    const repo = await hookedRepo({ a: lines(9) });
    await go(repo, "--create", "feature");
    await work(repo, "One", {
      a: lines(9).replace("line number 4 of this file\n", lines(4, "new")),
    });
    await work(repo, "Two", { b: "b\n" });
    await repo.commit("Tidy", { c: "c\n" });
    const tip = await repo.commit("Tidy more", { c: "d\n" });
    await think(repo, "Done");
    await go(repo, "main");
    await repo.commit("Nearby", { a: lines(9).replace("number 2", "two") });
    await squashMerge(repo, "feature");
    await repo.git("update-ref", "-d", "ORIG_HEAD");
    await prune(repo);
    expect((await repo.exec("git", "cat-file", "-e", tip)).status).not.toBe(0);
    const all = ["Done", "One", "Two"].map((title) => `${title}: combined-patch-id`);
    expect(await reasons(repo, "HEAD")).toEqual(all);
    expect(await reasons(repo, "b:1")).toEqual(all);
    expect(await reasons(repo, "HEAD~")).toEqual([]);
    expect(await repo.ok("why", "HEAD")).toContain("matched by patch-id");
  });

  it("matches the squash of a branch that was rebased, or had the main line merged in", async () => {
    for (const update of [["rebase"], ["merge", "--no-edit"]]) {
      const repo = await hookedRepo();
      await go(repo, "--create", "feature");
      await work(repo, "One", { a: "a\n" });
      await repo.commit("Tidy", { b: "b\n" });
      await go(repo, "main");
      await work(repo, "Main", { m: "m\n" });
      await go(repo, "feature");
      await repo.git(...update, "--quiet", "main");
      if (update[0] === "merge") await repo.commit("More", { c: "c\n" });
      await squashMerge(repo, "feature");
      expect(await reasons(repo, "HEAD")).toEqual(["One: combined-patch-id"]);
    }
  });

  it("matches a squash into a branch other than the main line, and one made with reset --soft", async () => {
    const repo = await hookedRepo();
    await go(repo, "--create", "release");
    await work(repo, "Release", { r: "r\n" });
    await go(repo, "--create", "fix");
    await work(repo, "One", { a: "1\n" });
    await work(repo, "Two", { a: "2\n" });
    await squashMerge(repo, "fix", "release");
    expect(await reasons(repo, "HEAD")).toEqual([
      "One: combined-patch-id",
      "Two: combined-patch-id",
    ]);
    await go(repo, "main");
    await work(repo, "Three", { b: "1\n" });
    await work(repo, "Four", { b: "2\n" });
    await repo.git("reset", "--soft", "HEAD~2");
    await repo.commit("Both");
    expect(await reasons(repo, "HEAD")).toEqual(["Four: linked", "Three: linked"]);
  });

  it("matches a squash, and not the same change made again after it", async () => {
    const repo = await hookedRepo({ flag: "off\n" });
    await go(repo, "--create", "feature");
    await work(repo, "On", { flag: "on\n" });
    await go(repo, "main");
    const later = Math.floor(Date.now() / 1000) + 60;
    repo.env.GIT_AUTHOR_DATE = repo.env.GIT_COMMITTER_DATE = `${later} +0000`;
    await squashMerge(repo, "feature");
    await repo.commit("Off", { flag: "off\n" });
    await repo.commit("On again", { flag: "on\n" });
    expect(await reasons(repo, "HEAD~2")).toEqual(["On: patch-id"]);
    expect(await reasons(repo, "HEAD")).toEqual([]);
  });

  it("does not match a repeat of a change, the same line elsewhere, or an empty commit", async () => {
    const repo = await hookedRepo({ flag: "off\n", a: lines(20) });
    await work(repo, "On", { flag: "on\n" });
    await repo.commit("Off", { flag: "off\n" });
    expect(await reasons(repo, await repo.commit("On again", { flag: "on\n" }))).toEqual([]);
    await go(repo, "--create", "feature");
    await work(repo, "Early", { a: lines(20).replace("line number 2 ", "return;\n$&") });
    await work(repo, "Empty", {});
    await go(repo, "main");
    await repo.commit("Late", { a: lines(20).replace("line number 15", "return;\n$&") });
    expect(await reasons(repo, "HEAD")).toEqual([]);
    expect(await reasons(repo, await repo.commit("Do Empty"))).toEqual([]);
  });
});

describe("why, without hooks", () => {
  it("infers from shared files, and says so", async () => {
    const repo = await scratchRepo();
    await work(repo, "Written", { a: "a\n" });
    repo.write("stray", "x\n");
    await think(repo, "Afterword");
    await repo.commit("Unrelated", { b: "b\n" });
    expect(await reasons(repo, "a")).toEqual(["Afterword: saved-after", "Written: inferred"]);
    expect(await reasons(repo, "b")).toEqual([]);
    expect(await reasons(repo, "README.md")).toEqual([]);
  });

  it("does not infer across branches or authors", async () => {
    const repo = await scratchRepo();
    await go(repo, "--create", "feature");
    await work(repo, "Feature", { a: "feature\n" });
    await go(repo, "main");
    expect(await reasons(repo, "HEAD")).toEqual([]);
    repo.write("a", "theirs\n");
    await think(repo, "Theirs", { author: { email: "other@example.com" } });
    expect(await reasons(repo, await repo.commit("Main", { a: "main\n" }))).toEqual([]);
  });
});

describe("why, with teammates", () => {
  it("works in a fresh clone that never had the original commits", async () => {
    const repo = await hookedRepo();
    await addRemote(repo);
    await work(repo, "Direct", { d: "d\n" });
    await go(repo, "--create", "feature");
    await work(repo, "One", { a: "a\n" });
    repo.write("b", "b\n");
    await think(repo, "Secret", { private: true });
    await repo.commit("B", { b: "b\n" });
    await think(repo, "Done");
    await squashMerge(repo, "feature");
    await repo.git("push", "--quiet", "origin", "main");
    await repo.ok("push");
    await repo.git("clone", "--quiet", "--no-local", "../remote.git", "../theirs");
    const theirs = repo.at("../theirs");
    await theirs.git("config", "user.email", "teammate@example.com");
    await theirs.ok("pull");
    expect(await reasons(theirs, "d:1")).toEqual(["Direct: linked"]);
    expect(await reasons(theirs, "b")).toEqual([
      "Done: combined-patch-id",
      "One: combined-patch-id",
    ]);
  });

  it("lets a pulled link speak only for its own author's checkpoints", async () => {
    const repo = await hookedRepo();
    repo.write("mine", "x\n");
    const mine = await think(repo, "Mine");
    const commit = await repo.commit("Unrelated", { a: "a\n" });
    const [theirs, third] = [entryNumber(1), entryNumber(2)];
    const { format, createdAt, author } = theirs;
    const entries = [mine.id, theirs.id, third.id];
    const link = {
      format,
      createdAt,
      author,
      id: entryNumber(3).id,
      kind: "link",
      commit,
      entries,
    };
    await plant(await repo.open(), "refs/checkpoints/remotes/origin/aaaa", [theirs, link]);
    await plant(await repo.open(), "refs/checkpoints/remotes/origin/bbbb", [third]);
    expect(await reasons(repo, "HEAD")).toEqual(["Entry 1: linked"]);
  });
});
