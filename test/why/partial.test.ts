import { describe, expect, it } from "vitest";
import { addRemote, hookedRepo, reasons, work } from "../hooks/support.js";

/** A clone of two commits to one file. Only the older has a checkpoint, which it has pulled. */
async function cloneWith(option: string) {
  const repo = await hookedRepo();
  const remote = await addRemote(repo);
  await remote.git("config", "uploadpack.allowFilter", "true");
  await work(repo, "Write", { "src/a": "1\n" });
  await repo.git("commit", "--quiet", "--allow-empty", "-m", "Pause");
  repo.write("src/a", "2\n");
  await repo.git("commit", "--quiet", "-am", "Change", { env: { GIT_CHECKPOINT_HOOKS: "0" } });
  await repo.git("push", "--quiet", "origin", "main");
  await repo.ok("push");
  await repo.git("clone", "--quiet", option, `file://${remote.dir}`, "../clone");
  const clone = repo.at("../clone");
  await clone.ok("pull");
  return clone;
}

describe("why, where git cannot read the history", () => {
  it("gives git's error in a clone without trees, and the answer after its remedy", async () => {
    const clone = await cloneWith("--filter=tree:0");
    const { status, stderr } = await clone.run("why", "src/a");
    expect(status).toBe(128);
    expect(stderr).toMatch(
      /cannot read all the history of 'src\/a': .+'git log --patch --full-diff'/,
    );
    await clone.git("log", "--patch", "--full-diff", "src/a");
    expect(await reasons(clone, "src/a")).toEqual(["Write: linked"]);
  });

  it("warns that an answer may be incomplete in a clone without blobs", async () => {
    const clone = await cloneWith("--filter=blob:none");
    const { status, stdout, stderr } = await clone.run("why", "src/a");
    expect([status, stdout, stderr]).toEqual([
      0,
      expect.stringContaining("Because of Write"),
      expect.stringContaining("cannot read all the history"),
    ]);
    expect((await clone.run("why", "HEAD")).status).toBe(128);
  });

  it("fetches nothing to blame a line, and names the command that does", async () => {
    const clone = await cloneWith("--filter=blob:none");
    expect(await clone.run("why", "src/a:1")).toMatchObject({
      status: 128,
      stderr: expect.stringContaining("run 'git blame' on the file first"),
    });
    await clone.git("blame", "src/a");
    expect((await clone.run("why", "src/a:1")).stderr).not.toContain("cannot blame");
  });

  it("names the remedy in a shallow clone", async () => {
    const clone = await cloneWith("--depth=1");
    expect(await clone.run("why", "src/a")).toMatchObject({
      status: 128,
      stderr: expect.stringContaining("git fetch --unshallow"),
    });
  });
});
