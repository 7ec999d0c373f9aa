import fc from "fast-check";
import { expect, it } from "vitest";
import { parseRewrites } from "../../src/actions/hooks/post-rewrite.js";
import { withBlock, withoutBlock } from "../../src/actions/setup/block.js";
import { privateRefIn } from "../../src/actions/setup/push-guard.js";
import { readCommits } from "../../src/git/commits.js";
import { parseDiff, readDiffs } from "../../src/git/diffs.js";
import { patchIds } from "../../src/git/patch-ids.js";
import { scratchRepo } from "../support/scratch.js";

const SEEDED = { seed: 6, numRuns: 300 };
const textOf = (...pieces: string[]) =>
  fc
    .array(fc.oneof(fc.constantFrom("\n", "\r\n", " ", ...pieces), fc.string()))
    .map((all) => all.join(""));

it("reads any text as a diff or as a hook's input", () => {
  const pieces = [
    "diff --git ",
    ":100644 100644 a b M\t",
    '"',
    "\\",
    "@@",
    "Binary files ",
    "a".repeat(40),
  ];
  fc.assert(
    fc.property(textOf(...pieces), fc.boolean(), (text, ended) => {
      for (const id of patchIds(parseDiff(text, ended))) expect(id).toMatch(/^[0-9a-f]{32}$/);
      for (const to of parseRewrites(text).keys()) expect(to).toMatch(/^[0-9a-f]{40,64}$/);
      expect(privateRefIn(text)).toBeUndefined();
    }),
    SEEDED,
  );
});

it("takes its block out of any file to the byte", () => {
  fc.assert(
    fc.property(textOf("#!/bin/sh", "\xef\xbb\xbf", "---", "#", "$&"), (text) => {
      const added = withBlock(text, "line $&");
      expect(withBlock(added, "line $&")).toBe(added);
      expect(withoutBlock(added)).toBe(text);
    }),
    SEEDED,
  );
});

it("gives binary changes their own patch ids, whatever the user's diff settings", async () => {
  const repo = await scratchRepo();
  const oids: string[] = [];
  for (const byte of [1, 2, 3])
    oids.push(await repo.commit("Same", { image: Buffer.from([0, byte]) }));
  oids.push(await repo.commit("Text", { "README.md": "# Project\n\nnée\n" }));
  const idsOf = async () => {
    const opened = await repo.open();
    const commits = await readCommits(opened, oids);
    const diffs = await readDiffs(
      opened,
      commits.map(({ oid, parents }) => ({ commit: oid, base: parents[0] })),
    );
    return diffs.flatMap((diff) => patchIds(diff));
  };
  const plain = await idsOf();
  expect(new Set(plain).size).toBe(4);
  for (const setting of [
    "diff.noprefix true",
    "diff.context 0",
    "core.abbrev 20",
    "color.diff always",
  ]) {
    await repo.git("config", ...setting.split(" "));
  }
  expect(await idsOf()).toEqual(plain);
});
