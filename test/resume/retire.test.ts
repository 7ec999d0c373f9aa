import { expect, it } from "vitest";
import { amend } from "../../src/index.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { LOG_REF, sha256 } from "../support/stored.js";
import { briefOf, resumeIn, saveIn } from "./support.js";

const inForce = async (repo: Scratch, name?: string) =>
  (await resumeIn(repo, { name })).items.map(({ text }) => text).sort();

it("retires by the handle in the brief, or by unique words", async () => {
  const repo = await scratchRepo();
  const questions = ["Which cache size?", "Which café?", "Question 4", "Question 42"];
  await saveIn(repo, { title: "Start", questions, decisions: ["Use Redis", "Use tabs"] });
  const [, handle = ""] = /\[(d-\w+)\] Use Redis/.exec(await briefOf(repo)) ?? [];
  await repo.ok(
    "--resolve",
    "CAFE",
    "--resolve",
    "question 4",
    "--supersede",
    handle,
    "--decision",
    "Use SQLite",
  );
  expect(await inForce(repo)).toEqual([
    "Question 42",
    "Use SQLite",
    "Use tabs",
    "Which cache size?",
  ]);
  expect(await briefOf(repo)).toMatch(/^# Start\n/);
});

it("saves nothing when the words fit no item, or several", async () => {
  const repo = await scratchRepo();
  await saveIn(repo, { questions: ["Which cache?", "Which port?"], decisions: ["Use tabs"] });
  await expect(saveIn(repo, {}, { resolve: ["which"] })).rejects.toThrow(
    `q-${sha256("which port?").slice(0, 5)}`,
  );
  await expect(saveIn(repo, {}, { resolve: ["tabs"] })).rejects.toThrow("no open question");
  await expect(saveIn(repo, {}, { supersede: [" "] })).rejects.toThrow("empty");
  expect(await repo.git("rev-list", "--count", LOG_REF)).toBe("1");
});

it("retires every repeat, and lets a question be asked again", async () => {
  const repo = await scratchRepo();
  await saveIn(repo, { questions: ["Which port?"] });
  await saveIn(repo, { questions: ["which  port?"] });
  await saveIn(repo, {}, { resolve: ["port"] });
  expect(await inForce(repo)).toEqual([]);
  await saveIn(repo, { questions: ["Which port?"] });
  expect(await inForce(repo)).toEqual(["Which port?"]);
});

it("reaches an earlier session and a conversation's own items, also by an amendment", async () => {
  const repo = await scratchRepo();
  const conversations = [{ id: "api", questions: ["Which verb?", "Which path?"] }];
  const old = await saveIn(repo, { title: "Old", decisions: ["Use tabs"], conversations });
  const { id } = await saveIn(repo, { title: "New" }, { fresh: true, resolve: ["verb"] });
  await amend(await repo.open(), id, {}, { supersede: ["tabs"] });
  expect(await inForce(repo, old.id)).toEqual(["Which path?"]);
  expect(await inForce(repo, "api")).toEqual(["Which path?"]);
});

it("copies none of a private entry's words, and holds for teammates without its digest", async () => {
  const repo = await scratchRepo();
  const shareable = await saveIn(repo, { questions: ["Buy Initech?"] });
  await saveIn(repo, { questions: ["Buy Initech?"], private: true });
  const closing = await saveIn(repo, { title: "Settled" }, { resolve: ["Initech"] });
  expect(await repo.git("show", `${LOG_REF}:entry.json`)).not.toMatch(/initech/i);
  const retires = closing.retires?.map(({ kind, entry, index }) => ({ kind, entry, index }));
  const reader = await scratchRepo();
  await plant(await reader.open(), "refs/checkpoints/remotes/origin/0123456789abcdef", [
    { ...shareable, questions: ["Buy [redacted:name]?"] },
    { ...closing, retires },
  ]);
  expect(await inForce(reader)).toEqual([]);
});

it("does not retire what an amendment later put in an item's place", async () => {
  const repo = await scratchRepo();
  const asked = entryNumber(1, { questions: ["First?"] });
  const retires = [
    { kind: "question", entry: asked.id, index: 0, digest: sha256("first?").slice(0, 12) },
  ];
  const opened = await repo.open();
  await plant(opened, LOG_REF, [asked, entryNumber(2, { retires })]);
  await amend(opened, asked.id, { questions: ["Another?"] });
  expect(await inForce(repo)).toEqual(["Another?"]);
});

it("gives a short, true brief of 500 checkpoints", async () => {
  const repo = await scratchRepo();
  const sessionId = entryNumber(0).id;
  const entries = Array.from({ length: 500 }, (_, at) => {
    const entry = entryNumber(at - 1).id;
    const retires = ["question", "decision"].map((kind) => ({ kind, entry, index: 0 }));
    const lasting = (text: string) => (at === 0 ? [text] : []);
    return entryNumber(at, {
      ...{ sessionId, retires, next: [`Step ${at}`] },
      questions: [`Question ${at}?`, ...lasting("Never answered?")],
      decisions: [`Decision ${at}`, ...lasting("Still holds")],
    });
  });
  await plant(await repo.open(), LOG_REF, entries);
  expect(await inForce(repo)).toEqual([
    "Decision 499",
    "Never answered?",
    "Question 499?",
    "Still holds",
  ]);
  expect((await briefOf(repo)).length).toBeLessThan(800);
});

it("finds an old question and lesson under a flood of decisions, and owns up to the rest", async () => {
  const repo = await scratchRepo();
  const sessionId = entryNumber(0).id;
  const flood = Array.from({ length: 400 }, (_, at) =>
    entryNumber(at + 1, { sessionId, decisions: [`Decision ${at}`] }),
  );
  const first = entryNumber(0, {
    sessionId,
    questions: ["Old question?"],
    lessons: ["Old lesson"],
  });
  await plant(await repo.open(), LOG_REF, [first, ...flood]);
  const brief = await briefOf(repo);
  expect(brief).toMatch(/Old question\?[^]*Decision 399[^]*Old lesson/);
  const shown = brief.match(/Decision \d+$/gm)?.length ?? 0;
  expect(brief).toContain("git checkpoint decisions");
  expect(brief).toContain(`${400 - shown} decisions`);
});

it("ends a conversation's wait when its question is resolved from outside it", async () => {
  const repo = await scratchRepo();
  await saveIn(repo, {
    conversations: [{ id: "api", status: "waiting-user", lead: "Which verb?" }],
  });
  await saveIn(repo, {}, { resolve: ["verb"] });
  expect(await briefOf(repo, { name: "api" })).not.toContain("Which verb?");
});
