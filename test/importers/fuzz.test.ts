import fc from "fast-check";
import { expect, it } from "vitest";
import { NoteFile } from "../../src/formats/notes/note-file.js";
import { importPaths, UserError } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { HANDOFF, MEMORY, SESSION, SNAPSHOTS } from "./support.js";

const NAMES = [
  "snapshot.md",
  "MEMORY.md",
  "SESSION_MEMORY.md",
  "HANDOFF.md",
  "a.jsonl",
  "other",
  "TODO.md",
  "adr/1.md",
];
const LINES = [
  ...[SNAPSHOTS, MEMORY, SESSION, HANDOFF].join("").split("\n"),
  ...[
    '{"title":"a"}',
    '{"git":{"head":"zz"}}',
    "# v2 git bundle",
    "<Savepoint",
    "<!--",
    "\r",
    "\u2028",
  ],
];
const text = fc
  .array(
    fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...LINES) }, fc.string({ unit: "binary" })),
    {
      size: "+1",
    },
  )
  .map((lines) => lines.join("\n"));

it("keeps the text of whatever it takes as it was written", SLOW, () => {
  fc.assert(
    fc.property(text, fc.constantFrom(...NAMES), (content, name) => {
      const file = new NoteFile(Buffer.from(content), name);
      const known = file.parse();
      const rest = file.readRest(known, { isNamed: true, hasTags: false });
      if (!known) expect(rest?.text ?? "").toBe(file.text.trim());
      for (const note of known?.notes ?? []) {
        expect(file.text).toContain(note.text);
        expect(file.text).toContain(note.response?.trimEnd() ?? "");
      }
    }),
    { seed: 7, numRuns: 600 },
  );
});

it("plans any file, or refuses it with a message", async () => {
  const folder = scratchFolder();
  const repo = await folder.open();
  const content = fc.oneof(
    text,
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  );
  await fc.assert(
    fc.asyncProperty(content, fc.constantFrom(...NAMES), async (bytes, name) => {
      const outcome = await importPaths(repo, [folder.write(name, bytes)], { dryRun: true }).catch(
        (error: unknown) => error,
      );
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(UserError);
      else expect(outcome).toMatchObject({ dryRun: true, sources: [expect.anything()] });
    }),
    { seed: 7, numRuns: 200 },
  );
});

// A parser that is quadratic in any of these would not finish.
it.each([
  " ",
  "\n",
  "-",
  "*",
  "|",
  "\\|",
  "`",
  "1",
  "(",
  "#",
  "a:",
  "**a**\n",
  "- a\n",
  "## Next\n",
  "\r",
  "<!--",
])("reads a long run of %j anywhere", SLOW, (unit) => {
  const run = unit.repeat(
    (unit.length > 1 || /[\r\n]/.test(unit) ? 30_000 : 100_000) / unit.length,
  );
  for (const [at, sample] of [SNAPSHOTS, MEMORY, SESSION, HANDOFF].entries()) {
    const padded = sample.replace(
      /(?<=Snapshot \(|Status:|Branch:|TLDR\n|Work\n|Steps\n)/g,
      `${run}x\n`,
    );
    expect(new NoteFile(Buffer.from(padded), NAMES[at]).parse()?.format).toBeDefined();
  }
});
