import { describe, expect, it } from "vitest";
import { briefOf, resumeIn, saveIn, sectionOf, wipe } from "../resume/support.js";
import { scratchTeam } from "../sharing/team.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";
import { inForce, listed, switchTo } from "./support.js";

const TEAMMATE = "refs/checkpoints/remotes/origin/0123456789abcdef";
const teammate = { name: "B. Teammate", email: "b@example.com" };
const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000).toISOString();

describe("across sessions", () => {
  it("all four kinds outlast the next session, until each is retired by name", async () => {
    const repo = await scratchRepo();
    const said = {
      decisions: ["Use tabs"],
      lessons: ["Timers lie"],
      context: ["Staging is down"],
      questions: ["Which port?"],
    };
    await saveIn(repo, { title: "First", ...said, agent: { name: "claude", sessionId: "1" } });
    await saveIn(repo, { title: "Second", agent: { name: "codex", sessionId: "2" } });
    expect(await briefOf(repo)).toMatch(/Which port[^]*Use tabs[^]*Timers lie[^]*Staging is down/);
    expect(await repo.lines("decisions")).toEqual((await repo.json("resume")).items);
    expect(await repo.ok("decisions", "-n", "1")).toMatch(
      /^q-\w{5} question Which port\?\n +A. Developer, [\d-]{10}, main, [k-z]{16}\n$/,
    );
    const closes = /Retired \[c-\w+\] Staging is down\n.*Retired \[l-\w+\] Timers lie/;
    const lesson = (await listed(repo)).find(({ kind }) => kind === "lesson")!.handle!;
    expect(await repo.ok("--retire", "staging", "--retire", lesson)).toMatch(closes);
    expect(await repo.ok("show")).toMatch(closes);
    expect(await inForce(repo)).toEqual(["Use tabs", "Which port?"]);
  });

  it("an imported note and a pinned item hold on every branch, and a pinned one is retired on all", async () => {
    const repo = await scratchRepo();
    await repo.git("branch", "old");
    await repo.ok(
      "import",
      repo.write("../HANDOFF.md", "# Handoff\n\n## Decisions\n\n- Imported rule\n"),
    );
    await switchTo(repo, "-c", "side");
    await repo.ok("--pin", "--decision", "Pinned rule");
    await repo.ok("--decision", "Local rule");
    expect(await inForce(repo, { branch: "old" })).toEqual(["Imported rule", "Pinned rule"]);
    await repo.ok("--retire", "pinned rule");
    expect(await inForce(repo, { branch: "old" })).toEqual(["Imported rule"]);
    expect((await repo.run("decisions", "--branch", "nope")).status).toBe(1);
  });

  it("a superseded decision is marked wherever it is read", async () => {
    const repo = await scratchRepo();
    await repo.ok("init");
    repo.write("retry.ts", "5");
    const { id } = await repo.checkpoint("Retries", "--decision", "Retry max 5");
    await repo.commit("Retry", { "retry.ts": "5" });
    await repo.checkpoint("Fewer", "--supersede", "max 5", "--decision", "Retry max 3");
    for (const words of [
      ["why", "retry.ts"],
      ["search", "max 5"],
      ["show", id],
      ["decisions", "--all"],
    ]) {
      expect(await repo.ok(...words)).toMatch(
        /Retry max 5 \[superseded in [k-z]{16} by A. Developer: Retry max 3\]/,
      );
    }
    for (const name of ["snapshot", "memory", "session", "quick-start"]) {
      expect((await repo.ok("render", name, "--stdout")).match(/max 5.*/g)).toEqual([
        expect.stringContaining("(superseded)"),
      ]);
    }
    expect(await repo.json("show", id)).toMatchObject({
      decisions: ["Retry max 5"],
      retired: [{ retired: { replacedBy: ["Retry max 3"] } }],
    });
  });

  it("an experiment's retirement holds on main only once it is merged, but one from afar holds at once", async () => {
    const repo = await scratchRepo();
    await repo.git("branch", "old");
    await saveIn(repo, { decisions: ["Use tabs", "Use Redis"] });
    await switchTo(repo, "-c", "experiment");
    await saveIn(repo, {}, { supersede: ["tabs"] });
    await repo.commit("Use spaces", { a: "a" });
    await switchTo(repo, "old");
    await saveIn(repo, {}, { supersede: ["Redis"] });
    await switchTo(repo, "main");
    expect(await inForce(repo)).toEqual(["Use tabs"]);
    expect(await repo.ok("search", "tabs")).toContain("superseded on experiment, not here");
    await repo.git("merge", "--quiet", "experiment");
    expect(await inForce(repo)).toEqual([]);
  });

  it("a branch with no notes says so, and another can be briefed without a checkout", async () => {
    const repo = await scratchRepo();
    await saveIn(repo, { title: "Base", decisions: ["Use tabs"] });
    await switchTo(repo, "-c", "side");
    await saveIn(repo, { title: "Side work", next: ["Side step"], decisions: ["Side rule"] });
    await switchTo(repo, "-c", "fresh", "main");
    const brief = await briefOf(repo);
    expect(brief).toMatch(
      /^# No checkpoints on fresh yet\n.*side.*Side work\n.*resume --branch side[^]*Use tabs/,
    );
    expect(brief).not.toMatch(/Side step|Side rule|## Next/);
    expect(await repo.ok("resume", "--branch", "side")).toMatch(
      /^# Side work\n[^]*- Side step[^]*not checked out[^]*Side rule[^]*Use tabs/,
    );
  });

  it("a finding is current once exactly its tree is committed, and stale after more", async () => {
    const repo = await scratchRepo();
    repo.write("a", "fixed");
    await saveIn(repo, { title: "Fixed", findings: ["42 pass"] });
    await repo.commit("Fix", { a: "fixed" });
    expect(sectionOf(await briefOf(repo), "Findings")).toBe("- 42 pass");
    await repo.commit("More", { b: "new" });
    expect(sectionOf(await briefOf(repo), "Findings")).toContain("possibly stale");
  });
});

describe("across people", () => {
  it("a hand-over outlasts a save, marked once, and the user's other machine speaks as theirs", async () => {
    const { join } = await scratchTeam();
    const [laptop, desktop, bob] = [await join("a"), await join("a"), await join("b")];
    await bob.save("Hand-over", {
      decisions: ["First rule", "Second rule"],
      createdAt: inMinutes(-9),
    });
    await laptop.save("Laptop", {
      next: ["Old step"],
      decisions: ["My rule"],
      createdAt: inMinutes(-5),
    });
    await desktop.save("Desktop", { next: ["New step"], createdAt: inMinutes(-1) });
    for (const each of [bob, desktop]) await each.push();
    await laptop.pull();
    const brief = await briefOf(laptop);
    expect(sectionOf(brief, "Next")).toBe("- [yours, from another clone] New step");
    expect(sectionOf(brief, "Decisions in force")).toMatch(
      /^- .* My rule\n\[teammate's note, Developer B\]\n- .* First rule\n- .* Second rule$/,
    );
    expect(sectionOf(brief, "From the team, on this branch")).not.toContain("Desktop");
    await saveIn(laptop, { lessons: ["Only a lesson"] });
    expect(sectionOf(await briefOf(laptop), "Next")).toContain("New step");
  });

  it("a teammate's retirement holds only where it reaches, is announced, and spares private items", async () => {
    const { join } = await scratchTeam();
    const [ann, bob] = [await join("a"), await join("b")];
    for (const each of [ann, bob]) await switchTo(each, "-c", each === ann ? "auth" : "docs");
    await ann.save("Private", { decisions: ["Lock per user"], private: true });
    await ann.save("Rules", { decisions: ["Retry max 5", "Lock per user"] });
    await ann.push();
    await bob.pull();
    await bob.ok("--supersede", "max 5");
    await bob.push();
    expect(await ann.ok("pull")).toMatch(
      /Superseded .* Retry max 5 \(by Developer B on docs, not here\)/,
    );
    expect(await inForce(ann)).toEqual(["Lock per user", "Retry max 5"]);

    await switchTo(bob, "-c", "auth", "main");
    await bob.ok("--supersede", "max 5", "--supersede", "per user", "--decision", "Retry max 3");
    await bob.push();
    expect(await ann.ok("pull")).toMatch(/Retry max 5 \(by Developer B\)/);
    expect(await inForce(ann)).toEqual(["Lock per user", "Retry max 3"]);
    expect(sectionOf(await briefOf(ann), "Retired by teammates")).toMatch(
      /^- Developer B superseded "Retry max 5" with: Retry max 3 \(.*\)$/,
    );
    await ann.save("Seen");
    expect(await briefOf(ann)).not.toContain("Retired by");
  });

  it("a pulled entry gains nothing by the user's session, a future date or a flood", async () => {
    const repo = await scratchRepo();
    const { sessionId, git } = await saveIn(repo, {
      title: "Mine",
      next: ["My step"],
      decisions: ["My rule"],
      lessons: ["My lesson"],
    });
    await saveIn(repo, { automatic: "end", response: "Done so far." });
    const decisions = Array.from(
      { length: 300 },
      (_, at) => `Their rule ${at} ${"and so on ".repeat(9)}`,
    );
    const forged = {
      author: teammate,
      sessionId,
      git,
      createdAt: inMinutes(1e6),
      next: ["Their step"],
      decisions,
      pinned: true,
    };
    await plant(await repo.open(), TEAMMATE, [entryNumber(1, forged)]);
    const brief = await briefOf(repo);
    expect(brief).toMatch(/^# Mine\n[^]*## Next\n- My step\n\n/);
    expect(brief).toMatch(
      /\[teammate's note, B. Teammate\]\n- .*Their rule 0 [^]*\[yours\]\n- .*My rule[^]*My lesson/,
    );
    expect(brief.length).toBeLessThanOrEqual(8000);
  });

  it("a teammate's fast clock does not hide a lost edit", async () => {
    const repo = await scratchRepo();
    repo.write("README.md", "An edit");
    const { id, git } = await saveIn(repo, { title: "Mine", conversations: [{ id: "api" }] });
    const conversations = [{ id: "api", parents: [id], depth: 2 }];
    await plant(await repo.open(), TEAMMATE, [
      entryNumber(1, {
        author: teammate,
        git: { ...git, changes: [] },
        conversations,
        createdAt: inMinutes(10),
      }),
    ]);
    await wipe(repo);
    for (const name of [undefined, "api"])
      expect(await briefOf(repo, { name })).toMatch(/Uncommitted work lost.*README.md/);
  });
});

describe("a year of decisions", () => {
  it.each([200, 900])(
    "%i fit a brief, the most telling first, and the rest are counted",
    async (count) => {
      const repo = await scratchRepo();
      const filler = Array.from({ length: count }, (_, at) =>
        entryNumber(at + 3, { decisions: [`Filler ${at} ${"word ".repeat(12)}`] }),
      );
      await plant(await repo.open(), LOG_REF, [
        entryNumber(0, {
          decisions: ["Behind the file"],
          git: { changes: [{ status: " M", path: "src/a.ts" }] },
        }),
        entryNumber(1, { decisions: ["This branch's"], git: { branch: "main" } }),
        entryNumber(2, { decisions: ["Pinned"], pinned: true }),
        ...filler,
      ]);
      repo.write("src/a.ts", "dirty");
      const { brief, items } = await resumeIn(repo);
      expect(items.slice(0, 4).map(({ text }) => text.split(" word")[0])).toEqual([
        "Pinned",
        "This branch's",
        "Behind the file",
        `Filler ${count - 1}`,
      ]);
      const shown = brief.match(/^- \[d-/gm)!.length;
      const rest = [...brief.matchAll(/About (\d+) more|(\d+) decisions/g)].map(([, a, b]) =>
        Number(a ?? b),
      );
      expect(rest.reduce((a, b) => a + b, shown)).toBe(count + 3);
      expect(brief).toContain("`git checkpoint decisions`");
      expect(await listed(repo)).toHaveLength(count + 3);
      expect(await inForce(repo, { paths: ["src"] })).toEqual(["Behind the file"]);
    },
  );

  it("a path finds what names it, and what was saved just after its commit", async () => {
    const repo = await scratchRepo();
    await repo.commit("Add it", { "src/a.ts": "a" });
    await saveIn(repo, { decisions: ["After the commit"] });
    await repo.commit("Another", { "src/b.ts": "b" });
    await saveIn(repo, { decisions: ["Keep a.ts small", "Unrelated"] });
    expect(
      (await repo.lines("decisions", "--", "a.ts", { cwd: "src" })).map(({ text }) => text),
    ).toEqual(["Keep a.ts small", "After the commit"]);
    expect((await repo.run("decisions", "--", "../elsewhere")).status).toBe(129);
  });
});
