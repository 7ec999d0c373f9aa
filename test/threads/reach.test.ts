import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { saveIn } from "../resume/support.js";
import { scratchTeam } from "../sharing/team.js";
import { plant } from "../support/records.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";
import { inForce, switchTo } from "./support.js";

/** Saves now, or as the first release did, which recorded nothing of where a branch began. */
const SAVERS = {
  "this release": (repo: Scratch, text: string) => saveIn(repo, { title: text, decisions: [text] }),
  async "the first release"(repo: Scratch, text: string) {
    const { git, ...entry } = await saveIn(repo, { title: text, decisions: [text] });
    const before = { ...git, cut: undefined, ownHead: undefined };
    const parent = await repo.exec("git", "rev-parse", "--verify", "--quiet", `${LOG_REF}^`);
    await repo.git(
      "update-ref",
      ...(parent.status === 0 ? [LOG_REF, parent.stdout.trim()] : ["-d", LOG_REF]),
    );
    rmSync(repo.path(".git/checkpoint/last-tip"), { force: true });
    await plant(await repo.open(), LOG_REF, [{ ...entry, git: before }]);
  },
};

const MERGES: Record<string, (repo: Scratch, branch: string) => Promise<unknown>> = {
  "a merge commit": (repo, branch) => repo.git("merge", "--quiet", "--no-ff", "--no-edit", branch),
  "a fast-forward": (repo, branch) => repo.git("merge", "--quiet", "--ff-only", branch),
  async "a squash"(repo, branch) {
    await repo.commit("Other work goes on", { other: "x\n" });
    await repo.git("merge", "--quiet", "--squash", branch);
    await repo.git("commit", "--quiet", "-m", "Add retries (#7)");
  },
  async "a rebase"(repo, branch) {
    await repo.commit("Other work goes on", { other: "x\n" });
    await repo.git("cherry-pick", `HEAD..${branch}`);
  },
};

describe.each(Object.entries(SAVERS))("with a log of %s", (_, decide) => {
  it.each(Object.keys(MERGES))(
    "%s brings a branch's items, also once it is deleted, and an experiment's stay out",
    async (how) => {
      const { join } = await scratchTeam();
      const [ann, bob] = [await join("a"), await join("b")];
      await switchTo(ann, "-c", "experiment");
      await decide(ann, "Abandoned");
      await switchTo(ann, "-c", "retries", "main");
      await decide(ann, "Before the first commit");
      await ann.commit("Retry the failed calls", { "retry.ts": "retry(5)\n" });
      await decide(ann, "After the last commit");
      await ann.git("push", "--quiet", "origin", "retries");
      await switchTo(ann, "main");
      expect(await inForce(ann)).toEqual([]);
      await MERGES[how](ann, "retries");
      await ann.git("branch", "--quiet", "-D", "retries");
      await ann.git("push", "--quiet", "origin", "main");
      await ann.push();
      await bob.git("pull", "--quiet");
      await bob.pull();
      await ann.git("push", "--quiet", "origin", ":retries");
      await switchTo(ann, "-c", "next");
      for (const clone of [ann, bob])
        expect(await inForce(clone)).toEqual(["After the last commit", "Before the first commit"]);
    },
  );

  it("a branch takes what had reached its parent before the cut, and the rest by a merge", async () => {
    const repo = await scratchRepo();
    await decide(repo, "On main");
    await switchTo(repo, "-c", "first");
    repo.write("draft", "in place");
    await decide(repo, "On first");
    await switchTo(repo, "-c", "second");
    await switchTo(repo, "main");
    await decide(repo, "Too late");
    expect(await inForce(repo, { branch: "second" })).toEqual(["On first", "On main"]);
    await repo.commit("Move on", { a: "a" });
    await switchTo(repo, "second");
    await repo.commit("Finish the draft", { draft: "done" });
    await repo.git("merge", "--quiet", "--no-edit", "main");
    expect(await inForce(repo)).toEqual(["On first", "On main", "Too late"]);
    await switchTo(repo, "main");
    expect(await inForce(repo)).toEqual(["On main", "Too late"]);
    await repo.git("merge", "--quiet", "second");
    expect(await inForce(repo)).toEqual(["On first", "On main", "Too late"]);
  });

  it("a renamed branch keeps its items, and so does a detached HEAD", async () => {
    const repo = await scratchRepo();
    await switchTo(repo, "-c", "draft");
    await decide(repo, "Kept");
    await repo.git("branch", "-m", "final");
    expect(await repo.ok("resume")).toMatch(/^# Kept\n[^]*draft was renamed to final/);
    expect(await inForce(repo)).toEqual(["Kept"]);
    await switchTo(repo, "--detach");
    expect(await inForce(repo)).toEqual(["Kept"]);
  });

  it("what a merged branch decides for work that is not merged stays on it", async () => {
    const repo = await scratchRepo();
    await switchTo(repo, "-c", "long");
    await repo.commit("The first part", { a: "a" });
    await decide(repo, "Merged");
    await switchTo(repo, "main");
    await repo.git("merge", "--quiet", "--no-ff", "--no-edit", "long");
    await switchTo(repo, "long");
    await repo.commit("The second part", { b: "b" });
    await decide(repo, "Not merged");
    expect(await inForce(repo, { branch: "main" })).toEqual(["Merged"]);
  });
});

it.each([true, false])(
  "a clone that never had a squashed branch's commits gets its items (hooks: %s)",
  async (hooks) => {
    const { join } = await scratchTeam();
    const ann = await join("a");
    if (hooks) await ann.ok("init");
    await switchTo(ann, "-c", "retries");
    await ann.commit("Retry the failed calls", { "retry.ts": "retry(5)\n" });
    await ann.save("Limit", { decisions: ["At most 5"] });
    await ann.commit("Back off between them", { "wait.ts": "wait(2)\n" });
    await switchTo(ann, "main");
    await ann.git("merge", "--quiet", "--squash", "retries");
    const message = hooks
      ? "Retries (#7)"
      : "Retries (#7)\n\n* Retry the failed calls\n\n* Back off between them";
    await ann.git("-c", "core.hooksPath=/dev/null", "commit", "--quiet", "-m", message);
    await ann.git("push", "--quiet", "origin", "main");
    await ann.push();
    const late = await join("c", undefined, "--no-local");
    await late.pull();
    expect(await inForce(late)).toEqual(["At most 5"]);
  },
);

it("a long history is remembered, and the memory follows a reset", async () => {
  const repo = await scratchRepo();
  const commit = (at: number) =>
    `commit refs/heads/main\ncommitter A <a@example.com> ${1700000000 + at} +0000\ndata 1\nx\n${at ? "" : "from refs/heads/main^0\n"}`;
  await repo.git("fast-import", "--quiet", {
    input: Array.from({ length: 400 }, (_, at) => commit(at)).join(""),
  });
  await switchTo(repo, "-c", "side");
  await repo.commit("Work on the side", { a: "a" });
  await saveIn(repo, { decisions: ["From the side"] });
  await switchTo(repo, "main");
  await repo.git("merge", "--quiet", "--no-ff", "--no-edit", "side");
  expect(await inForce(repo)).toEqual(["From the side"]);
  expect(repo.exists(".git/checkpoint/history")).toBe(true);
  await repo.git("reset", "--quiet", "--hard", "HEAD^");
  expect(await inForce(repo)).toEqual([]);
  repo.write(".git/checkpoint/history", "damaged");
  await repo.git("merge", "--quiet", "side");
  expect(await inForce(repo)).toEqual(["From the side"]);
});

it.each([
  ["pull", "origin", "main"],
  ["pull", "--rebase", "origin", "main"],
  ["reset", "--hard", "origin/main"],
])("an experiment that only catches up by %s %s stays out of main", async (...words) => {
  const repo = await (await scratchTeam()).join("a");
  await switchTo(repo, "-c", "experiment");
  await saveIn(repo, { decisions: ["Abandoned"] });
  await switchTo(repo, "main");
  await repo.commit("Move on", { a: "a" });
  await repo.git("push", "--quiet");
  await switchTo(repo, "experiment");
  await repo.git(...words);
  expect(await inForce(repo, { branch: "main" })).toEqual([]);
});

it("one commit that is picked from an experiment does not bring its decisions", async () => {
  const repo = await scratchRepo();
  await switchTo(repo, "-c", "experiment");
  await repo.commit("Try another store", { store: "mongo" });
  await saveIn(repo, { decisions: ["Abandoned"] });
  const typo = await repo.commit("Mend a typo in the notes", { notes: "mended" });
  await switchTo(repo, "main");
  await repo.git("cherry-pick", "-x", typo);
  expect(await inForce(repo)).toEqual([]);
});

it("a squash holds after git has forgotten the branch, and for a teammate who knows only its files", async () => {
  const { join } = await scratchTeam();
  const ann = await join("a");
  await switchTo(ann, "-c", "retries");
  ann.write("retry.ts", "retry(5)");
  await ann.save("Limit", { decisions: ["At most 5"] });
  await ann.commit("Retry", { "retry.ts": "retry(5)" });
  await switchTo(ann, "main");
  await ann.git("merge", "--quiet", "--squash", "retries");
  await ann.git("commit", "--quiet", "-m", "Add retries (#7)");
  await ann.git("branch", "--quiet", "-D", "retries");
  await ann.git("push", "--quiet");
  await ann.push();
  const bob = await join("b", undefined, "--no-local");
  await bob.pull();
  for (const clone of [ann, bob]) expect(await inForce(clone)).toEqual(["At most 5"]);
  await ann.git("reflog", "expire", "--expire=now", "--all");
  await ann.git("gc", "--quiet", "--prune=now");
  expect(await inForce(ann)).toEqual(["At most 5"]);
});

it("uncommitted work after a merge is not in it, and a shallow clone says what it cannot see", async () => {
  const { join } = await scratchTeam();
  const ann = await join("a");
  await switchTo(ann, "-c", "long");
  await ann.commit("The first part", { a: "a" });
  await saveIn(ann, { decisions: ["Merged"] });
  await switchTo(ann, "main");
  const env = { GIT_COMMITTER_DATE: `${Math.floor(Date.now() / 1000) + 2} +0000` };
  await ann.git("merge", "--quiet", "--no-ff", "--no-edit", "long", { env });
  await ann.commit("Later");
  await ann.git("push", "--quiet");
  await ann.push();
  await switchTo(ann, "long");
  ann.write("b", "more");
  await saveIn(ann, {
    decisions: ["Not merged"],
    createdAt: new Date(Date.now() + 60_000).toISOString(),
  });
  expect(await inForce(ann, { branch: "main" })).toEqual(["Merged"]);
  const shallow = await join("b", undefined, "--no-local", "--depth=1");
  await shallow.pull();
  expect((await shallow.run("decisions")).stderr).toContain("git fetch --unshallow");
});
