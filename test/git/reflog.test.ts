import { expect, test } from "vitest";
import { readBranchSteps } from "../../src/git/reflog.js";
import { scratchRepo } from "../support/scratch.js";

test("a branch's steps are those that git lists", async () => {
  const repo = await scratchRepo();
  const agrees = async (name: string | null, max: number): Promise<void> => {
    const options = [`-n${max}`, "--date=unix", "--format=%H %gd %gs"];
    const listed = await repo.git("log", "--walk-reflogs", ...options, name ?? "HEAD", "--");
    const branch = await readBranchSteps(await repo.open(), max);
    expect(branch.name).toBe(name);
    const lines = branch.steps.map(
      ({ oid, time, action }) => `${oid} ${name ?? "HEAD"}@{${time}} ${action}`,
    );
    expect(lines.join("\n")).toBe(listed);
  };
  await repo.git("switch", "-q", "-c", "topic");
  await repo.commit("Naïve: a\ttab > 1 +0000");
  await repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "Long ".repeat(2000).trim());
  await repo.git("reset", "-q", "--hard", "HEAD~");
  await agrees("topic", 250);
  await agrees("topic", 2);
  await repo.git("branch", "-m", "renamed");
  await agrees("renamed", 250);
  await repo.git("switch", "-q", "--detach");
  await repo.commit("Detached");
  await agrees(null, 250);
});
