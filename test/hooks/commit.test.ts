import { describe, expect, it } from "vitest";
import { scratchRepo } from "../support/scratch.js";
import {
  commitEntries,
  hookedRepo,
  init,
  lines,
  NO_HOOKS,
  problems,
  reasons,
  think,
  work,
} from "./support.js";

const MAX_DIFF_BYTES = 2 ** 20;

describe("post-commit", () => {
  it("records someone else's commit under the name of the user who made it", async () => {
    const repo = await hookedRepo();
    await repo.git(
      "commit",
      "--quiet",
      "--allow-empty",
      "-m",
      "Theirs",
      "--author=B <b@example.com>",
    );
    expect(await commitEntries(repo)).toMatchObject([{ author: { email: "dev@example.com" } }]);
  });

  it("silently records the commit, links its checkpoints and notes them", async () => {
    const repo = await hookedRepo();
    await repo.git("config", "checkpoint.render", "memory");
    repo.write('odd "náme".txt', "a\n");
    const entry = await think(repo, "Shared");
    await think(repo, "Secret", { private: true });
    await repo.git("add", ".");
    const result = await repo.exec("git", "commit", "--quiet", "-m", "Add it");
    expect(result).toMatchObject({ status: 0, stdout: "", stderr: "" });
    expect(await commitEntries(repo)).toMatchObject([
      {
        title: "Add it",
        git: { branch: "main", changes: [{ status: "A ", path: 'odd "náme".txt' }] },
      },
    ]);
    expect(await reasons(repo, "HEAD")).toEqual(["Secret: linked", "Shared: linked"]);
    expect(await reasons(repo, "HEAD~")).toEqual([]);
    expect(await repo.git("notes", "--ref=checkpoints", "show")).toBe(`${entry.id} Shared`);
    expect(await repo.git("status", "--porcelain")).toBe("");
    const link = await repo.git("show", "refs/checkpoints/log~:entry.json");
    expect(link).toContain('"link"');
    expect(link).not.toMatch(/Secret|Shared|Add it|náme|main/);
    expect(await problems(repo)).toEqual([]);
  });

  it("keeps a checkpoint for the commits that take its files", async () => {
    const repo = await hookedRepo();
    repo.write("a", "a\n");
    repo.write("b", "b\n");
    await think(repo, "Both");
    await repo.commit("Hotfix", { other: "x\n" });
    await repo.commit("A", { a: "a\n" });
    await repo.commit("B", { b: "b\n" });
    await repo.commit("A again", { a: "changed\n" });
    const found = await Promise.all([3, 2, 1, 0].map((back) => reasons(repo, `HEAD~${back}`)));
    expect(found).toEqual([[], ["Both: linked"], ["Both: linked"], []]);
  });

  it("links a plan made on a clean tree to the next commit of its branch only", async () => {
    const repo = await hookedRepo();
    await think(repo, "Plan");
    await repo.git("switch", "--quiet", "--create", "other");
    expect(await reasons(repo, await repo.commit("Other", { o: "o\n" }))).toEqual([]);
    await repo.git("switch", "--quiet", "main");
    await repo.git("cherry-pick", "-x", "other");
    expect(await reasons(repo, "HEAD")).not.toContain("Plan: linked");
    await repo.git("reset", "--quiet", "--hard", "HEAD~");
    await think(repo, "Second plan");
    expect(await reasons(repo, await repo.commit("First", { a: "a\n" }))).toEqual([
      "Second plan: linked",
    ]);
    expect(await reasons(repo, await repo.commit("Next", { b: "b\n" }))).toEqual([]);
  });

  it("follows work onto a new branch, but not stashed work onto another", async () => {
    const repo = await hookedRepo({ a: "0\n" });
    repo.write("a", "1\n");
    await think(repo, "Carried");
    await repo.git("switch", "--quiet", "--create", "feature");
    expect(await reasons(repo, await repo.commit("A", { a: "1\n" }))).toEqual(["Carried: linked"]);
    await repo.git("branch", "sibling");
    repo.write("a", "2\n");
    await think(repo, "Stashed", { createdAt: new Date(Date.now() + 2000).toISOString() });
    await repo.git("stash", "--quiet");
    await repo.git("switch", "--quiet", "sibling");
    expect(await reasons(repo, await repo.commit("Unrelated", { a: "3\n" }))).toEqual([]);
  });

  it("works for a first commit, without a reflog, in a linked worktree and in a submodule", async () => {
    const repo = await scratchRepo({ empty: true });
    await repo.git("config", "core.logAllRefUpdates", "false");
    await init(repo);
    await work(repo, "Root", { a: "a\n" });
    expect(await reasons(repo, "HEAD")).toEqual(["Root: linked"]);
    await repo.git("worktree", "add", "--quiet", "-b", "side", "../side tree");
    await work(repo.at("../side tree"), "Side", { b: "b\n" });
    expect(await reasons(repo, "side")).toEqual(["Side: linked"]);
    await repo.git(
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "--quiet",
      "add",
      repo.dir,
      "sub",
    );
    await init(repo.at("sub"));
    await work(repo.at("sub"), "Inner", { c: "c\n" });
    expect(await reasons(repo.at("sub"), "c")).toEqual(["Inner: linked"]);
    expect((await commitEntries(repo)).map(({ git }) => git?.branch)).toEqual(["side", "main"]);
  });

  it("records a huge commit, and still matches a copy of it", async () => {
    const repo = await hookedRepo();
    const big = lines(MAX_DIFF_BYTES / 40);
    await repo.git("switch", "--quiet", "--create", "feature");
    await work(repo, "Huge", { one: big, two: `${big}!` });
    await repo.git("switch", "--quiet", "main");
    await repo.commit("Other", { other: "x\n" });
    await repo.git("cherry-pick", "feature", NO_HOOKS);
    expect(await reasons(repo, ".")).toEqual(["Huge: patch-id"]);
  });
});

describe("post-rewrite", () => {
  it("carries links through an amend", async () => {
    const repo = await hookedRepo();
    await work(repo, "First", { a: "a\n" });
    await think(repo, "Afterword");
    repo.write("a", "better\n");
    await think(repo, "Second");
    await repo.git("commit", "--quiet", "--all", "--amend", "-m", "Reworded");
    expect(await reasons(repo, "HEAD")).toEqual([
      "Afterword: linked",
      "First: linked",
      "Second: linked",
    ]);
    expect(await problems(repo)).toEqual([]);
  });

  it("keeps the checkpoints of every squashed commit, and adds no entry for a replayed one", async () => {
    const repo = await hookedRepo();
    await work(repo, "One", { a: "1\n" }, "Add a");
    await work(repo, "Other", { b: "1\n" });
    await work(repo, "Two", { a: "2\n" }, "fixup! Add a");
    await work(repo, "Three", { a: "3\n" }, "squash! Add a");
    const editors = { env: { GIT_SEQUENCE_EDITOR: "true", GIT_EDITOR: "true" } };
    await repo.git("rebase", "--quiet", "--interactive", "--autosquash", "HEAD~4", editors);
    expect(await reasons(repo, "HEAD~")).toEqual(["One: linked", "Three: linked", "Two: linked"]);
    expect(await reasons(repo, "HEAD")).toEqual(["Other: linked"]);
    expect(await commitEntries(repo)).toHaveLength(4);
    expect(
      (await repo.git("notes", "--ref=checkpoints", "show", "HEAD~")).split("\n"),
    ).toHaveLength(3);
  });

  it("records a commit that the user makes while a rebase has stopped", async () => {
    const repo = await hookedRepo();
    await work(repo, "One", { a: "1\n" });
    const edit = { env: { GIT_SEQUENCE_EDITOR: "sed -i.old s/^pick/edit/" } };
    await repo.git("rebase", "--quiet", "--interactive", "--force-rebase", "HEAD~", edit);
    await work(repo, "Inserted", { b: "1\n" });
    await repo.git("rebase", "--continue");
    expect(await reasons(repo, "b")).toContain("Inserted: linked");
    expect(await reasons(repo, "a")).toEqual([expect.stringMatching(/^One/)]);
  });
});
