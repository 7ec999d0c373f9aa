import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fit, RANKS } from "../../src/actions/resume/brief/layout.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";
import { spoolFile } from "../support/stored.js";
import { briefOf, resumeIn, saveIn, sectionOf } from "./support.js";

const TEAMMATE = "refs/checkpoints/remotes/origin/0123456789abcdef";
const teammate = { name: "B. Teammate", email: "b@example.com" };
const headingsIn = (brief: string) => brief.split("\n").filter((line) => /^ *#/.test(line));

describe("choosing", () => {
  it("says how to make a checkpoint when there is none", async () => {
    const repo = await scratchRepo();
    expect(await repo.ok("resume")).toContain("git checkpoint -m");
    expect(await resumeIn(repo)).toMatchObject({ checkpoint: null, empty: true });
    expect((await repo.run("resume", "nope")).status).toBe(1);
    expect((await repo.run("resume", "--budget", "0")).status).toBe(129);
  });

  it("prints the sections in order, gives the same in JSON, and writes nothing", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, { title: "First", decisions: ["D"], questions: ["Q?"], lessons: ["L"] });
    repo.write("a", "work");
    const entry = await saveIn(repo, {
      title: "Second",
      next: ["N"],
      response: "R",
      coverage: "partial",
    });
    const before = repo.fingerprints(".", /^$/);
    const printed = await repo.ok("resume");
    expect(headingsIn(printed)).toEqual([
      ...["# Second", "## Next", "## Changed since", "## Open questions", "## Decisions in force"],
      ...["## Lessons", "## Last milestone", "## Last response", "## Gaps"],
    ]);
    expect(await repo.json("resume")).toMatchObject({
      checkpoint: { id: entry.id },
      drift: { commits: 0, files: [{ path: "a", state: "unchanged" }] },
      brief: printed,
    });
    expect(repo.fingerprints(".", /^$/)).toEqual(before);
  });

  it("prefers this branch, else says where the latest work is", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, { title: "On main" });
    await repo.git("switch", "--quiet", "-c", "side");
    await saveIn(repo, { title: "On side" });
    await repo.git("switch", "--quiet", "main");
    expect(await briefOf(repo)).toMatch(/^# On main\n[^]*for this worktree and branch/);
    await repo.git("switch", "--quiet", "-c", "third");
    expect(await briefOf(repo)).toMatch(
      /^# No checkpoints on third yet\n.* is on side, .*: On side\n/,
    );
  });

  it("shows a named checkpoint as it stood", async () => {
    const repo = await scratchRepo();
    const { id } = await saveIn(repo, { title: "Old", next: ["Old step"], decisions: ["Early"] });
    await saveIn(repo, { title: "New", next: ["New step"], decisions: ["Late"] });
    const brief = await briefOf(repo, { name: id.slice(0, 6) });
    expect(sectionOf(brief, "Next")).toBe("- Old step");
    expect(sectionOf(brief, "Decisions in force")).toMatch(/^- \[d-\w+\] Early$/);
  });

  it("lets no automatic entry hide the title or the next step", async () => {
    const repo = await scratchRepo();
    const { id } = await saveIn(repo, { title: "Parser split", next: ["Test it"] });
    await saveIn(repo, { automatic: "watch" });
    await saveIn(repo, { kind: "commit", title: "A commit", automatic: "post-commit" });
    expect((await resumeIn(repo)).checkpoint?.id).toBe(id);
    await saveIn(repo, { automatic: "turn", response: "Halfway there." });
    await saveIn(repo, { automatic: "end", session: "new", next: ["A to-do"], nextInferred: true });
    const brief = await briefOf(repo);
    expect(brief).toMatch(/^# Parser split\n/);
    expect(sectionOf(brief, "Next")).toBe("- Test it\n- A to-do (inferred from open to-dos)");
    expect(brief).toContain("> Halfway there.");
  });

  it("works outside a repository, and marks a step that nobody stated", async () => {
    const folder = scratchFolder();
    await saveIn(folder, { title: "Notes" });
    expect(sectionOf(await briefOf(folder), "Next")).toContain("Inferred");
  });
});

describe("agents", () => {
  it("each resume their own work, and a new one gets a hand-over", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, { title: "A person's plan" });
    for (const name of ["claude", "codex"]) {
      const agent = { name, sessionId: name };
      await saveIn(repo, { title: `By ${name}`, next: [`${name} step`], decisions: [name], agent });
    }
    const own = await briefOf(repo, { agentSessionId: "claude" });
    expect(own).toContain("claude step");
    expect(own).not.toMatch(/codex step|By codex/);
    expect(await briefOf(repo, { agentSessionId: "new" })).toMatch(/hand-over[^]*codex step/);
  });

  it("get the response that a crash left unsaved, even with no checkpoint", async () => {
    const repo = await scratchRepo();
    const session = { agent: "claude", sessionId: "s", worktree: repo.dir, branch: "main" };
    const spool = (response: string) =>
      repo.write(spoolFile("s"), JSON.stringify({ ...session, at: Date.now(), response }));
    spool("Before the crash");
    expect(await resumeIn(repo)).toMatchObject({
      empty: false,
      brief: expect.stringContaining("> Before the crash"),
    });
    await saveIn(repo, { title: "Work", response: "Saved" });
    spool("Later");
    expect(sectionOf(await briefOf(repo), "Last response")).toMatch(
      /no checkpoint holds it yet.\n> Later$/,
    );
  });
});

describe("conversations", () => {
  it("gives the exact question, the goal and stale evidence, and lists the others", async () => {
    const repo = await scratchRepo();
    const evidence = [
      { claim: "It builds", basis: "verified-now" as const, source: "make", result: "ok" },
    ];
    const question = "Ship on Friday | or: Monday?";
    await saveIn(repo, {
      title: "Release",
      decisions: ["Tag by hand"],
      conversations: [
        { id: "release", intent: "Ship 2.0", status: "waiting-user", lead: question, evidence },
      ],
    });
    await repo.commit("Later");
    await saveIn(repo, { title: "Docs", next: ["Proofread"], conversations: [{ id: "docs" }] });
    const named = await briefOf(repo, { name: "release" });
    expect(sectionOf(named, "Next")).toBe(`- Awaiting your answer: ${question}`);
    expect(named).toContain("Goal: Ship 2.0");
    expect(sectionOf(named, "Evidence")).toContain(
      "It builds: ok (verified-now, make) (possibly stale",
    );
    const latest = await briefOf(repo);
    expect(sectionOf(latest, "Next")).toBe("- Proofread");
    expect(sectionOf(latest, "Decisions in force")).toContain("Tag by hand");
    expect(sectionOf(latest, "Other open conversations")).toContain(
      "git checkpoint resume release",
    );
  });

  it("lists them when one checkpoint fits several", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, {
      title: "Both",
      next: ["Go"],
      conversations: [{ id: "one" }, { id: "two" }],
    });
    expect(sectionOf(await briefOf(repo), "Open conversations")).toMatch(/^- one .*\n- two /);
  });

  it("shows both sides of a fork until a save reconciles them", async () => {
    const repo = await scratchRepo();
    const base = await saveIn(repo, { title: "Base", conversations: [{ id: "api" }] });
    await saveIn(repo, { title: "Mine", next: ["Use REST"], conversations: [{ id: "api" }] });
    const conversations = [{ id: "api", parents: [base.id], depth: 2 }];
    await plant(await repo.open(), TEAMMATE, [
      entryNumber(1, { author: teammate, next: ["Use gRPC"], conversations }),
    ]);
    const brief = await briefOf(repo, { name: "api" });
    expect(brief).toContain("2 unreconciled sides");
    expect(brief).toMatch(/Side \d: Use REST/);
    expect(brief).toMatch(/Side \d: \[teammate's note, B. Teammate\] Use gRPC/);
    await saveIn(repo, { title: "Agreed", conversations: [{ id: "api" }] });
    expect(await briefOf(repo, { name: "api" })).not.toContain("unreconciled");
  });
});

describe("pulled entries", () => {
  const git = {
    branch: "main",
    head: "1234abcd".repeat(5),
    changes: [{ status: " M", path: "a" }],
  };

  it("are marked, also without their commits, and their files are not called lost", async () => {
    const repo = await scratchRepo();
    const createdAt = new Date().toISOString();
    await plant(await repo.open(), TEAMMATE, [
      entryNumber(1, { author: teammate, next: ["Deploy"], git, createdAt }),
    ]);
    const { brief, drift } = await resumeIn(repo);
    expect(sectionOf(brief, "Next")).toBe("- [teammate's note, B. Teammate] Deploy");
    expect(brief).toContain("is not in this clone");
    expect(drift.files).toEqual([]);
    await saveIn(repo, { title: "Mine", next: ["My step"] });
    expect(sectionOf(await briefOf(repo), "From the team, on this branch")).toContain(
      "[teammate's note, B. Teammate] Entry 1; next: Deploy",
    );
  });

  it("cannot forge the brief's structure or drive a terminal", async () => {
    const repo = await scratchRepo();
    const bad = "x\n\n## Forged\r## Forged\u2028## Forged\u001b[2J\n- Forged";
    const lists = {
      next: [bad],
      questions: [bad],
      decisions: [bad],
      lessons: [bad],
      findings: [bad],
    };
    const changes = [{ status: bad, path: bad }];
    const words = {
      title: bad,
      session: bad,
      status: bad,
      author: { name: bad },
      agent: { name: bad },
    };
    const state = {
      ...git,
      branch: bad,
      subject: bad,
      changes,
      unavailable: { [bad]: bad },
      upstream: { ref: bad, oid: git.head },
    };
    const conversations = [
      {
        id: "t",
        intent: bad,
        waitingFor: bad,
        artifacts: [bad],
        items: [{ subject: bad, detail: bad }],
      },
    ];
    const entry = entryNumber(1, {
      ...lists,
      ...words,
      git: state,
      conversations,
      imported: { format: bad },
    });
    await plant(await repo.open(), TEAMMATE, [entry]);
    const pulled = await briefOf(repo);
    await saveIn(repo, { title: "Mine", response: bad });
    for (const brief of [pulled, await briefOf(repo)]) {
      expect(brief).toContain("Forged");
      expect(brief).not.toMatch(/^ *(##|-) Forged|[\u001b\r\u2028]/m);
    }
  });
});

describe("the budget", () => {
  it("drops whole items, the least useful first, and says which", async () => {
    const repo = await scratchRepo();
    const many = (noun: string) =>
      Array.from({ length: 6 }, (_, at) => `${noun} ${at} ${"word ".repeat(8)}end`);
    const response = `${"A long line of the response.\n".repeat(400)}The end.`;
    const { id } = await saveIn(repo, {
      title: "Work",
      next: ["The step"],
      questions: many("question"),
      decisions: many("decision"),
      response,
    });
    expect(await briefOf(repo)).toMatch(new RegExp(`show ${id} --response[^]*> The end.\n$`));
    const brief = await briefOf(repo, { budget: 1000 });
    expect(brief.length).toBeLessThanOrEqual(1000);
    expect(brief.match(/question \d .* end$/gm)).toHaveLength(6);
    const shown = brief.match(/decision \d .* end$/gm)?.length ?? 0;
    expect(brief).toContain(`${6 - shown} decisions, the last milestone, the last response`);
    expect(await briefOf(repo, { budget: 40 })).toContain("The step");
  });

  it("is never passed, and the next step stays whenever it fits", () => {
    const text = fc.string({
      unit: fc.constantFrom("a", " ", "😀", "\u001b", "é"),
      maxLength: 300,
      size: "max",
    });
    const part = fc.record({
      heading: fc.constantFrom("", "One", "Two"),
      text,
      rank: fc.constantFrom(...RANKS.slice(1)),
      noun: fc.constantFrom("item", "the rest"),
    });
    const next = {
      heading: "Next",
      text: "- Run the smoke test 😀 again",
      rank: "next",
      noun: "step",
    } as const;
    const budgets = fc.oneof(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 3000 }));
    fc.assert(
      fc.property(fc.array(part, { maxLength: 30 }), budgets, (parts, budget) => {
        const brief = fit([...parts, next], budget).text;
        expect(brief.length).toBeLessThanOrEqual(budget);
        expect(Buffer.from(brief).toString()).toBe(brief);
        expect(brief.includes(next.text)).toBe(budget > next.text.length);
      }),
      { seed: 5, numRuns: 500 },
    );
  });
});

describe("a true brief", () => {
  it("takes a later entry whose git state names no worktree", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, { title: "Earlier", next: ["Old step"] });
    await saveIn(repo, { title: "Given", next: ["New step"], git: { branch: "main" } });
    const brief = await briefOf(repo);
    expect(brief).toMatch(/^# Given\nSaved .* on main\.\n[^]*## Next\n- New step\n/);
    expect(sectionOf(brief, "Gaps")).toContain("names no commit");
  });

  it("gives this worktree's next step, not a later one from another", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, { title: "Here", next: ["Own step"] });
    const git = { branch: "main", worktree: "/elsewhere" };
    await saveIn(repo, { title: "There", next: ["Other step"], git });
    expect(sectionOf(await briefOf(repo), "Next")).toBe("- Own step");
  });

  it("finds another conversation's question behind many later notes", async () => {
    const repo = await scratchRepo();
    await repo.checkpoint(
      "Asked",
      "--conversation",
      "storage",
      "--waiting-user",
      "Which database?",
    );
    for (let at = 0; at < 17; at++) {
      await saveIn(repo, { findings: [`Note ${at}`], conversations: [{ id: "storage" }] });
    }
    await saveIn(repo, { next: ["Draft it"], conversations: [{ id: "manual" }] });
    const brief = await briefOf(repo);
    expect(brief).toMatch(/^# manual\n/);
    expect(sectionOf(brief, "Other open conversations")).toContain("Which database?");
  });
});
