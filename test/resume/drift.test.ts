import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { briefOf, resumeIn, saveIn, sectionOf, statesIn, STORE, wipe } from "./support.js";

const changesIn = async (repo: Scratch) => sectionOf(await briefOf(repo), "Changed since");

describe("a file that was dirty", () => {
  it.each(["kept", "off", "expired"])("gets each state, with its content %s", async (store) => {
    const repo = await scratchRepo();
    const names = [
      "same",
      "committed",
      "then-edited",
      "edited",
      "reverted",
      "undeleted",
      "removed",
    ];
    await repo.commit("Base", Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    if (store === "off") await repo.git("config", "checkpoint.captureWorktree", "false");
    for (const name of [...names, "new"]) repo.write(name, `work on ${name}\n`);
    for (const name of ["undeleted", "removed"]) fs.rmSync(repo.path(name));
    await saveIn(repo, { title: "Work" });
    if (store === "expired") fs.rmSync(repo.path(STORE), { recursive: true });
    await repo.git("commit", "-qm", "Some", "committed", "then-edited", "removed");
    await repo.commit("More", { "then-edited": "further\n" });
    repo.write("edited", "further\n");
    await repo.git("checkout", "--quiet", "reverted", "undeleted");
    fs.rmSync(repo.path("new"));
    expect(await statesIn(repo)).toEqual({
      same: "unchanged",
      committed: "committed",
      "then-edited": "committed",
      removed: "committed",
      edited: "changed",
      reverted: "lost",
      undeleted: "lost",
      new: "lost",
    });
    expect((await changesIn(repo)).includes("Bring it back")).toBe(store === "kept");
  });

  it("is not lost when it moved, or was committed elsewhere or with other line ends", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "core.autocrlf", "true");
    for (const name of ["moved", "elsewhere", "renamed"]) repo.write(name, `${name}\r\n`);
    await saveIn(repo, { title: "Work" });
    fs.renameSync(repo.path("moved"), repo.path("moved-to"));
    fs.renameSync(repo.path("renamed"), repo.path("renamed-to"));
    await repo.git("switch", "--quiet", "-c", "side");
    await repo.git("add", "elsewhere", "renamed-to");
    await repo.commit("On the side");
    await repo.git("switch", "--quiet", "main");
    expect(await statesIn(repo)).toEqual({
      moved: "changed",
      elsewhere: "committed",
      renamed: "committed",
    });
  });

  it("is brought back by the very command in the brief, sparing what moved on", async () => {
    const repo = await scratchRepo();
    repo.write("src/lost one.ts", "work");
    repo.write("src/edited.ts", "work");
    await saveIn(repo, { title: "Work" });
    fs.rmSync(repo.path("src/lost one.ts"));
    repo.write("src/edited.ts", "further");
    const [, command = ""] =
      /`git checkpoint (restore .*)`/.exec(await briefOf(repo.at("src"))) ?? [];
    const words = Array.from(command.matchAll(/'(.*?)'|\S+/g), ([word, quoted]) => quoted ?? word);
    await repo.ok(...words, { cwd: "src" });
    expect([repo.read("src/lost one.ts"), repo.read("src/edited.ts")]).toEqual(["work", "further"]);
  });

  it("is lost when only the index held it", async () => {
    const repo = await scratchRepo();
    repo.write("README.md", "staged\n");
    await repo.git("add", "README.md");
    repo.write("README.md", "# Project\n");
    await saveIn(repo, { title: "Work" });
    await wipe(repo);
    expect(await changesIn(repo)).toMatch(/from the index: README.md.\n.* --staged/);
  });

  it("is reported from a bare save, and past a hook's save after the accident", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, { title: "Plan", next: ["Write it"] });
    repo.write("a", "work");
    const { id } = await saveIn(repo);
    await wipe(repo);
    expect(await changesIn(repo)).toContain(`git checkpoint restore ${id}`);
    repo.write("b", "more");
    await saveIn(repo, { automatic: "turn", response: "I tidied up." });
    expect(await changesIn(repo)).toContain(`git checkpoint restore ${id}`);
    await saveIn(repo, { title: "Dropped that on purpose" });
    expect(await changesIn(repo)).not.toContain("lost");
  });

  it("is not lost when it is a submodule", async () => {
    const repo = await scratchRepo();
    await repo.git("clone", "--quiet", ".", "sub");
    await repo.git("add", "sub");
    await repo.commit("Add it");
    await repo.at("sub").commit("Move on");
    await saveIn(repo, { title: "Work" });
    expect(await statesIn(repo)).toEqual({ sub: "unchanged" });
  });

  it("is judged in the worktree where it was saved", async () => {
    const repo = await scratchRepo();
    await repo.git("worktree", "add", "--quiet", "../other");
    repo.at("../other").write("a", "work");
    await saveIn(repo.at("../other"), { title: "Work" });
    expect(await statesIn(repo)).toEqual({ a: "unchanged" });
    await repo.git("worktree", "remove", "--force", "../other");
    expect(await statesIn(repo)).toEqual({ a: "lost" });
  });
});

describe("history", () => {
  async function onFeature() {
    const repo = await scratchRepo();
    await repo.git("switch", "--quiet", "-c", "feature");
    await repo.commit("Feature", { feature: "1" });
    await saveIn(repo, { title: "Work", findings: ["Tests pass"] });
    return repo;
  }

  it("says when nothing changed, then counts commits and flags findings", async () => {
    const repo = await onFeature();
    expect(await changesIn(repo)).toContain("Nothing");
    expect(await briefOf(repo)).not.toContain("stale");
    await repo.commit("One");
    await repo.commit("Two");
    const { drift, brief } = await resumeIn(repo);
    expect(drift.commits).toBe(2);
    expect(brief).toMatch(/2 new commits:\n {2}- \w{7} Two\n {2}- \w{7} One/);
    expect(brief).toMatch(/Tests pass \(possibly stale: recorded at \w{7}\)/);
  });

  it.each([
    ["amended", [["commit", "-q", "--amend", "-m", "Reworded"]]],
    ["reset", [["reset", "-q", "--hard", "HEAD~"]]],
    [
      "rebased",
      [
        ["switch", "-q", "main"],
        ["commit", "-q", "--allow-empty", "-m", "M"],
        ["rebase", "-q", "main", "feature"],
      ],
    ],
    [
      "deleted",
      [
        ["switch", "-q", "main"],
        ["branch", "-qD", "feature"],
      ],
    ],
    [
      "merged into main",
      [
        ["switch", "-q", "main"],
        ["merge", "-q", "feature"],
      ],
    ],
    [
      "merged into main and was deleted",
      [
        ["switch", "-q", "main"],
        ["merge", "-q", "--no-ff", "--no-edit", "feature"],
        ["branch", "-qd", "feature"],
      ],
    ],
  ])("tells that the branch was %s", async (fate, commands) => {
    const repo = await onFeature();
    for (const words of commands) await repo.git(...words);
    expect(await changesIn(repo)).toMatch(new RegExp(`Branch feature was ${fate}[.:]`));
  });

  it("does not take a branch made from it for a merge", async () => {
    const repo = await onFeature();
    await repo.git("switch", "--quiet", "-c", "next");
    expect(await changesIn(repo)).toBe("- The branch switched from feature to next.");
  });

  it("tells of upstream movement, and of a merge on the remote", async () => {
    const repo = await scratchRepo();
    await repo.git("clone", "--quiet", ".", "../clone");
    const clone = repo.at("../clone");
    await clone.git("switch", "--quiet", "-c", "feature", "--track", "origin/main");
    await clone.commit("Feature");
    await saveIn(clone, { title: "Work" });
    await repo.commit("Theirs");
    await clone.git("fetch", "--quiet");
    expect(await changesIn(clone)).toBe(
      "- Upstream origin/main gained 1 commit; HEAD is ahead 1, behind 1.",
    );
    await repo.git("pull", "--quiet", "--no-rebase", "--no-edit", "../clone", "feature");
    await clone.git("fetch", "--quiet");
    expect(await changesIn(clone)).toContain("merged into origin/main");
  });

  it("still answers when the checkpoint's commit no longer exists", async () => {
    const repo = await onFeature();
    repo.write("feature", "work");
    await saveIn(repo, { title: "Work", next: ["Go on"] });
    await wipe(repo);
    await repo.git("commit", "--quiet", "--amend", "-m", "Reworded");
    await repo.git("reflog", "expire", "--expire=now", "--all");
    await repo.git("gc", "--quiet", "--prune=now");
    expect(await changesIn(repo)).toContain("no longer exists");
    expect(await statesIn(repo)).toEqual({ feature: "lost" });
  });

  it("counts the first commits of a repository that had none", async () => {
    const repo = await scratchRepo({ empty: true });
    repo.write("a", "work");
    await saveIn(repo, { title: "Work" });
    await repo.commit("First", { a: "work" });
    expect((await resumeIn(repo)).drift).toMatchObject({
      commits: 1,
      files: [{ state: "committed" }],
    });
  });
});

describe("look-alikes", () => {
  it("does not call a file committed because its twin was", async () => {
    const repo = await scratchRepo();
    const names = ["committed", "changed", "lost"];
    await repo.commit("Base", Object.fromEntries(names.map((name) => [name, "base\n"])));
    for (const name of names) repo.write(name, "work\n");
    await saveIn(repo, { title: "Work" });
    await repo.git("commit", "-qm", "One", "committed");
    repo.write("changed", "more\n");
    await repo.git("checkout", "--quiet", "lost");
    expect(await statesIn(repo)).toEqual(Object.fromEntries(names.map((name) => [name, name])));
  });

  it("tells a squash merge from other commits on the trunk", async () => {
    const repo = await scratchRepo();
    await repo.commit("Base", { a: "base\n" });
    await repo.git("checkout", "-qb", "topic");
    await repo.commit("One", { a: "one\n" });
    await repo.commit("Two", { a: "two\n", b: "new\n" });
    await saveIn(repo, { title: "Work" });
    await repo.git("checkout", "--quiet", "main");
    await repo.commit("Part of it", { b: "new\n" });
    expect(await changesIn(repo)).not.toContain("merged");
    await repo.git("merge", "--squash", "topic");
    await repo.git("commit", "-qm", "Squashed");
    await repo.git("branch", "-D", "topic");
    expect(await changesIn(repo)).toContain("Branch topic was merged into main and was deleted.");
  });
});
