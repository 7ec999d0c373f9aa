import { utimesSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { scratchRepo } from "../support/scratch.js";
import { entriesOf, HANDOFF, importIn, MEMORY, RESAVED, responseOf } from "./support.js";
import { SESSION, SNAPSHOTS, titlesOf } from "./support.js";

const FILES = {
  "snapshot.md": SNAPSHOTS,
  "MEMORY.md": MEMORY,
  "SESSION_MEMORY.md": SESSION,
  "HANDOFF.md": HANDOFF,
};

async function imported(name: string, text: string | Buffer) {
  const repo = await scratchRepo({ empty: true });
  repo.write(name, text);
  const [source] = (await importIn(repo, name)).sources;
  return { repo, source, entries: await entriesOf(repo) };
}

describe("snapshot.md", () => {
  it("gives each entry its fields, git state and response", async () => {
    const { repo, entries } = await imported("snapshot.md", SNAPSHOTS);
    expect(entries).toMatchObject([
      {
        createdAt: "2026-06-09T22:47:00+00:00",
        title: "auth hardening — refresh race fixed",
        project: "shop",
        phase: "Phase 2",
        findings: ["42 tests pass\n- two were flaky", "The lock was per process"],
        next: ["Next (inferred): load-test it"],
        nextInferred: true,
        git: {
          branch: "fix/refresh",
          head: "a3f91c2",
          subject: "Serialise refreshes",
          counts: { modified: 1, staged: 1, untracked: 1 },
          changes: [
            { status: " M", path: "src/auth.ts" },
            { status: "R ", path: "new.ts", from: "old.ts" },
            { status: "??", path: "notes.txt" },
          ],
        },
      },
      { git: null, findings: [], bestAvailable: true },
    ]);
    const response = "The race is gone.\n\n---\n\n## Next steps\n- not this entry's own\n";
    expect(String(await responseOf(repo, entries[0].id))).toBe(response);
    expect(SNAPSHOTS.startsWith(`${entries[0].imported?.text}\n${response}`)).toBe(true);
    expect(String(await responseOf(repo, entries[1].id))).toBe("    indented café\n");
  });

  it("is not misled by a response's quoted heading or unclosed fence", async () => {
    const entry = (day: number, response: string) =>
      `# 📸 Snapshot — 2026-06-0${day} 10:00\n**Session:** ${day}\n## Last response (verbatim)\n${response}\n\n---\n\n`;
    const text = [
      entry(4, "```\n# 📸 Snapshot — 2020-01-01 10:00\n```\n# Snapshot testing in 2026-01-01"),
      entry(3, "```js\nnever closed"),
      entry(2, "<!-- nor this"),
      entry(1, "No new substantive response since the snapshot at 09:00"),
    ];
    const { entries } = await imported("notes.txt", text.join(""));
    expect(entries.map(({ title }) => title)).toEqual(["4", "3", "2", "1"]);
    expect(entries[3].responseInfo).toBeUndefined();
  });
});

describe("MEMORY.md", () => {
  it("gives each State Snapshot whole, and the rest as one entry", async () => {
    const { source, entries } = await imported("MEMORY.md", MEMORY);
    expect(entries).toMatchObject([
      {
        title: "Cache shipped (finally)",
        session: "session 15",
        findings: ["The cache is on - by default"],
        changed: [{ layer: "cache", state: "✅ a | b" }],
        issues: ["#42 — merged"],
        lessons: ["Never warm it twice"],
        questions: ["Evict by size?"],
        next: [],
        cost: "About $3",
      },
      { title: "Cache designed", findings: ["One list, no sections"] },
      { title: "Memory", createdAt: "2026-06-20T00:00:00+00:00", context: ["Read this first."] },
    ]);
    const block = MEMORY.slice(MEMORY.indexOf("## State"), MEMORY.indexOf("\n\n---"));
    expect(entries[0].imported).toEqual({ format: "memory", source: "MEMORY.md", text: block });
    expect(entries[2].imported?.text).toContain("## Glossary\n\nNot part of the block above.");
    expect(source).toMatchObject({
      passedOver: [],
      understood: { textOnly: ["Glossary", "Mood"] },
    });
  });

  it("takes only a block that was put above the others", async () => {
    const { repo } = await imported("MEMORY.md", MEMORY);
    const block = "## State Snapshot (2026-06-20, session 16 - Later that day)\n- More\n\n---\n\n";
    repo.write("MEMORY.md", MEMORY.replace("## State", `${block}## State`));
    expect(await importIn(repo, "MEMORY.md")).toMatchObject({ added: 1, present: 3 });
    expect((await titlesOf(repo))[0]).toBe("Later that day");
  });
});

it("reads lists and tables that CommonMark would miss, however long", async () => {
  const many = Array.from({ length: 300 }, (_, at) => `number ${at} of a long run of lines`);
  const { entries } = await imported(
    "HANDOFF.md",
    [
      "# Handoff 2026-06-09",
      "## Next\nIn this order:\n2. second\n  - nested\n3. third",
      "## Decisions\n\t• one\n\t• two",
      "## Lessons\n| no | header |\n| at | all |",
      `## Context\n- long\n${many.map((text) => `  - ${text}`).join("\n")}\n- short`,
      `## Findings\n${many.map((text) => `- ${text}`).join("\n")}`,
      `## Issues\n| a | b |\n|---|---|\n${many.map((text) => `| ${text} | x |`).join("\n")}`,
    ].join("\n\n"),
  );
  expect(entries[0]).toMatchObject({
    next: ["second\n- nested", "third"],
    decisions: ["one", "two"],
    lessons: ["no — header", "at — all"],
    context: [["long", ...many].join("\n- "), "short"],
    findings: many,
    issues: many.map((text) => `${text} — x`),
  });
});

it("maps the sections of SESSION_MEMORY.md and HANDOFF.md", async () => {
  expect((await imported("SESSION_MEMORY.md", SESSION)).entries).toMatchObject([
    {
      createdAt: "2025-11-23T15:45:32+00:00",
      title: "Paging the orders list",
      decisions: ["**[15:30]** Use cursors, as offsets drift"],
      context: ["Orders are never deleted"],
      patterns: ["Review", "Review"],
      questions: [],
      next: ["Wire up the last page"],
      git: { branch: "main", head: "a7b427b", unavailable: { changes: expect.any(String) } },
      imported: { format: "session", text: SESSION.trim() },
    },
  ]);
  expect((await imported("renamed.md", HANDOFF)).entries).toMatchObject([
    {
      createdAt: "2026-07-31T21:21:00-07:00",
      title: "Finish the exporter",
      status: "Half of the columns are done.",
      decisions: ["Stream the rows"],
      next: ["Add the totals"],
      git: { head: "d933532", unavailable: { branch: expect.any(String) } },
      imported: { format: "handoff", text: HANDOFF.trim() },
    },
  ]);
});

describe.each(Object.entries(FILES))("%s as people save it", (name, text) => {
  const retyped = {
    "- for —": text.replaceAll("—", "-"),
    "upper-case headings": text.replace(/^#.*/gm, (line) => line.toUpperCase()),
    "slashes in dates": text.replace(/(\d{4})-(\d\d)-(\d\d)(?=[ T,])(?!, quoted)/g, "$1/$2/$3"),
    "no-break spaces": text.replaceAll(" ", "\u00a0"),
    "a BOM further down": text.replace(/\n(?=#)/g, "\n\ufeff"),
    "other bullets": text.replace(/^- /gm, "* "),
  };

  it("gives the clean file's entries, and adds nothing to them", async () => {
    const { repo, source } = await imported(name, text);
    const copies = [
      ...Object.values(RESAVED).map((resave) => resave(text)),
      ...Object.values(retyped),
    ];
    const paths = copies.map((copy, at) => repo.write(`${at}/${name.toLowerCase()}`, copy));
    const before = repo.fingerprints();
    const { sources } = await importIn(repo, paths);
    expect(sources.map(({ added, present }) => [added, present])).toEqual(
      copies.map(() => [0, source.added]),
    );
    expect(repo.fingerprints()).toEqual(before);
  });

  it("stores the same from UTF-16 with CRLF", async () => {
    const [clean, wide] = await Promise.all([
      imported(name, text),
      imported(name, RESAVED["UTF-16LE"](text)),
    ]);
    expect(wide.entries).toEqual(clean.entries);
  });
});

describe("dates", () => {
  const blocks = (...dates: string[]) =>
    dates.map((date) => `## State Snapshot (${date}, s — ${date})\n- x\n`).join("\n");

  it("never guesses between day and month", async () => {
    const repo = await scratchRepo();
    repo.write("MEMORY.md", blocks("2026-05-01", "03/04/2026"));
    await expect(importIn(repo, "MEMORY.md")).rejects.toThrow(
      "the date '03/04/2026' on line 4 of 'MEMORY.md' may be 2026-04-03 or 2026-03-04",
    );
    const days = async (dateOrder?: "mdy") => {
      const { sources } = await importIn(repo, "MEMORY.md", { dateOrder, dryRun: true });
      return sources[0].taken.map(({ createdAt }) => createdAt.slice(0, 10));
    };
    expect(await days("mdy")).toEqual(["2026-03-04", "2026-05-01"]);
    repo.write("MEMORY.md", blocks("25/04/2026", "03/04/2026"));
    expect(await days()).toEqual(["2026-04-03", "2026-04-25"]);
    repo.write("MEMORY.md", blocks("2026-02-30"));
    await expect(days()).rejects.toThrow("not on the calendar");
    expect(await titlesOf(repo)).toEqual([]);
  });

  it("says what stands in for a missing one, and touching the file adds nothing", async () => {
    const repo = await scratchRepo();
    const then = new Date("2024-02-03T04:05:06Z");
    utimesSync(repo.write("HANDOFF.md", "# Handoff\nLoose notes\n"), then, then);
    await importIn(repo, "HANDOFF.md");
    expect(repo.warnings).toEqual([expect.stringContaining("modification time stands in")]);
    utimesSync(repo.path("HANDOFF.md"), new Date(), new Date());
    expect((await importIn(repo, "HANDOFF.md")).added).toBe(0);

    repo.write("HANDOFF.md", "# Handoff\nCommitted notes\n");
    await repo.git("add", "HANDOFF.md");
    await repo.git("commit", "--quiet", "-m", "Hand off", "--date=2025-01-02T03:04:05+01:00");
    await importIn(repo, "HANDOFF.md");
    repo.write("HANDOFF.md", "# Handoff\nDated by the user\n");
    await importIn(repo, "HANDOFF.md", { date: new Date("2026-01-01T00:00:00Z") });
    expect(
      (await entriesOf(repo)).map((each) => [each.createdAt, each.imported?.dateInferred]),
    ).toEqual([
      ["2026-01-01T00:00:00+00:00", undefined],
      ["2025-01-02T03:04:05+01:00", "the file's last commit"],
      ["2024-02-03T04:05:06+00:00", "the file's modification time"],
    ]);
  });
});

it("makes snapshot.md and untracked notes private, unless told otherwise", async () => {
  const repo = await scratchRepo();
  await repo.commit("Add notes", { "snapshot.md": SNAPSHOTS, "MEMORY.md": MEMORY });
  repo.write("HANDOFF.md", HANDOFF);
  const privacy = async (choice?: boolean) => {
    const paths = ["snapshot.md", "MEMORY.md", "HANDOFF.md"];
    const { sources } = await importIn(repo, paths, { dryRun: true, private: choice });
    return sources.map(({ taken }) => taken[0].private);
  };
  expect(await privacy()).toEqual([true, false, true]);
  expect(await privacy(true)).toEqual([true, true, true]);
  expect(await privacy(false)).toEqual([false, false, false]);
});
