import fc from "fast-check";
import { expect, test } from "vitest";
import { parseStatus } from "../../src/git/status.js";

test("any file name comes back whole", () => {
  const name = fc.string({ unit: "binary", minLength: 1 }).filter((text) => !text.includes("\0"));
  const hashes = `100644 100644 100644 ${"a".repeat(40)} ${"b".repeat(40)}`;
  fc.assert(
    fc.property(name, name, (first, second) => {
      const output = `1 .M N... ${hashes} ${first}\u00002 R. N... ${hashes} R100 ${second}\0${first}\0? ${second}\0`;
      expect(parseStatus(Buffer.from(output)).items.slice()).toMatchObject([
        { status: " M", path: first },
        { status: "R ", path: second, from: first },
        { status: "??", path: second },
      ]);
    }),
    { seed: 1 },
  );
});

test("a name that is not UTF-8 keeps its bytes, and its neighbours their text", () => {
  const output = Buffer.concat([Buffer.from("? café\0? caf"), Buffer.from([0xe9, 0])]);
  expect(parseStatus(output).items.slice()).toEqual([
    { status: "??", path: "café" },
    { status: "??", path: "caf\ufffd", pathBytes: Buffer.from("caf\xe9", "latin1") },
  ]);
});

test("garbage gives at most one item a line", () => {
  const piece = fc.constantFrom(
    "1 ",
    "2 ",
    "u ",
    "? ",
    "# branch.ab ",
    "# branch.upstream ",
    "\0",
    " ",
    "\xff",
    "x",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
      const text = pieces.join("");
      expect(parseStatus(Buffer.from(text, "latin1")).items.length).toBeLessThanOrEqual(
        text.split("\0").length,
      );
    }),
    { seed: 2, numRuns: 500 },
  );
});
