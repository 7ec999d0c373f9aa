import { describe, expect, it } from "vitest";
import { listDecisions, resume, save } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { buildFirstRelease, hasFirstRelease } from "../support/release.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { entriesOf, HANDOFF, importIn, MEMORY, SESSION, SNAPSHOTS } from "./support.js";

const briefOf = async (repo: Scratch) => (await resume(await repo.open())).brief;
const inForce = async (repo: Scratch) =>
  (await collect(listDecisions(await repo.open()))).map(({ text }) => text).sort();
const take = (repo: Scratch, path: string, text: string) => importIn(repo, repo.write(path, text));

describe("a file that is imported again", () => {
  const record = (status: string, date = "2026-01-05") =>
    `# 2. Queue\n\nDate: ${date}\n\n## Status\n\n${status}\n\n## Decision\n\nUse Postgres.\n`;

  it("retires a decision that has been superseded, and brings it back if that is undone", async () => {
    const repo = await scratchRepo();
    const path = "docs/adr/0002-queue.md";
    await take(repo, path, record("Accepted"));
    expect(await inForce(repo)).toEqual(["2. Queue: Use Postgres."]);
    const { sources } = await take(repo, path, record("Superseded by 7", "2025-01-01"));
    expect(sources[0].understood).toMatchObject({ dropped: 1, retired: 1 });
    expect(await inForce(repo)).toEqual([]);
    expect(await take(repo, path, record("Accepted"))).toMatchObject({ added: 1 });
    expect(await inForce(repo)).toEqual(["2. Queue: Use Postgres."]);
    expect(await importIn(repo, path)).toMatchObject({ added: 0, present: 1 });
  });

  it("retires the records that a later one supersedes whole, though they say accepted", async () => {
    const repo = await scratchRepo();
    const adr = (name: string, more = "") =>
      `# ${name}\n\n## Status\n\nAccepted\n\n${more}\n\n## Decision\n\nUse it.\n`;
    await take(repo, "adr/0001-redis.md", adr("Redis"));
    repo.write("adr/0002-rest.md", adr("REST"));
    repo.write("adr/0003-grpc.md", adr("gRPC", "Supersedes [2. REST](0002-rest.md) and ADR-0001"));
    repo.write("adr/0004-web.md", adr("Web", "Supersedes ADR-0003 in part"));
    await importIn(repo, "adr");
    expect(await inForce(repo)).toEqual(["Web: Use it.", "gRPC: Use it."]);
    expect(await importIn(repo, "adr")).toMatchObject({ added: 0 });
  });

  it("drops the steps that have been ticked, down to the last", async () => {
    const repo = await scratchRepo();
    await take(repo, "TODO.md", "- [ ] Backfill\n- [ ] Reindex\n");
    await take(repo, "TODO.md", "- [x] Backfill\n- [ ] Reindex\n");
    expect(await briefOf(repo)).toContain("## Next\n- Reindex\n\n");
    await take(repo, "TODO.md", "- [x] Backfill\n- [x] Reindex\n");
    expect(await briefOf(repo)).toContain("## Next\n- All the stated steps are finished.");
  });

  it("does not revive what was retired by hand, nor share what was kept private", async () => {
    const repo = await scratchRepo();
    await repo.commit("Add notes", { "NOTES.md": "## Decisions\n- Use Redis\n" });
    await importIn(repo, "NOTES.md", { private: true });
    await save(await repo.open(), { title: "Moved on" }, { supersede: ["Redis"] });
    await take(repo, "NOTES.md", "Updated: 2999-01-01\n## Decisions\n- Use Redis\n- Use cursors\n");
    expect(await inForce(repo)).toEqual(["Use cursors"]);
    expect((await entriesOf(repo))[0].private).toBe(true);
  });

  it("retires a question that was taken out of a State Snapshot", async () => {
    const repo = await scratchRepo();
    await take(repo, "MEMORY.md", MEMORY);
    await take(repo, "MEMORY.md", MEMORY.replace("- Evict by size?", "None"));
    expect(await inForce(repo)).toEqual(["Never warm it twice", "Read this first."]);
  });

  it.runIf(hasFirstRelease)("adds nothing to what the first release took", SLOW, async () => {
    const repo = await scratchRepo();
    const files = {
      "HANDOFF.md": `${HANDOFF}\n## Session 2 (2026-08-02)\n- [x] Totals\n`,
      "SESSION_MEMORY.md": SESSION,
      "snapshot.md": SNAPSHOTS,
      "MEMORY.md": MEMORY.slice(MEMORY.indexOf("## State"), MEMORY.indexOf("## Glossary")),
    };
    const paths = Object.entries(files).map(([name, text]) => repo.write(name, text));
    await repo.exec(process.execPath, buildFirstRelease(), "import", ...paths);
    expect(await importIn(repo, paths)).toMatchObject({ added: 0, present: 6 });
  });
});

it("keeps any named file whole and searchable, even with a date that it cannot read", async () => {
  const repo = await scratchRepo();
  const text = "Date: 03/04/2026\n\nThe zeppelin hangar is cold.";
  await take(repo, "diary", text);
  expect((await entriesOf(repo))[0].imported?.text).toBe(text);
  expect(repo.warnings).toEqual([expect.stringContaining("unclear ('03/04/2026')")]);
  expect(await repo.ok("search", "zeppelin")).toContain("diary");
});

describe("after several imports, resume", () => {
  const note = (date: string, step: string, branch = "") =>
    `# Notes\nDate: ${date}\n${branch && `Branch: ${branch}\n`}## Next\n- ${step}\n`;

  it.each(["", "gone"])("takes the newest note, which names the branch %j", async (branch) => {
    const repo = await scratchRepo();
    await take(repo, "NOTES.md", note("2026-03-01", "New step", branch));
    await take(repo, "HANDOFF.md", note("2025-03-01", "Old step", "main"));
    await take(repo, "docs/adr/0001-a.md", "# Queue\n## Decision\nUse Postgres.\n");
    const brief = await briefOf(repo);
    expect(brief).toMatch(/- New step\n[^]*Use Postgres/);
    expect(brief).not.toContain("Old step");
  });

  it("holds to the decisions of a note whose branch was never here", async () => {
    const repo = await scratchRepo();
    await take(
      repo,
      "HANDOFF.md",
      `${note("2026-03-01", "Step", "gone")}## Decisions\n- Stream it\n`,
    );
    expect(await inForce(repo)).toEqual(["Stream it"]);
  });

  it("leaves another branch's note to that branch", async () => {
    const repo = await scratchRepo();
    await repo.git("branch", "other");
    await take(repo, "a.md", note("2026-03-01", "Other step", "other"));
    await take(repo, "b.md", note("2026-02-01", "Main step", "main"));
    expect(await briefOf(repo)).toContain("- Main step\n");
  });

  it("opens a memory bank with its active context, and takes steps from its progress", async () => {
    const repo = await scratchRepo();
    repo.write("memory-bank/activeContext.md", "# Active Context\n## Current Focus\nPaging\n");
    repo.write(
      "memory-bank/progress.md",
      "# Progress\n## What Works\n- Login\n## What's Left to Build\n- Export\n",
    );
    repo.write("memory-bank/techContext.md", "# Tech\n## Technical Constraints\n- Node 20\n");
    await importIn(repo, "memory-bank");
    expect(await briefOf(repo)).toMatch(
      /^# Paging\n[^]*## Next\n- Export \(from progress.md, [^]*Node 20/,
    );

    repo.write("memory-bank/activeContext.md", "# Active Context\n## Next Steps\n- Sort\n");
    await importIn(repo, "memory-bank");
    expect(await briefOf(repo)).toContain("## Next\n- Sort\n- Export (from progress.md)\n");
    const entry = await save(await repo.open(), {}, { done: ["sort"] });
    expect(entry.next).toEqual(["Export"]);
  });
});

describe("with nothing to resume", () => {
  it("offers pull and import only where they could help", async () => {
    const repo = await scratchRepo();
    expect(await briefOf(repo)).not.toMatch(/pull|import/);
    await repo.git("remote", "add", "origin", repo.path("missing"));
    repo.write("TODO.md", "- Backfill\n");
    repo.write("docs/adr/0001-a.md", "# Queue\n");
    expect(await briefOf(repo)).toMatch(
      /`git checkpoint import TODO.md docs\/adr`\n.*origin: `git checkpoint pull`/,
    );
  });

  it("offers what was saved before git init, until it is imported", async () => {
    const folder = scratchFolder();
    await save(await folder.open(), { title: "Before git", next: ["Backfill"] });
    await folder.git("init", "--quiet");
    const [, store] = /`git checkpoint import '?(.*?)'?`/.exec(await briefOf(folder));
    await save(await folder.open(), { title: "After git" });
    expect(await briefOf(folder)).toContain(store);
    expect(await importIn(folder, store)).toMatchObject({
      added: 1,
      sources: [{ format: "store" }],
    });
    expect((await entriesOf(folder)).map(({ title }) => title)).toContain("Before git");
    expect(await briefOf(folder)).not.toContain(store);
  });
});
