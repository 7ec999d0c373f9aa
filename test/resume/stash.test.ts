import * as fs from "node:fs";
import { expect, it } from "vitest";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { briefOf, contentsOf, resumeIn, saveIn, wipe } from "./support.js";

async function savedWork() {
  const repo = await scratchRepo();
  await repo.commit("Base", { old: "old\n" });
  repo.write("README.md", "work\n");
  repo.write("new", "work\n");
  fs.rmSync(repo.path("old"));
  await saveIn(repo, { title: "Work" });
  return repo;
}

/** Runs the stash command that the brief gives. */
async function follow(repo: Scratch, brief: string) {
  const [, words = ""] = /Bring it back: `git (stash pop.*?)`/.exec(brief) ?? [];
  await repo.git(...words.replaceAll("'", "").split(" "));
}

it.each([
  [["-u"], "README.md, new, old"],
  [[], "README.md, old"],
])("calls work stashed and not lost after git stash %j", async (flags, paths) => {
  const repo = await savedWork();
  const before = contentsOf(repo);
  await repo.git("stash", ...flags);
  const { brief, drift } = await resumeIn(repo);
  expect(brief).toContain(`work stashed: ${paths}.\n  Bring it back: \`git stash pop\``);
  expect(brief).not.toMatch(/lost|Nothing:/);
  expect(drift.files[0]).toMatchObject({ state: "lost", stashed: true, stash: "stash@{0}" });
  await follow(repo, brief);
  expect(contentsOf(repo)).toEqual(before);
});

it("names a stash that is no longer the newest", async () => {
  const repo = await savedWork();
  const before = contentsOf(repo);
  await repo.git("stash", "-u");
  repo.write("README.md", "something else\n");
  await repo.git("stash", { env: { GIT_COMMITTER_DATE: "2090-01-01T00:00:00Z" } });
  const brief = await briefOf(repo);
  expect(brief).toContain("`git stash pop 'stash@{1}'`");
  await follow(repo, brief);
  expect(contentsOf(repo)).toEqual(before);
});

it("brings back work that only the index held", async () => {
  const repo = await scratchRepo();
  repo.write("README.md", "staged\n");
  await repo.git("add", "README.md");
  repo.write("README.md", "# Project\n");
  await saveIn(repo, { title: "Work" });
  await repo.git("stash");
  await follow(repo, await briefOf(repo));
  expect(await repo.git("show", ":README.md")).toBe("staged");
});

it("tells a stash with later edits from the saved work, and from an earlier stash", async () => {
  const repo = await savedWork();
  repo.write("README.md", "further\n");
  await repo.git("stash", "-u", { env: { GIT_COMMITTER_DATE: "2090-01-01T00:00:00Z" } });
  const brief = await briefOf(repo);
  expect(brief).toContain("README.md may have been edited first");
  expect(brief).not.toContain("lost");
  await repo.git("stash", "pop");
  await repo.git("stash", { env: { GIT_COMMITTER_DATE: "2001-01-01T00:00:00Z" } });
  await wipe(repo);
  expect(await briefOf(repo)).toContain("Uncommitted work lost: README.md, new.");
});
