import { describe, expect, test } from "vitest";
import { amend, listConversations, save } from "../../src/index.js";
import { entryNumber, plant } from "../support/records.js";
import { fileOf, project, type Project } from "./support.js";

const states = async ({ read }: Project) =>
  (await read()).items.map(({ state, subject }) => `${state}: ${subject}`);

describe("a conversation", () => {
  test("carries forward what a save leaves out, and leads with the newest step", async () => {
    const work = await project();
    await work.say({ intent: "A smaller parser" }, { title: "Began", next: ["Lex", "Parse"] });
    await work.say({}, { decisions: ["Keep one module"] });
    await work.say({ done: ["lex"] }, { next: ["Benchmark"] });
    expect(await work.read()).toMatchObject({
      title: "Began",
      intent: "A smaller parser",
      lead: "Ready for agent: Benchmark",
      decisions: [{ text: "Keep one module" }],
    });
    expect(await states(work)).toEqual(["ready: Benchmark", "ready: Parse", "done: Lex"]);
  });

  test("goes through each status", async () => {
    const work = await project();
    const leadAfter = async (...args: Parameters<Project["say"]>) => {
      await work.say(...args);
      await work.render();
      expect(await work.validate()).toEqual([]);
      return (await work.read()).lead;
    };
    expect(await leadAfter({})).toBe("Ready for agent: Decide the next step");
    expect(await leadAfter({ status: "waiting-user", lead: "Ship it?" })).toBe(
      "Waiting for user: Ship it?",
    );
    expect(await leadAfter({ status: "waiting-external", lead: "Run 7", waitingFor: "CI" })).toBe(
      "Waiting for CI: Run 7",
    );
    expect(await leadAfter({ status: "parked", lead: "After June" })).toBe("Parked: After June");
    expect(await leadAfter({}, { findings: ["A note"] })).toBe("Parked: After June");
    expect(await leadAfter({}, { next: ["Lex"] })).toBe("Ready for agent: Lex");
    expect(await leadAfter({ status: "closed", lead: "Shipped", done: ["Lex"] })).toBe(
      "Closed: Shipped",
    );
    expect(await states(work)).toEqual(["done: Lex", "abandoned: Run 7", "abandoned: Ship it?"]);
  });

  test("refuses a contradiction, and an item that is unknown or ambiguous", async () => {
    const { say } = await project();
    await say({}, { next: ["Test the lexer", "Test the parser"] });
    await expect(say({ done: ["test"] })).rejects.toThrow("matches 2 items");
    await expect(say({ done: ["deploy"] })).rejects.toThrow("no unfinished item");
    await expect(say({ status: "closed" }, { next: ["More"] })).rejects.toThrow("cannot be closed");
    await expect(say({ status: "waiting-user" })).rejects.toThrow("nothing says for what");
    await expect(say({ id: "../up" })).rejects.toThrow("lowercase words");
  });

  test("answers conflict to a stale base, and saves nothing", async () => {
    const { say, read } = await project();
    const first = await say({ base: "absent" });
    await say({ base: first.id.slice(0, 6) });
    for (const base of [first.id, "absent"]) {
      await expect(say({ base })).rejects.toMatchObject({ status: "conflict", exitCode: 1 });
    }
    expect((await read()).entries).toHaveLength(2);
  });

  test("keeps the items of racing saves, and lets only one use a base", async () => {
    const work = await project();
    const steps = ["a", "b", "c", "d"].map((letter) => `Step ${letter}`);
    await Promise.all(steps.map((step) => work.say({}, { next: [step] })));
    const { items, sides, base } = await work.read();
    expect(items.map(({ subject }) => subject).sort()).toEqual(steps);
    expect(sides).toEqual([]);
    const racers = await Promise.allSettled(steps.map(() => work.say({ base })));
    expect(racers.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  });

  test("is not updated by an automatic save", async () => {
    const { say, read } = await project();
    expect(await say({}, { automatic: "watch", next: ["Lex"] })).not.toHaveProperty(
      "conversations",
    );
    expect(await read()).toBeUndefined();
  });

  test("drops what is resolved or superseded, even by a save outside it", async () => {
    const work = await project();
    await work.say({}, { next: ["Lex"], decisions: ["Use tabs", "Use LF"] });
    await work.say({ status: "waiting-user", lead: "Ship it?" }, { questions: ["Ship it?"] });
    await save(work.repo, {}, { resolve: ["ship"], supersede: ["tabs"] });
    await work.render();
    expect(await work.read()).toMatchObject({ status: "ready", questions: [] });
    expect(work.scratch.read(fileOf("parser"))).toContain("Use LF");
    expect(work.scratch.read(fileOf("parser"))).not.toMatch(/tabs|Ship it/);
  });

  test("closes the question that it waited on when that item is finished", async () => {
    const work = await project();
    await work.say({ status: "waiting-user", lead: "Ship it?" }, { questions: ["Ship it?"] });
    await work.say({ done: ["ship"] }, { next: ["Tag it"] });
    expect(await work.read()).toMatchObject({ status: "ready", questions: [] });
  });

  test("follows an amendment, in its place", async () => {
    const work = await project();
    const first = await work.say({}, { next: ["Lx"] });
    await work.say({}, { next: ["Parse"] });
    await amend(work.repo, first.id, { next: ["Lex"], conversations: [{ id: "parser" }] });
    expect(await states(work)).toEqual(["ready: Parse", "ready: Lex"]);
    expect((await work.read()).sides).toEqual([]);
  });

  test("stays one line of work when a checkpoint in the middle is forgotten", async () => {
    const work = await project();
    await work.say({}, { next: ["One"] });
    const middle = await work.say({}, { next: ["Two"] });
    await work.say({}, { next: ["Three"] });
    await work.forget(middle.id);
    expect(await states(work)).toEqual(["ready: Three", "ready: One"]);
    expect((await work.read()).sides).toEqual([]);
  });

  test("lists in the order of the index", async () => {
    const { repo, say } = await project();
    const at = (day: number) => ({ createdAt: `2026-01-0${day}T00:00:00+00:00` });
    await say({ id: "old" }, at(1));
    await say({ id: "asks", status: "waiting-user", lead: "Which?" }, at(2));
    await say({ id: "new-b" }, at(3));
    await say({ id: "new-a" }, at(3));
    await say({ id: "ended", status: "closed" }, at(4));
    const ids = (await listConversations(repo)).map(({ id }) => id);
    expect(ids).toEqual(["asks", "new-a", "new-b", "old", "ended"]);
  });
});

describe("a teammate's checkpoints", () => {
  const THEIRS = "refs/checkpoints/remotes/origin/0123456789abcdef";
  const theirs = (number: number, update: object, fields = {}) =>
    entryNumber(number, {
      author: { name: "B. Developer", email: "b@example.com" },
      conversations: [{ id: "parser", ...update }],
      ...fields,
    });

  test("show as a second side until a save reconciles them", async () => {
    const work = await project();
    const base = await work.say({}, { next: ["Lex"] });
    await work.say({}, { private: true });
    const mine = await work.say({}, { next: ["Mine"] });
    const closing = { status: "closed", lead: "Dropped", parents: [base.id], depth: 9 };
    await plant(work.repo, THEIRS, [theirs(1, closing)]);
    const forked = await work.read();
    expect(forked.sides.map(({ lead }) => lead)).toEqual([
      "Ready for agent: Mine",
      "Closed: Dropped",
    ]);
    expect(await states(work)).toEqual(["ready: Mine", "abandoned: Lex"]);
    await work.render();
    expect(await work.validate()).toEqual([]);
    expect(work.scratch.read(fileOf("parser"))).toMatch(/## Unreconciled sides[^]*B\. Developer/);
    await expect(work.say({ base: mine.id })).rejects.toThrow("conflict");
    await work.say({ base: forked.base });
    await work.render();
    expect((await work.read()).sides).toEqual([]);
    expect(work.scratch.read(fileOf("parser"))).not.toContain("Unreconciled");
  });

  test("cannot choose a path, or make the tree invalid", async () => {
    const work = await project();
    const document = "---\nmanaged_by: conversation-continuity\n---\n[a](gone)\n\u001b[2J```\n";
    const file = (name: string) => ({ checkpointFile: { name, document } });
    await plant(work.repo, THEIRS, [
      theirs(1, { id: "../../outside" }),
      theirs(2, { id: "_conversations" }),
      theirs(3, { document }, file("../../../README.md")),
      theirs(4, { document }, file("2026-07-21T143000-0700-claude.md")),
    ]);
    const before = work.scratch.at("..").fingerprints(".", /\.git[\\/]|\.scratch/);
    await work.render();
    expect(work.indexed()).toEqual(["parser"]);
    expect(work.scratch.at("..").fingerprints(".", /\.git[\\/]|\.scratch/)).toEqual(before);
    expect(await work.validate()).toEqual([]);
    expect(Object.values(work.files()).join()).not.toContain("\u001b");
  });
});
