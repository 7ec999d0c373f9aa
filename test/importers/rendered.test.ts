import { describe, expect, it } from "vitest";
import { render, save } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { entriesOf, HANDOFF, importIn, MEMORY, RESAVED, SESSION, SNAPSHOTS } from "./support.js";

const TAG =
  "<Savepoint\n  protocol_version:3.1\n  category:decision\n  function:declaration\n  timestamp:2026-03-01T10:00:00Z\n  # Quoted\n/>\n";
const SAVED = {
  title: "Saved here",
  decisions: ["Keep it"],
  response: `${SNAPSHOTS}${MEMORY}${TAG}`,
};

describe.each([
  ["snapshot", "snapshot.md", SNAPSHOTS, "The lock was per process"],
  ["memory", "MEMORY.md", MEMORY, "Never warm it twice"],
  ["session", "docs/SESSION_MEMORY.md", SESSION, "Use cursors, as offsets drift"],
] as const)("%s", (projection, path, written, phrase) => {
  it("adds nothing from a file that we rendered", async () => {
    const scratch = await scratchRepo();
    await save(await scratch.open(), SAVED);
    await render(await scratch.open(), projection);
    const copy = scratch.write("copy.md", RESAVED["UTF-16LE"](scratch.read(path)));
    const { added, present, sources } = await importIn(scratch, [path, copy]);
    expect([added, present, sources.flatMap(({ passedOver }) => passedOver)]).toEqual([0, 2, []]);
  });

  it("duplicates nothing when importing and rendering take turns", async () => {
    const scratch = await scratchRepo();
    await scratch.commit("Add notes", { [path]: written });
    await importIn(scratch, path);
    await save(await scratch.open(), { title: "Saved here", decisions: ["Keep it"] });
    await render(await scratch.open(), projection);
    expect(scratch.read(path)).toContain("Keep it");
    expect(scratch.read(path).split(phrase)).toHaveLength(2);
    expect((await importIn(scratch, path)).added).toBe(0);
  });
});

it("names a block from another log, and takes it once its markers are gone", async () => {
  const [from, to] = await Promise.all([scratchRepo(), scratchRepo()]);
  await save(await from.open(), {
    title: "Lost with its clone",
    findings: ["Found"],
    response: "Said\n",
  });
  await render(await from.open(), "snapshot");
  const [source] = (await importIn(to, from.path("snapshot.md"))).sources;
  expect(source).toMatchObject({
    added: 0,
    passedOver: [{ reason: expect.stringContaining("another log") }],
  });
  to.write("snapshot.md", from.read("snapshot.md").replace(/^<!-- git-checkpoint .*\n/gm, ""));
  await importIn(to, "snapshot.md");
  expect(await entriesOf(to)).toMatchObject([
    {
      title: expect.stringContaining("Lost with its clone"),
      findings: ["Found"],
      responseInfo: { bytes: 5 },
    },
  ]);
});

it("takes the conversations and the handoffs of a .scratch folder", async () => {
  const [from, to] = await Promise.all([scratchRepo(), scratchRepo()]);
  await from.checkpoint("Started", "--conversation", "exporter", "--next", "Add the totals");
  await from.ok("render", "conversations");
  from.write(".scratch/old/HANDOFF.md", HANDOFF);
  const counts = async (repo: typeof from) =>
    (await importIn(repo, from.path(".scratch"))).sources.map(
      ({ format, added }) => `${format} ${added}`,
    );
  expect(await counts(from)).toEqual(["conversations 0", "handoff 1", "folder 0"]);
  expect(await counts(to)).toEqual(["conversations 1", "handoff 1", "folder 0"]);
});
