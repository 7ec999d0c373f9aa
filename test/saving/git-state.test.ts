import { readdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { save, showCheckpoint } from "../../src/index.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";

/** Saves, reads the entry back and checks the object store. */
async function saveIn(scratch, options = {}) {
  const repo = await scratch.open();
  const { id } = await save(repo, { response: "answer" }, options);
  const { entry, response } = await showCheckpoint(await scratch.open(), id);
  expect(String(response)).toBe("answer");
  expect(await repo.tryGit(["fsck", "--strict", "--no-dangling"])).toMatchObject({ status: 0 });
  return entry;
}

async function conflicting() {
  const repo = await scratchRepo();
  await repo.git("branch", "side");
  await repo.commit("Ours", { "README.md": "ours" });
  await repo.git("switch", "side");
  await repo.commit("Theirs", { "README.md": "theirs" });
  return repo;
}

test("records renames, deletions and any file name, from a subdirectory", async () => {
  const repo = await scratchRepo();
  const odd = process.platform === "win32" ? "-odd 名.txt" : '-odd "名"\n\t.txt';
  await repo.commit("Add", { "old name.txt": "content\n".repeat(9), "gone.txt": "x" });
  await repo.git("mv", "old name.txt", "new name.txt");
  await repo.git("rm", "gone.txt");
  repo.write(`deep/er/${odd}`, "odd");
  await repo.git("config", "status.showUntrackedFiles", "no");
  expect((await saveIn(repo.at("deep/er"))).git).toMatchObject({
    worktree: repo.dir,
    counts: { modified: 0, staged: 2, untracked: 1, conflicted: 0 },
    changes: [
      { status: "D ", path: "gone.txt" },
      { status: "R ", path: "new name.txt", from: "old name.txt" },
      { status: "??", path: `deep/er/${odd}` },
    ],
  });
});

test.each([
  ["merge", ["merge", "main"], "side"],
  ["rebase", ["rebase", "main"], null],
  ["cherry-pick", ["cherry-pick", "main"], "side"],
])("records a %s that stopped on a conflict", async (operation, command, branch) => {
  const repo = await conflicting();
  await repo.exec("git", ...command);
  expect((await saveIn(repo)).git).toMatchObject({
    operation,
    branch,
    changes: [{ status: "UU", path: "README.md" }],
    counts: { conflicted: 1 },
  });
});

test("records a bisect", async () => {
  const repo = await scratchRepo();
  await repo.git("bisect", "start");
  expect((await saveIn(repo)).git.operation).toBe("bisect");
});

test("records the configured upstream and comparisons, and never guesses one", async () => {
  const origin = await scratchRepo();
  await origin.git("clone", ".", "../clone");
  const clone = origin.at("../clone");
  await clone.commit("Ahead");
  await clone.commit("Further ahead");
  const oid = await origin.commit("Behind");
  await clone.git("fetch");
  const { git } = await saveIn(clone, { compare: ["HEAD~1", "--all", "nope"] });
  expect(git.upstream).toEqual({ ref: "origin/main", oid, ahead: 2, behind: 1 });
  expect(git.comparisons).toMatchObject([
    { ref: "HEAD~1", ahead: 1, behind: 0 },
    { ref: "--all", error: "no such commit" },
    { ref: "nope", error: "no such commit" },
  ]);
  await clone.git("branch", "--unset-upstream");
  expect((await saveIn(clone)).git.upstream).toBeNull();
});

test("works with an unborn and a detached HEAD", async () => {
  const repo = await scratchRepo({ empty: true });
  expect((await saveIn(repo)).git).toMatchObject({ branch: "main", head: null });
  const head = await repo.commit("First");
  await repo.git("switch", "--detach");
  expect((await saveIn(repo)).git).toMatchObject({ branch: null, head, subject: "First" });
});

test("linked worktrees share one log, and a submodule has its own", async () => {
  const repo = await scratchRepo();
  await repo.git("worktree", "add", "../linked");
  const linked = await saveIn(repo.at("../linked"));
  expect(linked.git).toMatchObject({ branch: "linked", worktree: repo.path("../linked") });
  await repo.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    (await scratchRepo()).dir,
    "sub",
  );
  await saveIn(repo.at("sub"));
  expect((await repo.lines("log")).map(({ id }) => id)).toEqual([linked.id]);
});

test.each([["--bare"], ["--depth=1"], ["--filter=blob:none"], ["--shared"]])(
  "works in a %s clone",
  async (flag) => {
    const origin = await scratchRepo();
    const head = await origin.commit("Second", { a: "a" });
    await origin.git("config", "uploadpack.allowFilter", "true");
    await origin.git(
      "clone",
      flag,
      flag === "--shared" ? "." : pathToFileURL(origin.dir).href,
      "../clone",
    );
    const { git } = await saveIn(origin.at("../clone"));
    expect(git).toMatchObject({ branch: "main", head, subject: "Second" });
    expect(git.unavailable).toEqual(
      flag === "--bare" ? { changes: "there is no work tree" } : undefined,
    );
  },
);

test.for(["--object-format=sha256", "--ref-format=reftable"])(
  "works with %s, also after git gc",
  async (flag, { skip }) => {
    const repo = scratchFolder();
    if ((await repo.exec("git", "init", flag)).status !== 0) skip();
    await repo.commit("First");
    await saveIn(repo);
    await repo.git("gc", "--prune=now");
    await saveIn(repo);
    expect(await repo.lines("log")).toHaveLength(2);
  },
);

test("works with no identity, and while index.lock exists", async () => {
  const repo = await scratchRepo();
  writeFileSync(`${repo.home}/.gitconfig`, "[user]\n\tuseConfigOnly = true\n");
  repo.write(".git/index.lock", "");
  repo.write("README.md", "changed");
  const entry = await saveIn(repo);
  expect([entry.author.email, entry.git.counts.modified]).toEqual(["", 1]);
  expect(repo.exists(".git/index.lock")).toBe(true);
});

test("a part that cannot be read is marked unavailable, and the save goes on", async () => {
  const repo = await scratchRepo();
  repo.write(".git/index", "not an index");
  const { git } = await repo.checkpoint("Broken index");
  expect(git).toMatchObject({ branch: "main", subject: "Start the project", changes: [] });
  expect(git.unavailable.changes).toContain("index");
  expect(await repo.ok("show")).toContain("— changes unavailable");
});

test("a crowd of untracked files is counted, and does not push a source file off the list", async () => {
  const repo = await scratchRepo();
  for (let at = 0; at < 1100; at++) repo.write(`deps/${at}`, "");
  repo.write("src/new.ts", "");
  const { git } = await saveIn(repo);
  expect([git.counts.untracked, git.changes.length, git.changesOmitted]).toEqual([1101, 1000, 101]);
  expect(git.changes[0].path).toBe("src/new.ts");
});

test("outside a repository each folder has a private log, which only a save creates", async () => {
  const folder = scratchFolder();
  folder.write("other/file", "");
  expect(await folder.lines("log")).toEqual([]);
  expect(readdirSync(folder.home)).toEqual([".gitconfig"]);
  const outputs = await Promise.all([1, 2, 3].map((at) => folder.ok("-m", `Outside ${at}`)));
  expect(outputs[0]).toMatch(/^📸 Checkpoint \w+ saved to .*git-checkpoint.*\)\n$/);
  expect((await folder.lines("log")).map(({ git }) => git)).toEqual([null, null, null]);
  expect(await folder.at("other").lines("log")).toEqual([]);
  expect(readdirSync(folder.dir)).toEqual(["other"]);
});

test("a repository that git refuses is an error, not a save somewhere else", async () => {
  const folder = scratchFolder();
  folder.write(".git", "gitdir: ../nowhere\n");
  expect(await folder.run("-m", "Lost?")).toMatchObject({
    status: 128,
    stderr: expect.stringContaining("cannot open the repository"),
  });
});
