import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import { render, type RenderOptions } from "../../src/index.js";
import { Member, scratchTeam } from "../sharing/team.js";
import { scratchRepo } from "../support/scratch.js";
import { headingsIn, project } from "./support.js";

const FILE = "MEMORY.md";

async function withBranches(...names: string[]) {
  const { dir, env } = await scratchRepo();
  const repo = new Member(dir, env);
  await repo.commit("Start the memory", { [FILE]: "# Memory\n" });
  for (const name of names) await repo.git("branch", name);
  return repo;
}

const memoryOf = async (repo: Member, options?: RenderOptions) =>
  render(await repo.open(), "memory", options);

async function workOn(repo: Member, branch: string, input = {}) {
  await repo.git("switch", "--quiet", branch);
  await repo.commit(`Work on ${branch}`, { [`${branch}.txt`]: branch });
  return repo.save(`Did ${branch}`, { next: [`Finish ${branch}`], ...input });
}

const sectionOf = (content: unknown, name: string) =>
  new RegExp(`### ${name}.*\n\n([^]*?)\n\n###`).exec(String(content))?.[1];

describe("a block", () => {
  it("leaves out an unrelated branch, whose saves wait for its own block", async () => {
    const repo = await withBranches("auth", "cache");
    const [auth, cache] = [await workOn(repo, "auth"), await workOn(repo, "cache")];
    await repo.git("switch", "--quiet", "auth");
    const first = await memoryOf(repo);
    expect(first.added).toEqual([auth.id]);
    expect(sectionOf(first.content, "TLDR")).toBe("- Did auth\n- Next: Finish auth");
    await repo.git("commit", "--quiet", "-am", "Remember");
    await repo.git("switch", "--quiet", "cache");
    expect((await memoryOf(repo)).added).toEqual([cache.id]);
    // A block that was trimmed stays out.
    await repo.git("checkout", FILE);
    expect((await memoryOf(repo)).changed).toBe(false);
  });

  it("takes a branch's saves once it is merged, without its status or next step", async () => {
    const repo = await withBranches("auth");
    const before = await workOn(repo, "main");
    const merged = await workOn(repo, "auth", { status: "half done", session: "locks" });
    await repo.git("switch", "--quiet", "main");
    expect((await memoryOf(repo)).added).toEqual([before.id]);
    await repo.git("commit", "--quiet", "-am", "Remember");
    await repo.git("merge", "--quiet", "--no-edit", "auth");
    const own = await repo.save("Released", { session: "release" });
    const { added, content } = await memoryOf(repo);
    expect(added).toEqual([own.id, merged.id]);
    expect(sectionOf(content, "TLDR")).toBe("- Did auth\n- Released");
    expect((await memoryOf(repo)).changed).toBe(false);
  });

  it("takes only the items of a save that is pinned on another branch", async () => {
    const repo = await withBranches("auth", "cache");
    await workOn(repo, "auth");
    await workOn(repo, "cache", { pinned: true, decisions: ["Use UTC"], findings: ["Slow"] });
    await repo.git("switch", "--quiet", "auth");
    const { headline, content } = await memoryOf(repo);
    expect([headline, sectionOf(content, "TLDR")]).toEqual([
      "Did auth",
      "- Did auth\n- Decision: Use UTC\n- Next: Finish auth",
    ]);
  });

  it("in a new worktree covers saves that are older than a block from elsewhere", async () => {
    const repo = await withBranches();
    await repo.git("worktree", "add", "--quiet", "../auth");
    const linked = new Member(repo.path("../auth"), repo.env);
    const { id } = await workOn(linked, "auth");
    await workOn(repo, "main");
    await memoryOf(repo);
    await repo.git("commit", "--quiet", "-am", "Remember");
    await linked.git("merge", "--quiet", "--no-edit", "main");
    expect((await memoryOf(linked)).added).toEqual([id]);
  });

  it("lists every shareable question that is open on the branch", async () => {
    const repo = await withBranches("cache");
    await workOn(repo, "cache", { questions: ["Elsewhere?"] });
    await workOn(repo, "main", { questions: ["Who pays?", "Which region?"] });
    await repo.save("Hush", { private: true, questions: ["Secret?"] });
    await memoryOf(repo);
    await repo.ok("-m", "Chose one", "--resolve", "Which region?", "--question", "When?");
    expect(sectionOf((await memoryOf(repo)).content, "Open questions")).toMatch(
      /^- Who pays\?\n- When\?$/,
    );
    await repo.save("Asked more", { questions: Array.from({ length: 20 }, (_, at) => `Q${at}`) });
    await memoryOf(repo);
    await repo.save("Went on");
    const lines = sectionOf((await memoryOf(repo)).content, "Open questions")?.split("\n") ?? [];
    expect([lines.length, lines[0], lines[20]]).toEqual([
      21,
      expect.stringContaining("left out"),
      "- Q19",
    ]);
  });
});

it("names the project in a linked worktree's snapshot.md", async () => {
  const repo = await scratchRepo();
  await repo.git("worktree", "add", "--quiet", "../hotfix");
  const linked = await project(repo.at("../hotfix"));
  await linked.save({ title: "Fixed" });
  expect(String((await linked.render("snapshot")).content)).toContain("repo:** project");
});

describe("the session's file", () => {
  const SESSION = "docs/SESSION_MEMORY.md";

  it("repeats no heading of the part that is kept by hand", async () => {
    const { files, save, render } = await project();
    const typed = "# Session Memory - Live Updates\n\n## 🎯 Current Work\n\nBy hand\n";
    files.write(SESSION, typed);
    for (const title of ["first", "second"]) {
      await save({ title });
      await render("session");
    }
    const text = files.read(SESSION);
    expect(text.endsWith(typed)).toBe(true);
    expect(headingsIn(text, 1)).toEqual([
      "Session Memory (from checkpoints)",
      "Session Memory - Live Updates",
    ]);
    expect(headingsIn(text, 2).slice(0, 2)).toEqual([
      "Current Work (from checkpoints)",
      "Key Decisions This Session",
    ]);
    expect((await render("session", { check: true })).changed).toBe(false);
  });

  it("is not written while it has a conflict", async () => {
    const { files, render } = await project();
    files.write(SESSION, "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n");
    await expect(render("session", { force: true })).rejects.toThrow("unresolved merge conflict");
  });

  it("shows a reviewer the session that was pulled for the branch", async () => {
    const { join } = await scratchTeam();
    const [author, reviewer] = [await join("a"), await join("b")];
    await author.git("switch", "--quiet", "-c", "auth");
    await author.save("Reproduced", { decisions: ["Lock per user"] });
    await workOn(author, "auth");
    await author.git("push", "--quiet", "origin", "auth");
    await author.push();
    await reviewer.git("fetch", "--quiet");
    await reviewer.pull();
    const shown = async () => {
      fs.rmSync(reviewer.path("docs"), { recursive: true, force: true });
      return String((await render(await reviewer.open(), "session")).content);
    };
    expect(await shown()).toContain("Nothing recorded yet");
    await reviewer.git("switch", "--quiet", "--detach", "origin/auth");
    expect(await shown()).toContain("Last milestone: Did auth");
    await workOn(reviewer, "main");
    await reviewer.git("switch", "--quiet", "auth");
    const text = await shown();
    expect(text).toContain(
      "- Saved by: Developer A\n- Last milestone: Did auth\n- Next: Finish auth",
    );
    expect(text).toContain("Lock per user");
    expect(text).toContain("(Committed) `auth.txt`");
  });
});
