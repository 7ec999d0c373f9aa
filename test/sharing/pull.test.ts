import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { entryNumber, plant } from "../support/records.js";
import { authorKey } from "../support/stored.js";
import { scratchTeam } from "./team.js";

const MAX_RECORD_BYTES = 16 * 2 ** 20;
const refOf = (who: string) => `refs/checkpoints/shared/${authorKey(`${who}@example.com`)}`;

describe("pull", () => {
  it("says what is new and from whom, and notes it, also without the commits", async () => {
    const { remote, join } = await scratchTeam();
    await remote.git("config", "uploadpack.allowFilter", "true");
    const a = await join("a");
    const b = await join("b", `file://${remote.dir}`, "--depth=1", "--filter=blob:none");
    const first = await a.save("On main");
    await a.commit("Never pushed");
    const second = await a.save("Ahead");
    await a.push();
    expect(await b.ok("pull")).toBe(
      `From Developer A <a@example.com> (${authorKey("a@example.com")}): 2 new checkpoints\n` +
        `  ${second.id} Ahead\n  ${first.id} On main\n`,
    );
    expect(await b.git("notes", "--ref=checkpoints", "show")).toBe(`${first.id} On main`);
    expect(await b.ok("pull")).toBe("Nothing new on origin\n");
    expect((await b.push()).sent).toEqual([]);
  });

  it("keeps what a remote lost, and the author's next push restores it", async () => {
    const { remote, join } = await scratchTeam();
    const [a, laptop, b] = await Promise.all([join("a"), join("a"), join("b")]);
    await a.save("One");
    const gone = await a.save("Forgotten");
    await a.push();
    await laptop.save("Two");
    await laptop.push();
    await Promise.all([a.pull(), b.pull()]);

    await remote.git("update-ref", refOf("a"), `${refOf("a")}~2`);
    await plant(await remote.open(), refOf("a"), [entryNumber(1)]);
    await b.pull();
    await remote.git("update-ref", "-d", refOf("a"));
    await b.pull();
    expect(b.warnings).toEqual([
      expect.stringContaining("rewound, losing 2 records"),
      expect.stringContaining("deleted"),
    ]);
    expect(await b.titles()).toEqual(["Entry 1", "Forgotten", "One", "Two"]);

    await a.forget(gone.id);
    await a.push();
    const c = await join("c");
    await Promise.all([b.pull(), c.pull()]);
    expect(await c.titles()).toEqual(["One", "Two"]);
    expect(await b.titles()).toEqual(["Entry 1", "One", "Two"]);
  });

  it("skips what it cannot read, and lets nobody touch another's entries", async () => {
    const { remote, join } = await scratchTeam();
    const [a, b] = await Promise.all([join("a"), join("b")]);
    const [own, other] = [await a.save("Mine"), await b.save("Theirs")];
    await b.push();
    const header = { format: 1, createdAt: own.createdAt };
    const bare = await remote.open();
    await plant(bare, refOf("c"), [
      "not JSON",
      entryNumber(1, { title: "x".repeat(MAX_RECORD_BYTES) }),
      { ...entryNumber(2), format: 2 },
      entryNumber(3, { id: own.id, title: "Shadow" }),
      { ...header, id: "k".repeat(16), kind: "tombstone", target: own.id, purge: true },
      { ...header, id: "l".repeat(16), kind: "tombstone", target: other.id, purge: true },
      {
        ...header,
        id: "m".repeat(16),
        kind: "amendment",
        target: other.id,
        changes: { title: "Forged" },
      },
      entryNumber(4, { title: "Loud \u001b[2J", author: { name: "\u001b]0;x\u0007", email: "" } }),
    ]);
    await remote.git("update-ref", "refs/checkpoints/shared/nested/name", "HEAD");
    await remote.git("update-ref", "refs/checkpoints/shared/tree", "HEAD^{tree}");

    const { status, stdout, stderr } = await a.run("pull");

    expect(status).toBe(0);
    expect(stdout + stderr).not.toMatch(/[\u001b\u0007]/);
    for (const reason of [
      "not a JSON object",
      "larger than",
      "upgrade git-checkpoint",
      "not named by",
      "not a log",
    ]) {
      expect(stderr).toContain(reason);
    }
    expect(await a.titles()).toEqual(["Loud \u001b[2J", "Mine", "Theirs"]);
  });

  it("survives records with any value in any field", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const head = await a.git("rev-parse", "HEAD");
    const target = entryNumber(0).id;
    const models = [
      {
        git: { head, changes: [{ status: "??", path: "../x" }] },
        conversations: [{ id: "x", parents: [target] }],
      },
      { kind: "amendment", target, changes: { next: ["x"], conversations: [{ id: "x" }] } },
      { kind: "link", commit: head, entries: [target], combined: [] },
      { kind: "tombstone", target: entryNumber(1).id, purge: true },
    ];
    const fields = [
      ...new Set([entryNumber(0), ...models].flatMap(Object.keys)),
      "target",
      "problem",
      "sharedBy",
      "private",
      "responseInfo",
      "__proto__",
    ];
    const mutation = fc.tuple(
      fc.constantFrom(...models),
      fc.constantFrom(...fields),
      fc.oneof(fc.jsonValue(), fc.constantFrom(target, "", -1)),
    );
    const records = fc
      .sample(mutation, { seed: 9, numRuns: 600 })
      .map(([model, field, value], at) => {
        const text = JSON.stringify({ ...entryNumber(at + 2), ...model, [field]: value });
        return at % 10 === 0 ? text.slice(0, at % text.length) : text;
      });
    await plant(await remote.open(), refOf("c"), [entryNumber(0), ...records, entryNumber(999)]);

    const { authors } = await a.pull();

    expect(authors[0]?.skipped).toBeGreaterThan(100);
    expect(await a.titles()).toContain("Entry 999");
    for (const command of [
      ["log"],
      ["search", "Entry"],
      ["resume"],
      ["why", "HEAD"],
      ["conversation", "list"],
    ]) {
      expect(await a.run(...command), command[0]).toMatchObject({ status: 0 });
    }
    await a.save("Still works");
    expect((await a.push()).sent).toHaveLength(1);
  });
});
