import { describe, expect, it } from "vitest";
import { lines } from "../hooks/support.js";
import { scratchTeam } from "../sharing/team.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { briefOf, resumeIn, saveIn } from "./support.js";

const go = (repo: Scratch, ...args: string[]) => repo.git("switch", "--quiet", ...args);
const branchOf = async (repo: Scratch, name?: string) =>
  (await resumeIn(repo, { name })).drift.branch;

describe("a branch with no commits of its own", () => {
  it.each(["h", "other"])("is not merged when main's tip merged %s", async (merged) => {
    const repo = await scratchRepo();
    // The reflog then shows the merge as no older than the save.
    repo.env.GIT_COMMITTER_DATE = `${Math.floor(Date.now() / 1000) + 3600} +0000`;
    await go(repo, "--create", merged);
    await repo.commit("Earlier", { a: "a\n" });
    await go(repo, "main");
    await repo.git("merge", "--quiet", "--no-ff", "--no-edit", merged);
    await repo.git("branch", "--quiet", "-d", merged);
    await go(repo, "--create", "h");
    await saveIn(repo, { title: "Work" });
    expect(await briefOf(repo)).toContain("Nothing: ");
  });

  it("is not merged when main catches up with it, here or in a teammate's clone", async () => {
    const { join } = await scratchTeam();
    const [ann, bob] = [await join("ann"), await join("bob")];
    await ann.commit("Ahead", { a: "a\n" });
    await ann.git("push", "--quiet");
    await bob.git("fetch", "--quiet");
    await go(bob, "--create", "h", "origin/main");
    const { id } = await bob.save("Work");
    await bob.push();
    await go(bob, "main");
    await bob.git("pull", "--quiet");
    await ann.pull();
    expect((await branchOf(bob, id))?.mergedInto).toBeUndefined();
    expect((await branchOf(ann, id))?.mergedInto).toBeUndefined();
  });
});

describe("a branch that main took in, without hooks", () => {
  /** Main has changed the same file meanwhile. */
  async function diverged() {
    const repo = await scratchRepo();
    await repo.commit("Base", { a: lines(30) });
    await go(repo, "--create", "topic");
    await repo.commit("One", { a: lines(30).replace("number 9 ", "nine ") });
    await repo.commit("Two", { b: "b\n" });
    await saveIn(repo, { title: "Work" });
    await go(repo, "main");
    await repo.commit("Meanwhile", { a: lines(30).replace("number 25 ", "late ") });
    return repo;
  }

  it("is merged by a squash, until it gains another commit", async () => {
    const repo = await diverged();
    await repo.git("merge", "--quiet", "--squash", "topic");
    await repo.commit("Squash");
    expect((await branchOf(repo))?.mergedInto).toBe("main");
    await go(repo, "topic");
    expect((await branchOf(repo))?.mergedInto).toBe("main");
    await repo.commit("Three", { c: "c\n" });
    expect((await branchOf(repo))?.mergedInto).toBeUndefined();
  });

  it("is merged by a copy of each commit, and not by a copy of one", async () => {
    const repo = await diverged();
    await repo.git("cherry-pick", "topic~");
    expect((await branchOf(repo))?.mergedInto).toBeUndefined();
    await repo.git("cherry-pick", "topic");
    await repo.git("branch", "--quiet", "-D", "topic");
    expect(await branchOf(repo)).toMatchObject({ mergedInto: "main", deleted: true });
  });

  it("is merged for a teammate who clones afterwards", async () => {
    const { join } = await scratchTeam();
    const ann = await join("ann");
    await go(ann, "--create", "topic");
    await ann.commit("One", { a: "a\n" });
    const { id } = await ann.save("Work");
    await ann.push();
    await go(ann, "main");
    await ann.git("merge", "--quiet", "--no-ff", "--no-edit", "topic");
    await ann.git("push", "--quiet");
    const bob = await join("bob");
    await bob.pull();
    expect((await branchOf(bob, id))?.mergedInto).toBe("main");
  });
});

describe("an imported checkpoint", () => {
  it.each([
    ["HANDOFF.md", "# Handoff\n\nHEAD: <head>\n\n## Next\n\n- Go on\n", false],
    ["notes.jsonl", '{"title":"Note","next":["Go on"],"git":{"head":"<head>"}}\n', false],
    ["HANDOFF.md", "# Handoff\n\nBranch: detached\nHEAD: <head>\n\n## Next\n\n- Go on\n", true],
  ])("switched only if it says where it was: %s %#", async (name, text, switched) => {
    const repo = await scratchRepo();
    const head = await repo.git("rev-parse", "HEAD");
    await repo.ok("import", repo.write(`../${name}`, text.replace("<head>", head)));
    const branch = await branchOf(repo);
    expect(branch).toMatchObject({ then: null, switched });
    expect(!branch?.unknown).toBe(switched);
  });
});
