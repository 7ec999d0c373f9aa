import { describe, expect, test } from "vitest";
import { currentBranch } from "../../src/git/head.js";
import { isIgnored, isInWorkTree, isTracked } from "../../src/git/paths.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";

async function inWorkTree(scratch: Scratch, ...paths: string[]) {
  const repo = await scratch.open();
  return paths.filter((path) => isInWorkTree(repo, scratch.path(path)));
}

describe("the work tree", () => {
  test("has no path under `.git`, at any depth or in any case", async () => {
    const own = ["a", ".github/b", ".gitignore", "..c", "d.git/e"];
    const others = ["../f", ".git", ".git/hooks/g", ".GIT/h", "nested/.git/hooks/i"];
    expect(await inWorkTree(await scratchRepo(), ...own, ...others)).toEqual(own);
  });

  test("leaves out a git directory that is inside it under another name", async () => {
    const scratch = await scratchRepo({ init: ["--separate-git-dir=store"] });
    expect(await inWorkTree(scratch, "store/hooks/a", "stored", ".git")).toEqual(["stored"]);
  });

  test("may itself be inside a bare repository", async () => {
    const origin = await scratchRepo();
    await origin.git("clone", "--quiet", "--bare", ".", "../bare");
    const bare = origin.at("../bare");
    await bare.git("worktree", "add", "--quiet", "main");
    expect(await inWorkTree(bare.at("main"), "README.md", "../hooks/a")).toEqual(["README.md"]);
    expect(await inWorkTree(bare, "main/README.md")).toEqual([]);
  });

  test("does not exist outside a repository", async () => {
    expect(await inWorkTree(scratchFolder(), "a")).toEqual([]);
  });
});

test("a path is taken literally when asking whether it is tracked or ignored", async () => {
  const scratch = await scratchRepo();
  await scratch.commit("Ignore logs", { ".gitignore": "*.log\n" });
  const repo = await scratch.open();
  expect(await isTracked(repo, scratch.path("README.md"))).toBe(true);
  expect(await isTracked(repo, "*.md")).toBe(false);
  expect(await isTracked(repo, "../README.md")).toBe(false);
  expect(await isIgnored(repo, ":a.log")).toBe(true);
  expect(await isIgnored(repo, "a.md")).toBe(false);
});

test("the current branch is named before its first commit, and is null when detached", async () => {
  const scratch = await scratchRepo({ empty: true });
  const repo = await scratch.open();
  expect(await currentBranch(repo)).toBe("main");
  await scratch.commit("Start");
  await scratch.git("switch", "--quiet", "--detach");
  expect(await currentBranch(repo)).toBeNull();
});
