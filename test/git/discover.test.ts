import { mkdirSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { discover } from "../../src/git/discover.js";
import { readUsualLayout, usualRoot } from "../../src/git/usual-layout.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

type Place = [folder: string, env?: Record<string, string>];
type Case = [name: string, isUsual: boolean, arrange: (repo: Scratch) => Place | Promise<Place>];

const after =
  (args: string[], folder = ".") =>
  async (repo: Scratch): Promise<Place> => {
    await repo.git(...args);
    mkdirSync(repo.path(folder), { recursive: true });
    return [folder];
  };

const CASES: Case[] = [
  ["the top", true, () => ["."]],
  ["a subfolder", true, after(["status"], "a/b")],
  ["a nested repository", true, after(["init", "-q", "inner"], "inner/deep")],
  ["SHA-256", true, after(["init", "-q", "--object-format=sha256", "new"], "new")],
  [
    "a format in the global settings",
    true,
    after(["config", "--global", "extensions.objectFormat", "sha256"]),
  ],
  ["a value with a line feed", true, after(["config", "checkpoint.text", "one\nlocal"])],
  ["the git directory", false, () => [".git"]],
  ["a folder of the git directory", false, () => [".git/objects"]],
  ["a nested bare repository", false, after(["init", "-q", "--bare", "bare"], "bare")],
  ["a linked worktree", false, after(["worktree", "add", "-q", "linked"], "linked")],
  ["core.bare", false, after(["config", "core.bare", "yes"])],
  ["core.worktree", false, after(["config", "core.worktree", "../.."])],
  ["GIT_WORK_TREE", false, (repo) => [".", { GIT_WORK_TREE: repo.path("..") }]],
  ["GIT_OBJECT_DIRECTORY", false, (repo) => [".", { GIT_OBJECT_DIRECTORY: repo.path("..") }]],
  [
    "a damaged repository, which git passes over",
    false,
    async (repo) => {
      await repo.git("init", "-q", "inner");
      repo.write("inner/.git/HEAD", "");
      return ["inner"];
    },
  ],
  [
    "a link to a subfolder",
    true,
    (repo) => {
      repo.write("a/file", "");
      symlinkSync(repo.path("a"), repo.path("../link"), "junction");
      return ["../link"];
    },
  ],
];

test.each(CASES)("discovery agrees with git in %s", async (_, isUsual, arrange) => {
  const repo = await scratchRepo();
  const [folder, added] = await arrange(repo);
  const env = { ...repo.env, ...added };
  const { layout, config } = await discover(repo.path(folder), env);
  const ask = async (...args: string[]): Promise<string> =>
    (await repo.at(folder).exec("git", ...args, { env })).stdout.trim();
  const pathOf = async (...args: string[]) => resolve(layout.cwd, await ask("rev-parse", ...args));
  const top = await ask("rev-parse", "--show-toplevel");
  expect(layout).toMatchObject({
    workTree: top ? resolve(top) : null,
    gitDir: await pathOf("--git-dir"),
    commonDir: await pathOf("--git-common-dir"),
    objectsDir: await pathOf("--git-path", "objects"),
    objectFormat: await ask("rev-parse", "--show-object-format"),
  });
  const names = (await ask("config", "--list", "--name-only")).split("\n");
  expect(config.names()).toEqual([...new Set(names)]);
  expect(config.text("checkpoint.text") ?? "").toBe(await ask("config", "checkpoint.text"));
  const root = usualRoot(layout.cwd, env);
  expect(!!root && !!(await readUsualLayout(root, layout.cwd, env))).toBe(isUsual);
});

test("the user's ceiling still holds", async () => {
  const repo = await scratchRepo();
  repo.write("a/b/file", "");
  const env = { ...repo.env, GIT_CEILING_DIRECTORIES: repo.path("a") };
  expect((await discover(repo.path("a/b"), env)).layout.standalone).toBe(true);
});

test("a repository that git does not trust is refused", async () => {
  const repo = await scratchRepo();
  const env = { ...repo.env, GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };
  await expect(discover(repo.dir, env)).rejects.toThrow("cannot open the repository");
});
