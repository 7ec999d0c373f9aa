import { cpSync, readdirSync, statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { entryNumber, plant } from "../support/records.js";
import { afterPruning, everyObject, Member, scratchTeam } from "./team.js";

// No rule knows its shape, so it reaches the remote.
const SECRET = 'open "sesame" now';
const WORD = "sesame";

function filesHolding(member: Member) {
  const names = readdirSync(member.path(".git"), { recursive: true }) as string[];
  return names.filter(
    (name) =>
      statSync(member.path(".git", name)).isFile() && member.bytes(`.git/${name}`).includes(WORD),
  );
}

/** Ends an agent's turn, which only spools its response when there was a save just before. */
async function spool(member: Member, response: string) {
  const turn = { session_id: "one", cwd: member.dir, hook_event_name: "Stop" };
  const input = JSON.stringify({ ...turn, last_assistant_message: response });
  await member.ok("hook", "turn", { input });
}

describe("forget", () => {
  it("hides an entry for everyone, is its author's alone, and is not undone by a stale clone", async () => {
    const { join } = await scratchTeam();
    const [a, b] = await Promise.all([join("a"), join("b")]);
    const { id } = await a.save("Mistake");
    const stale = new Member(a.path("../stale"), a.env);
    cpSync(a.dir, stale.dir, { recursive: true });
    await a.push();
    await b.pull();
    await expect(b.forget(id)).rejects.toThrow("only its author");
    await expect(b.purge({ id })).rejects.toThrow("only its author");
    expect(await a.ok("forget", id.slice(0, 6))).toBe(`Forgot ${id} Mistake\n`);
    await a.push();
    await stale.push();
    await b.pull();
    for (const member of [a, b, stale]) {
      expect(await member.titles()).toEqual([]);
      expect((await member.exec("git", "notes", "--ref=checkpoints", "show")).stdout).toBe("");
    }
  });
});

describe("purge", () => {
  it("erases a text here, on the remote and for teammates, and keeps the rest", async () => {
    const { remote, join } = await scratchTeam();
    const [a, laptop, b] = await Promise.all([join("a"), join("a"), join("b")]);
    const kept = [await a.save("Before")];
    a.write("notes.txt", `${SECRET}\n`);
    const titled = await a.save(`Found ${SECRET}`);
    const corrected = await a.save("Corrected", { private: true, response: `say ${SECRET}` });
    await a.amend(corrected.id, { response: "harmless" });
    await a.forget(corrected.id);
    for (const title of ["After", "Later", "Last"]) kept.push(await a.save(title));
    await spool(a, SECRET);
    a.write(".git/checkpoint/damaged/abc/response.md", SECRET);
    a.write(".git/checkpoint/hook-failures/post-commit.output", SECRET);
    await a.push();
    await laptop.save("From the laptop");
    await laptop.push();
    await b.pull();
    await a.ok("render", "snapshot");
    expect(filesHolding(a)).not.toEqual([]);

    const refused = await a.run("forget", "--purge", "--matching", "-", { input: SECRET });
    expect(refused).toMatchObject({ status: 129, stderr: expect.stringContaining("--yes") });
    const report = await a.ok("forget", "--purge", "--matching", "-", "--yes", {
      input: `${SECRET}\r\n`,
    });

    expect(report).toMatch(
      new RegExp(
        `^Purged 2 checkpoints \\(${titled.id}, ${corrected.id}\\), 1 damaged record, \\d rescued files?, 1 spooled`,
      ),
    );
    for (const advice of [
      "  snapshot.md\n",
      "git checkpoint push origin",
      "git gc --prune=now",
      "cannot recall",
      "forks",
    ]) {
      expect(report).toContain(advice);
    }
    expect(report).not.toContain(WORD);
    expect((await a.entries()).map(({ id }) => id)).toEqual(kept.map(({ id }) => id).reverse());
    expect(await afterPruning(a)).not.toContain(WORD);
    await a.pull();
    expect((await a.push()).purged).toEqual([titled.id]);
    await Promise.all([b.pull(), laptop.pull()]);
    for (const member of [a, b, laptop]) {
      expect(await member.titles()).toEqual([
        "After",
        "Before",
        "From the laptop",
        "Last",
        "Later",
      ]);
      expect(await afterPruning(member)).not.toContain(WORD);
      expect(filesHolding(member)).toEqual([]);
      expect(member.warnings).toEqual([]);
    }
    expect(await afterPruning(remote)).not.toContain(WORD);
    expect((await a.run("forget", "--purge", "--matching", "-", { input: SECRET })).status).toBe(1);
  });

  it("advises rendering again when the entry was in a conversation", async () => {
    const a = await (await scratchTeam()).join("a");
    const { id } = await a.save("Short", { conversations: [{ id: "topic" }] });
    expect(await a.ok("forget", id, "--purge", "--yes")).toContain("render conversations\n");
  });

  it("finds a spooled text whatever its line endings", async () => {
    const a = await (await scratchTeam()).join("a");
    await a.save("Start");
    await spool(a, `open\r\n${WORD}`);
    expect((await a.purge({ matching: `open\n${WORD}` })).spools).toBe(1);
    expect(filesHolding(a)).toEqual([]);
  });

  it("is not undone by the machine that made the entry, or by an old ref put back", async () => {
    const { remote, join } = await scratchTeam();
    const [a, laptop, b] = await Promise.all([join("a"), join("a"), join("b")]);
    const { id } = await a.save(SECRET);
    const { ref } = await a.push();
    await remote.git("update-ref", "refs/backup", ref);
    await laptop.pull();
    await laptop.purge({ id });
    await laptop.push();
    await a.save("Innocent");
    await a.push();
    await b.pull();
    expect(await remote.git("log", "--patch", ref)).not.toContain(WORD);
    expect(a.warnings).toEqual([expect.stringContaining("private log still holds its text")]);

    await remote.git("update-ref", ref, "refs/backup");
    await remote.git("update-ref", "-d", "refs/backup");
    await b.pull();
    expect(await b.titles()).toEqual(["Innocent"]);
    expect(await afterPruning(b)).not.toContain(WORD);
    await a.purge({ id });
    await a.push();
    expect(await remote.git("log", "--format=%s", ref)).toBe(
      `Forget ${id}\nForget ${id}\nInnocent`,
    );
    expect(await afterPruning(a)).not.toContain(WORD);
  });

  it("keeps the saves that race it, and records that it cannot read", async () => {
    const { join } = await scratchTeam();
    const a = await join("a");
    const { id } = await a.save(SECRET);
    const many = Array.from({ length: 300 }, (_, at) => entryNumber(at));
    await plant(await a.open(), "refs/checkpoints/log", [
      ...many,
      { ...entryNumber(300), format: 2, title: "Newer" },
    ]);
    await a.git("update-ref", "refs/backup", "refs/checkpoints/log");
    let purging = true;
    const purge = a.purge({ id }).finally(() => (purging = false));
    const saved: string[] = [];
    while (purging && saved.length < 30) saved.push((await a.save("Racing")).id);
    expect(await purge).toMatchObject({ heldByRefs: ["refs/backup"] });
    expect((await a.entries()).map((entry) => entry.id).sort()).toEqual(
      [...saved, ...many.map((entry) => entry.id)].sort(),
    );
    await a.git("update-ref", "-d", "refs/backup");
    expect(await afterPruning(a)).toContain("Newer");
    expect(await everyObject(a)).not.toContain(WORD);
  });

  it("finishes when it is run again after being cut short", async () => {
    const { join } = await scratchTeam();
    const a = await join("a");
    const { id, createdAt } = await a.save(SECRET);
    const tombstone = {
      format: 1,
      id: "k".repeat(16),
      kind: "tombstone",
      createdAt,
      target: id,
      purge: true,
    };
    await plant(await a.open(), "refs/checkpoints/log", [tombstone]);
    await a.purge({ id: id.slice(0, 6) });
    await a.purge({ id });
    expect(await a.git("rev-list", "--count", "refs/checkpoints/log")).toBe("1");
    expect(await afterPruning(a)).not.toContain(WORD);
  });

  it("finds a text of several lines however its file was saved", async () => {
    const a = await (await scratchTeam()).join("a");
    const { id } = await a.save("Key", { response: "first line\r\nsecond line\r\n" });
    expect((await a.purge({ matching: "first line  \rsecond line  \r" })).ids).toEqual([id]);
  });

  it("refuses a text that would match almost anything", async () => {
    const a = await (await scratchTeam()).join("a");
    await expect(a.purge({ matching: "\n" })).rejects.toThrow("empty");
    await expect(a.purge({ matching: "id" })).rejects.toThrow("too short");
  });
});
