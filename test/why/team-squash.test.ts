import { describe, expect, it } from "vitest";
import { init, lines, NO_HOOKS, prune, reasons, think, work } from "../hooks/support.js";
import { resumeIn } from "../resume/support.js";
import { scratchTeam } from "../sharing/team.js";
import type { Scratch } from "../support/scratch.js";

const BOTH = ["First: combined-patch-id", "Second: combined-patch-id"];

/** Ann starts a branch, and Bob has it checked out. He has not pulled her checkpoints. */
async function sharedBranch() {
  const { join } = await scratchTeam();
  const forge = await join("forge");
  await forge.commit("Base", { a: lines(30) });
  await forge.git("push", "--quiet");
  const ann = await join("ann");
  await init(ann);
  await ann.git("switch", "--quiet", "--create", "feature");
  await work(ann, "First", { a: lines(30).replace("number 9 ", "nine ") });
  await ann.git("push", "--quiet", "origin", "feature");
  await ann.push();
  const bob = await join("bob");
  await init(bob);
  await bob.git("switch", "--quiet", "feature");
  await forge.commit("Meanwhile", { a: lines(30).replace("number 25 ", "late ") });
  await forge.git("push", "--quiet");
  const squash = async () => {
    await bob.git("push", "--quiet", "--force", "origin", "feature");
    await bob.push();
    await forge.git("fetch", "--quiet");
    await forge.git("merge", "--quiet", "--squash", "origin/feature");
    await forge.git("commit", "--quiet", "-m", "Squash", NO_HOOKS);
    await forge.git("push", "--quiet", "origin", "main", ":feature");
  };
  const newcomer = async () => {
    const cat = await join("cat", undefined, "--no-local");
    await cat.pull();
    return cat;
  };
  return { ann, bob, squash, newcomer };
}

const goOn = (bob: Scratch) =>
  work(bob, "Second", { a: bob.read("a").replace("number 16 ", "sixteen "), b: "b\n" });

async function mergeSeenBy(repo: Scratch, title: string) {
  const entry = (await repo.lines("log")).find((each) => each.title === title);
  return (await resumeIn(repo, { name: entry.id })).drift.branch?.mergedInto;
}

describe("a squash of two people's branch", () => {
  it("has both people's checkpoints, and is seen as a merge in every clone", async () => {
    const { ann, bob, squash, newcomer } = await sharedBranch();
    await goOn(bob);
    await bob.push();
    const early = await newcomer();
    expect(await mergeSeenBy(early, "First")).toBeUndefined();
    await squash();
    const cat = await newcomer();
    expect(await reasons(cat, "a:10")).toEqual(BOTH);
    expect(await reasons(cat, "a:26")).toEqual([]);
    expect(await mergeSeenBy(cat, "First")).toBe("main");
    expect(await mergeSeenBy(cat, "Second")).toBe("main");

    await ann.git("fetch", "--quiet", "--prune");
    await ann.pull();
    expect(await mergeSeenBy(ann, "First")).toBe("origin/main");
    await ann.git("switch", "--quiet", "main");
    await ann.git("merge", "--quiet", "origin/main");
    await ann.git("branch", "--quiet", "-D", "feature");
    await prune(ann);
    expect(await reasons(ann, "a:10")).toEqual(BOTH);
    expect(await mergeSeenBy(ann, "First")).toBe("main");
  });

  it("has them after the second person rebased it, twice, and went on", async () => {
    const { bob, squash, newcomer } = await sharedBranch();
    await goOn(bob);
    await bob.git("pull", "--quiet", "--rebase", "origin", "main");
    const later = { env: { GIT_COMMITTER_NAME: "Again" } };
    await bob.git("rebase", "--quiet", "--force-rebase", "origin/main", later);
    await bob.commit("Tidy", { c: "c\n" });
    await squash();
    expect(await reasons(await newcomer(), "a:10")).toEqual(BOTH);
  });

  it("has the first person's when the second saved only in private", async () => {
    const { bob, squash, newcomer } = await sharedBranch();
    bob.write("b", "b\n");
    await think(bob, "Secret", { private: true });
    await bob.commit("More", { b: "b\n" });
    await squash();
    expect(await reasons(await newcomer(), "a:10")).toEqual(["First: combined-patch-id"]);
  });
});
