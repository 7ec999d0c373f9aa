import { describe, expect, it } from "vitest";
import { hookedRepo, reasons, think } from "../hooks/support.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { agentSessionFile } from "../support/stored.js";

const saveAs = (repo: Scratch, sessionId: string) =>
  think(repo, sessionId, { agent: { name: "claude", sessionId } });

async function commitAs(repo: Scratch, sessionId: string | undefined, ...paths: string[]) {
  await repo.git("add", ...paths);
  await repo.git("commit", "--quiet", "-m", "Work", { env: { CLAUDE_CODE_SESSION_ID: sessionId } });
}

describe("two agents in one worktree", () => {
  it.each([
    ["A", "B"],
    ["B", "A"],
  ])("each get their own commit, when %s saves both files before %s", async (...order) => {
    const repo = await hookedRepo();
    repo.write("a", "a\n");
    repo.write("b", "b\n");
    for (const agent of order) await saveAs(repo, agent);
    await commitAs(repo, "A", "a");
    await saveAs(repo, "B");
    expect(await reasons(repo, "a")).toEqual(["A: linked"]);
    await commitAs(repo, "B", "b");
    expect(await reasons(repo, "b")).toEqual(["B: linked", "B: linked"]);
  });

  it.each([
    ["linked", hookedRepo],
    ["inferred", scratchRepo],
  ])("are told apart by who saw a file first, when a person commits: %s", async (how, create) => {
    const repo = await create();
    repo.write("a", "a\n");
    await saveAs(repo, "A");
    repo.write("b", "b\n");
    await saveAs(repo, "B");
    await commitAs(repo, undefined, "a");
    expect(await reasons(repo, "a")).toEqual([`A: ${how}`]);
  });

  it("both keep a commit that takes the work of both, and so does a person", async () => {
    const repo = await hookedRepo();
    repo.write("a", "a\n");
    repo.write("stray", "x\n");
    await saveAs(repo, "A");
    repo.write("b", "b\n");
    await saveAs(repo, "B");
    await think(repo, "Person");
    await commitAs(repo, "A", "a", "b");
    expect(await reasons(repo, "a")).toEqual(["A: linked", "B: linked", "Person: linked"]);
  });

  it("keep the checkpoints of an agent that handed over", async () => {
    const repo = await hookedRepo();
    repo.write("a", "a\n");
    repo.write("stray", "x\n");
    const { createdAt } = await saveAs(repo, "A");
    const startedAt = Date.parse(createdAt) + 1000;
    const session = { agent: "claude", sessionId: "B", worktree: repo.dir, startedAt };
    repo.write(agentSessionFile("B"), JSON.stringify(session));
    await saveAs(repo, "B");
    await commitAs(repo, "B", "a");
    expect(await reasons(repo, "a")).toEqual(["A: linked", "B: linked"]);
  });
});
