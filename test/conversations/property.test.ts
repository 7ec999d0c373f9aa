import fc from "fast-check";
import { expect, test } from "vitest";
import { SLOW } from "../support/slow.js";
import { amend, save, UserError, type ConversationUpdate } from "../../src/index.js";
import { project, TIME } from "./support.js";

const STATUSES = ["waiting-user", "ready", "waiting-external", "parked", "closed"] as const;
const ITEM_STATES = [
  "ready",
  "waiting-user",
  "waiting-external",
  "deferred",
  "done",
  "abandoned",
] as const;
const BASES = ["verified-now", "artifact-backed", "reported", "inferred"] as const;

// None of these is a word of completion, so any warning would need one of ours.
const PIECES = [
  ...["\n", "\n\n", "\r\n", "\r", "\u2028", " ", "\t", "|", ":", ": ", "?", ".", '"', "\\", "—"],
  ...["```", "~~~", "\n```sh\n", "\n## Resume\n", "## ", "---", "<!--", "\n- ", "- [ready] x: y"],
  ...["[a](gone.md)", "[", "](", ")", "[b](https://example.com)", "\n- Claim: x", "None known."],
  ...["everything", "the rest", "all tasks", "fully", "user", "Lex", "lex", "é", "😀", "\ud800"],
  ...["\u001b[2J", "\u0000", "a long stretch of words ".repeat(6), "@CHECKPOINT@", "$&"],
];
const text = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 6 })
  .map((pieces) => pieces.join(""));
const filled = text.map((each) => `${each}x${each}`);
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });
const some = <T>(fields: { [Name in keyof T]: fc.Arbitrary<T[Name]> }) =>
  fc.record(fields, { requiredKeys: [], noNullPrototype: true });

const update = some({
  title: text,
  status: fc.constantFrom(...STATUSES),
  lead: text,
  waitingFor: text,
  intent: text,
  items: few(fc.record({ subject: filled, state: fc.constantFrom(...ITEM_STATES), detail: text })),
  changes: few(text),
  artifacts: few(text),
  evidence: few(
    fc.record({ claim: filled, basis: fc.constantFrom(...BASES), source: filled, result: filled }),
  ),
  fluent: some({ draftIds: few(text), workItemIds: few(text), notes: text }),
});

const step = fc.record({
  updates: fc.dictionary(fc.constantFrom("a", "b-2", "c"), update, { minKeys: 1, maxKeys: 2 }),
  said: some({
    title: filled,
    status: text,
    next: few(text),
    decisions: few(text),
    questions: few(text),
    findings: few(text),
    context: few(text),
  }),
  then: fc.constantFrom("render", "render", "nothing", "nothing", "forget", "amend", "private"),
});

test(
  "any saves render a valid tree with no warning, which a rebuild repeats exactly",
  SLOW,
  async () => {
    let saved = 0;
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 3, maxLength: 8 }),
      async (steps) => {
        const work = await project();
        const check = async () => {
          await work.render();
          const conversations = work.indexed();
          if (conversations.length > 0) expect(await work.validate()).toEqual([]);
          return conversations;
        };
        for (const { updates, said, then } of steps) {
          const conversations = Object.entries(updates).map(
            ([id, each]) => ({ id, ...each }) as ConversationUpdate,
          );
          const given = { ...said, conversations, createdAt: TIME, private: then === "private" };
          const entry = await save(work.repo, given).catch((error) =>
            error instanceof UserError ? undefined : Promise.reject(error),
          );
          if (!entry) continue;
          saved++;
          if (then !== "nothing") await check();
          if (then === "forget") await work.forget(entry.id);
          if (then === "amend") await amend(work.repo, entry.id, { next: ["Amended"] });
        }
        if ((await check()).length === 0) return;
        const rendered = work.files();
        work.wipe();
        await work.render();
        expect(work.files()).toEqual(rendered);
      },
    );
    await fc.assert(property, {
      seed: 4,
      numRuns: 20,
      endOnFailure: true,
    });
    expect(saved).toBeGreaterThan(50);
  },
);
