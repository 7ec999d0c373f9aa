import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Copier } from "../../src/actions/share/shared-copy.js";
import { labelOfDialogue, NEW_DIALOGUE } from "../../src/agents/dialogue/dialogue.js";
import { withTranscriptFacts } from "../../src/agents/from-transcript.js";
import { withMemoryFlags } from "../../src/cli/memory-flags.js";
import { inferTitle } from "../../src/entry/describe.js";
import { subjectOf } from "../../src/entry/record.js";
import { recordSchemas } from "../../src/entry/schema.js";
import { handoffNotes } from "../../src/formats/notes/document.js";
import { composeSavepoint } from "../../src/formats/savepoints/compose.js";
import { contentOf } from "../../src/formats/savepoints/entry.js";
import { type Entry, type Repository, type Transcript } from "../../src/index.js";
import { everyObject, scratchTeam } from "../sharing/team.js";
import { entryNumber } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { claude, jsonl } from "../transcripts/records.js";
import { githubToken, noise } from "./fakes.js";
import type { Schema } from "../support/schema.js";
import { SLOW } from "../support/slow.js";

const PATTERN = "(?i)operation zyxwqj vbnjzq";

/** A secret, and the text that makes it one. No four of its characters are in any other text. */
const PLANTS: [name: string, secret: string, text: string][] = [
  ["a URL's password", noise(14), "postgres://app:§@db.example.com/app"],
  ["a password with an equals sign", `${noise(7)}=${noise(7, 9)}`, "amqp://app:§@queue"],
  ["an assigned value", noise(14), "DB_PASSWORD=§"],
  ["a header's value", noise(14), "Authorization: Basic §"],
  ["a quoted phrase", "qzjxv wqzkj jjqzx", 'password = "§"'],
  ["a token", noise(36), githubToken().replace(noise(36), "§")],
  ["a token that secretlint finds", noise(24), "vcp_§"],
  ["a phrase of the team's", "zyxwqj vbnjzq", "operation §"],
];

// The longest that any field is cut to is 200 characters.
const OFFSETS = 205;
const words = fc.array(fc.constantFrom("move", "the", "parser", "to", "a", "worker", "pool"), {
  minLength: OFFSETS,
  maxLength: OFFSETS,
});
const FILLER = fc.sample(words, { seed: 7, numRuns: OFFSETS }).map((all) => all.join(" "));

function leaksIn(secret: string, output: string) {
  const lower = output.toLowerCase();
  const pieces = Array.from(secret.slice(3), (_, at) => secret.slice(at, at + 4).toLowerCase());
  return pieces.filter((piece) => lower.includes(piece));
}

/** A value with one text in every field of free text, so that a new field is covered unasked. */
function filled(schema: Schema, text: string): unknown {
  if (schema.wrapped) return filled(schema.wrapped, text);
  if (schema.item) return [filled(schema.item, text)].filter((item) => item !== undefined);
  if (!schema.entries) return schema.type === "string" && !schema.pipe ? text : undefined;
  const fields = Object.entries(schema.entries).map(([name, each]) => [name, filled(each, text)]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** Every kind of entry that a text can end up in, whole, cut or split. */
async function entriesFrom(repo: Repository, text: string) {
  const git = { branch: "main", head: "a3f91c2", subject: text, upstream: null, changes: [] };
  const flags = { changed: [text] } as Parameters<typeof withMemoryFlags>[1];
  const now = new Date(0);
  const notes = `# Handoff\n\n## Goal\n\n${text}\n\n## What changed\n\n- ${text}\n`;
  const { request } = labelOfDialogue({ ...NEW_DIALOGUE, firstRequests: [text] });
  const transcript = { request, todos: [] } as unknown as Transcript;
  const whole = filled(recordSchemas.snapshot, text) as Entry;
  return {
    whole: { ...whole, git: { ...whole.git, worktree: undefined }, imported: undefined },
    title: { git, title: inferTitle(git, "project"), titleInferred: true },
    changed: withMemoryFlags({}, flags),
    // The keywords are inferred with no redactor, as when a pattern is set after the drop.
    inferredKeywords: contentOf(composeSavepoint({ content: text }, now)),
    givenKeywords: contentOf(composeSavepoint({ content: "A thought", keywords: [text] }, now)),
    imported: {
      ...handoffNotes.parse(notes, "HANDOFF.md").notes[0]?.fields,
      imported: { text: notes },
    },
    label: await withTranscriptFacts(repo, {}, transcript),
  };
}

describe("a secret at every offset of every field", SLOW, () => {
  it.each(PLANTS)("leaves no piece of %s in a shared copy", async (_, secret, around) => {
    const scratch = await scratchRepo({ empty: true });
    if (around.startsWith("operation")) await scratch.git("config", "checkpoint.redact", PATTERN);
    const repo = await scratch.open();
    const copier = new Copier(repo, []);
    const leaks: string[] = [];
    for (const [offset, filler] of FILLER.entries()) {
      const text = `${filler.slice(0, offset)} ${around.replace("§", secret)} and so on`.trim();
      for (const [field, fields] of Object.entries(await entriesFrom(repo, text))) {
        const entry = entryNumber(offset, fields);
        const { record } = copier.entry(entry, entry, null);
        const sent = JSON.stringify([record, subjectOf(record)]);
        if (leaksIn(secret, sent).length > 0) leaks.push(`${field} at ${offset}`);
      }
    }
    expect(leaks).toEqual([]);
  });
});

describe("pieces of a secret", () => {
  const password = noise(30);

  it("reach neither a remote nor a rendered file, and stay in the private log", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.commit(`${"word ".repeat(19)}postgres://app:${password}@db.example.com/app`);
    const row = `amqp://app:${password.replace(/^.{9}/, "$&=")}@queue`;
    const flags = ["--changed", row, "--changed", `DB_PASSWORD=${password}`];
    const saved = await a.json(
      "save",
      ...flags,
      "--changed",
      "Parser=split",
      "--conversation",
      "db",
    );
    expect(saved.title).toContain(password.slice(0, 20));
    await a.ok("savepoint", "drop", "Begin operation Zyxwqj Vbnjzq", "--keywords", "zyxwqj,begin");
    await a.git("config", "checkpoint.redact", PATTERN);

    await a.push();
    const rendered = await Promise.all(
      ["memory", "session", "quick-start", "conversations"].map((name) =>
        a.ok("render", name, "--stdout"),
      ),
    );
    await a.ok("render", "conversations");
    const files = Object.keys(a.fingerprints(".scratch")).map((name) => a.read(`.scratch/${name}`));
    const shared = await remote.git("log", "--patch", "--glob=refs/checkpoints");
    for (const output of [shared, ...rendered, ...files]) {
      expect(leaksIn(password, output)).toEqual([]);
      expect(leaksIn("zyxwqj", output)).toEqual([]);
    }
    for (const output of [shared, rendered[0]])
      for (const kept of ["DB_PASSWORD", "Parser", "split"]) expect(output).toContain(kept);
    expect(shared).toContain('"begin"');
    expect((await a.json("show", saved.id)).changed[1].state).toBe(password);
  });

  it("do not go in a correction, or in the keywords of a corrected title", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const { id } = await a.save("One");
    await a.push();
    await a.ok("amend", id, "--changed", `DB_PASSWORD=${password}`);
    await a.ok("savepoint", "drop", "Begin operation Zyxwqj Vbnjzq");
    await a.amend((await a.entries())[0].id, { title: "Begin" });
    await a.git("config", "checkpoint.redact", PATTERN);
    const { sent } = await a.push();
    expect(sent[0].redactions).toEqual([{ field: "changed", kind: "password" }]);
    expect(await everyObject(remote)).not.toMatch(new RegExp(`${password}|zyxwqj`, "i"));
  });

  it("are not in a label that a transcript gives", async () => {
    const a = await scratchRepo();
    const request = "Log in to staging with `password = 'One thing. Qzjxv wqzkj'` and look around";
    const file = a.write("../session.jsonl", jsonl([claude.user("u1", null, request)]));
    expect((await a.json("save", "--transcript", file)).session).toBe(
      "Log in to staging with password = '[redacted:password]' and look around",
    );
  });
});
