import { expect, it } from "vitest";
import { scratchRepo } from "../support/scratch.js";
import { entriesOf, importIn, MEMORY, responseOf } from "./support.js";

const entry = (day: number, response: string) =>
  `# 📸 Snapshot — 2026-06-0${day} 10:00\n\n**Session:** s${day}\n\n## Last response (verbatim)\n${response}`;

it.each(["\n---\n\n", "\n"])(
  "keeps a quoted heading in its response (parted by %j)",
  async (gap) => {
    const quoting =
      "Each starts like this:\n\n# 📸 Snapshot — 2026-01-01 09:00\n\nThen the labels.\n";
    const scratch = await scratchRepo();
    scratch.write("snapshot.md", entry(2, quoting) + gap + entry(1, "Older\n"));
    await importIn(scratch, "snapshot.md");
    const responses = (await entriesOf(scratch)).map(({ id }) => responseOf(scratch, id));
    expect((await Promise.all(responses)).map(String)).toEqual([quoting, "Older\n"]);
  },
);

it("takes a tag once, whatever its Unicode normal form", async () => {
  const scratch = await scratchRepo();
  const tag =
    "<Savepoint\n  category:decision\n  timestamp:2026-03-01T10:00:00Z\n  # Café 결정\n/>\n";
  const paths = ["NFC", "NFD"].map((form) => scratch.write(`${form}.md`, tag.normalize(form)));
  expect(await importIn(scratch, paths)).toMatchObject({ added: 1, present: 1 });
});

it("says why entries are private, unless the user chose", async () => {
  const scratch = await scratchRepo();
  scratch.write("MEMORY.md", MEMORY);
  const hint = async (...flags: string[]) =>
    (await scratch.run("import", "--dry-run", "MEMORY.md", ...flags)).stderr;
  expect(await hint()).toContain("--no-private");
  expect(await hint("--private")).toBe("");
});
