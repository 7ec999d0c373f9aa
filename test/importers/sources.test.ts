import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchRepo } from "../support/scratch.js";
import { entriesOf, HANDOFF, importIn, jsonl, MEMORY, RESAVED, SNAPSHOTS } from "./support.js";

const tag = (content: string, timestamp = "2026-03-01T10:00:00Z") =>
  `<Savepoint\n  protocol_version:3.1\n  category:decision\n  function:declaration\n  timestamp:${timestamp}\n  # ${content}\n/>\n`;

describe("savepoint tags", () => {
  it("are taken once, and a template is named", async () => {
    const repo = await scratchRepo();
    const text = `Notes\n\n${tag("Use cursors")}\n${tag("[what happened]", "[ISO 8601]")}`;
    await repo.commit("Add notes", { "notes.md": text });
    const [source] = (await importIn(repo, "notes.md")).sources;
    expect(source).toMatchObject({ added: 1, passedOver: [{ line: 11, what: "<Savepoint" }] });
    const [entry] = await entriesOf(repo);
    expect(entry).toMatchObject({ kind: "savepoint", title: "Use cursors" });
    expect(entry.private).toBeUndefined();
    expect(Date.parse(entry.createdAt)).toBe(Date.parse("2026-03-01T10:00:00Z"));
    const copies = Object.values(RESAVED).map((resave, at) => repo.write(`${at}.md`, resave(text)));
    expect(await importIn(repo, copies)).toMatchObject({ added: 0, present: copies.length });
  });

  it("say when their date is a stand-in, and take --date for it", async () => {
    const repo = await scratchRepo();
    const undated = (content: string) => tag(content).replace(/ +timestamp.*\n/, "");
    await importIn(repo, repo.write("a.md", undated("Guessed")));
    await importIn(repo, repo.write("b.md", undated("Given")), { date: new Date(0) });
    const [guessed, given] = await entriesOf(repo);
    expect(guessed.imported?.dateInferred).toBeDefined();
    expect([Date.parse(given.createdAt), given.imported?.dateInferred]).toEqual([0, undefined]);
    expect(repo.warnings).toEqual([expect.stringContaining("had no timestamp")]);
  });

  it("stay private when they come from chat history, even a tracked file", async () => {
    const repo = await scratchRepo();
    const message = (text: string) => ({ role: "assistant", content: [{ type: "text", text }] });
    await repo.commit("Add chats", {
      "session.jsonl": jsonl({
        parentUuid: null,
        type: "assistant",
        uuid: "1",
        sessionId: "s",
        message: message(tag("From an agent")),
      }),
      "conversations.json": JSON.stringify([
        { name: "Chat", chat_messages: [{ sender: "assistant", text: tag("From an export") }] },
      ]),
      "snapshot.md": SNAPSHOTS.replace("The race is gone.", tag("From a response")),
    });
    await importIn(repo, ".");
    const savepoints = (await entriesOf(repo)).filter(({ kind }) => kind === "savepoint");
    expect(Object.fromEntries(savepoints.map((entry) => [entry.title, entry.private]))).toEqual({
      "From an agent": true,
      "From an export": true,
      "From a response": true,
    });
  });
});

describe("a folder", () => {
  it("gives what its files hold, and names the others", async () => {
    const repo = await scratchRepo();
    repo.write("docs/MEMORY.md", MEMORY);
    repo.write("docs/.savepoints/2026-03-01__a.md", tag("Deep down"));
    repo.write("docs/node_modules/x/HANDOFF.md", HANDOFF);
    repo.write("docs/guide.md", "# Guide\n\n```\n# 📸 Snapshot — 2026-01-01 10:00\n```\n");
    repo.write("docs/data.jsonl", jsonl({ title: "A row of something else" }));
    symlinkSync(repo.path("docs"), repo.path("docs/loop"), "junction");
    const { added, sources } = await importIn(repo, "docs");
    expect(added).toBe(4);
    expect(sources.at(-1)?.passedOver.map(({ what }) => what)).toEqual(
      ["data.jsonl", "guide.md", "loop"].map((name) => join("docs", name)),
    );
  });
});

describe("the command", () => {
  it("says what a dry run would take and pass over, and writes nothing", async () => {
    const repo = await scratchRepo();
    repo.write("docs/MEMORY.md", MEMORY);
    const before = repo.fingerprints("..");
    const output = await repo.ok(
      "import",
      "--dry-run",
      "--date=2026-01-02",
      "MEMORY.md",
      "../README.md",
      {
        cwd: "docs",
      },
    );
    expect(output.replace(/[k-z]{16}/g, "<id>")).toBe(
      [
        "MEMORY.md (memory): would import 3 checkpoints, private",
        "  <id> 2026-06-20 00:00 Memory",
        "  <id> 2026-06-20 00:00 Cache designed",
        "  <id> 2026-06-20 00:00 Cache shipped (finally)",
        "  understood: 1 open question, 1 lesson, 1 context note, 2 findings or finished steps",
        "  kept only as text: Glossary; Mood",
        "../README.md (notes): would import 1 checkpoint",
        "  <id> 2026-01-02 00:00 Project",
        "  kept only as text, for 'show' and 'search': all of it\n",
      ].join("\n"),
    );
    expect(repo.fingerprints("..")).toEqual(before);
  });

  it("counts the files that a folder's import skips", async () => {
    const repo = await scratchRepo();
    repo.write("docs/TODO.md", "- Backfill\n");
    for (let at = 0; at < 30; at++) repo.write(`docs/page-${at}.md`, "# A page\n");
    const output = await repo.ok("import", "--dry-run", "docs");
    expect(output).toContain(
      "docs (folder): skipped 30 files\n  30: nothing that looks like notes",
    );
    expect(output).not.toContain("page-");
  });

  it("exits 1 when there is nothing to import, and 128 for a missing file", async () => {
    const repo = await scratchRepo();
    expect(await repo.run("import", repo.write("empty.md", "\n"))).toMatchObject({ status: 1 });
    const { status, stderr } = await repo.run("import", "nope.md");
    expect([status, stderr]).toEqual([128, expect.stringMatching(/^.*cannot read 'nope.md'.*\n$/)]);
    await expect(importIn(repo, "")).rejects.toThrow("cannot read ''");
  });
});
