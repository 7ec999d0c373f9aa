import * as fs from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { purgeCheckpoints } from "../../src/index.js";
import { passTime } from "../support/clock.js";
import { scratchRepo } from "../support/scratch.js";
import { age, holds, stored } from "./store.js";
import {
  briefOf,
  contentsOf,
  restoreIn,
  saveIn,
  sectionOf,
  statesIn,
  STORE,
  wipe,
} from "./support.js";

describe("capture", () => {
  it("keeps work privately and out of git's objects, but no ignored file or projection", async () => {
    const repo = await scratchRepo();
    await repo.commit("Ignore", { ".gitignore": "*.log\n" });
    await repo.checkpoint("Rendered", "--render", "snapshot", "--render", "memory");
    for (const name of [".env", "debug.log"]) repo.write(name, name);
    expect((await saveIn(repo)).rescue?.files).toBe(1);
    expect([".env", "debug.log", "Rendered"].map((text) => holds(repo, text))).toEqual([
      true,
      false,
      false,
    ]);
    const oid = await repo.git("hash-object", ".env");
    expect((await repo.exec("git", "cat-file", "-e", oid)).status).toBe(1);
    for (const path of [STORE, ...stored(repo)])
      expect(fs.statSync(repo.path(path)).mode & 0o77).toBe(0);
  });

  it("keeps what a person wrote in a file with a projection's name", async () => {
    const repo = await scratchRepo();
    await repo.commit("Notes", { "MEMORY.md": "# Notes\n\nBy hand.\n" });
    await repo.checkpoint("Rendered", "--render", "memory");
    expect((await saveIn(repo)).rescue).toBeUndefined();
    fs.appendFileSync(repo.path("MEMORY.md"), "More by hand.\n");
    for (const name of ["lib/MEMORY.md", "snapshot.md"]) repo.write(name, "Never rendered.\n");
    const before = contentsOf(repo);
    await saveIn(repo);
    await wipe(repo);
    await restoreIn(repo);
    expect(contentsOf(repo)).toEqual(before);
  });

  it("keeps text beside and inside rendered blocks, and conversation files of other hands", async () => {
    const repo = await scratchRepo();
    const response = repo.write("../response", "Line ends\r\nof both\nkinds\n");
    await repo.checkpoint("Rendered", "--conversation", "parser", "--response-file", response);
    for (const name of ["snapshot", "session", "quick-start", "conversations"])
      await repo.ok("render", name);
    expect((await saveIn(repo)).rescue).toBeUndefined();
    const edited = [
      "snapshot.md",
      "docs/SESSION_MEMORY.md",
      ".scratch/CONVERSATIONS.md",
      ".scratch/parser/CONVERSATION.md",
    ];
    for (const name of edited) fs.appendFileSync(repo.path(name), "\nBy hand.\n");
    const quickStart = "docs/QUICK_START_NEXT_SESSION.md";
    repo.write(quickStart, repo.read(quickStart).replace("None currently", "By hand."));
    const added = [
      "snapshot-archive.md",
      ".scratch/mine/CONVERSATION.md",
      ".scratch/_conversations/sessions/mine.md",
      ".scratch/_conversations/notes.txt",
    ];
    for (const name of added) repo.write(name, "By hand.\n");
    repo.write(".scratch/_conversations/.write-lock/owner", "a lock");
    await saveIn(repo);
    await wipe(repo);
    const { files } = await restoreIn(repo);
    expect(files.map(({ path }) => path)).toEqual([...edited, quickStart, ...added].sort());
    for (const { path } of files) expect(repo.read(path)).toContain("By hand.");
  });

  it("lets a purge reach the entry in a kept snapshot.md", async () => {
    const repo = await scratchRepo();
    const isQuoted = () => holds(repo, "Regretted");
    const { id } = await repo.checkpoint("Work", "--finding", "Regretted", "--render", "snapshot");
    fs.appendFileSync(repo.path("snapshot.md"), "By hand.\n");
    await saveIn(repo);
    expect(isQuoted()).toBe(true);
    await repo.ok("forget", id, "--purge", "--yes");
    expect(isQuoted()).toBe(false);
  });

  it("keeps hand-written text that is only staged, and names a file that is too large", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.rescueMaxFileSize", "100");
    repo.write("docs/SESSION_MEMORY.md", "By hand.\n");
    await repo.git("add", "docs");
    fs.rmSync(repo.path("docs/SESSION_MEMORY.md"));
    repo.write("MEMORY.md", "By hand.\n".repeat(20));
    expect((await saveIn(repo)).rescue).toMatchObject({
      files: 1,
      skipped: [{ path: "MEMORY.md" }],
    });
  });

  it("keeps a new file beside folders that are only too many together", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.rescueMaxFiles", "20");
    for (let at = 0; at < 30; at++) repo.write(`src/gen${at % 2}/${at}`, "generated");
    repo.write("src/lib/new.ts", "work");
    const { rescue } = await saveIn(repo);
    expect(rescue).toMatchObject({ files: 1, skippedFiles: 30 });
    expect(rescue?.skipped?.map(({ path }) => path)).toEqual(["src/gen0/", "src/gen1/"]);
  });

  it("keeps nothing for a savepoint, or when it is turned off", async () => {
    const repo = await scratchRepo();
    repo.write("a", "work");
    await saveIn(repo, { kind: "savepoint", title: "A thought" });
    await repo.git("config", "checkpoint.captureWorktree", "false");
    const { id } = await saveIn(repo, { title: "Work" });
    expect(stored(repo)).toEqual([]);
    await expect(restoreIn(repo, { name: id })).rejects.toThrow("capture was turned off");
  });

  it("names what the caps skip, at the save and in the brief, and keeps the small files", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.rescueMaxFileSize", "1k");
    await repo.git("config", "checkpoint.rescueMaxSize", "1k");
    await repo.git("config", "checkpoint.rescueMaxFiles", "5");
    repo.write("a-huge", "x".repeat(2000));
    repo.write("b-large", "x".repeat(1020));
    repo.write("src/mine.ts", "my work");
    for (let at = 0; at < 12; at++) repo.write(`src/vendor/${at % 4}/${at}.js`, "");
    await saveIn(repo, { title: "Work" });
    const named =
      "12 files in src/vendor/ (past checkpoint.rescueMaxFiles); b-large (past checkpoint.rescueMaxSize); a-huge (past checkpoint.rescueMaxFileSize)";
    expect(repo.warnings).toEqual([`not kept for rescue: ${named}`]);
    expect(sectionOf(await briefOf(repo), "Gaps")).toContain(named);
    expect(await statesIn(repo)).toMatchObject({ "a-huge": "unchanged" });
    await wipe(repo);
    expect(await statesIn(repo)).toMatchObject({ "a-huge": "lost", "src/mine.ts": "lost" });
    expect(await briefOf(repo)).toContain("It cannot be restored");
    await restoreIn(repo);
    expect(repo.read("src/mine.ts")).toBe("my work");
  });

  it("passes over a repository inside the work tree", async () => {
    const repo = await scratchRepo();
    await repo.git("init", "--quiet", "inner");
    repo.write("inner/file", "theirs");
    await saveIn(repo, { title: "Work" });
    expect(repo.warnings).toEqual(["not kept for rescue: inner/ (another repository)"]);
    expect(await briefOf(repo)).not.toContain("lost");
  });

  it("still saves, and says so, when the store cannot be written", async () => {
    const repo = await scratchRepo();
    repo.write("a", "work");
    repo.write(STORE, "a file in the folder's place");
    const { id } = await saveIn(repo, { title: "Work" });
    expect(repo.warnings).toEqual([expect.stringContaining("files were not kept")]);
    const brief = await briefOf(repo);
    expect(brief).toContain(id);
    expect(sectionOf(brief, "Gaps")).toContain("not kept");
  });

  it("notices a large file that changed but kept its size and time", async () => {
    const repo = await scratchRepo();
    const path = repo.write("large", "a".repeat(200_000));
    fs.utimesSync(path, 1000, 1000);
    passTime(2100);
    await saveIn(repo);
    expect(repo.exists(`${STORE}/hashes`)).toBe(true);
    fs.utimesSync(repo.write("large", "b".repeat(200_000)), 1000, 1000);
    await saveIn(repo);
    await wipe(repo);
    await restoreIn(repo);
    expect(repo.read("large")).toBe("b".repeat(200_000));
  });
});

describe("expiry", () => {
  it("takes old content, but not what a newer checkpoint reuses", async () => {
    const repo = await scratchRepo();
    repo.write("kept", "reused");
    repo.write("dropped", "expires");
    const old = await saveIn(repo, { title: "Old" });
    fs.rmSync(repo.path("dropped"));
    age(repo, 29);
    await saveIn(repo);
    expect(holds(repo, "expires")).toBe(true);
    age(repo, 31);
    await saveIn(repo);
    expect([holds(repo, "reused"), holds(repo, "expires")]).toEqual([true, false]);
    await expect(restoreIn(repo, { name: old.id })).rejects.toThrow("expired");
    expect(await statesIn(repo, { name: old.id })).toEqual({ kept: "unchanged", dropped: "lost" });
  });

  it("empties a large store, also with a clean tree", async () => {
    const repo = await scratchRepo();
    for (let at = 0; at < 1500; at++) repo.write(`${STORE}/${String(at).padStart(40, "0")}`, "x");
    age(repo, 3);
    await repo.git("config", "checkpoint.rescueDays", "2");
    await saveIn(repo);
    expect(stored(repo)).toEqual([`${STORE}/measured`]);
  });
});

describe("purge", () => {
  it("removes an entry's content but for what another holds, or any that has a text", async () => {
    const repo = await scratchRepo();
    repo.write("both", "shared hunter2");
    repo.write("first", "only here");
    const first = await saveIn(repo);
    fs.rmSync(repo.path("first"));
    repo.write("wide", Buffer.from("a hunter2", "utf16le"));
    await saveIn(repo);
    const purge = async (target, options = {}) =>
      purgeCheckpoints(await repo.open(), target, options);
    expect(await purge({ id: first.id })).toMatchObject({ rescuedFiles: 2, rescuedFilesKept: 1 });
    expect([holds(repo, "only here"), holds(repo, "shared hunter2")]).toEqual([false, true]);
    const confirm = vi.fn(() => true);
    expect(await purge({ matching: "hunter2" }, { confirm })).toMatchObject({ rescuedFiles: 2 });
    expect(confirm.mock.calls).toMatchObject([[{ rescuedFiles: 2 }]]);
    expect(holds(repo, "shared hunter2")).toBe(false);
  });
});
