import fc from "fast-check";
import { expect, test } from "vitest";
import { conflictsIn, hasConflict } from "../../src/formats/conflicts.js";
import { leftOpen } from "../../src/markdown/outline.js";

const CONFLICT = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";

test("a conflict counts unless all the text before it leaves a fence or a comment open", () => {
  const piece = fc.constantFrom(CONFLICT, "```\n", "<!--\n", "-->\n", "\n", "# A\n", "- a\n");
  const check = (pieces: string[]) => {
    const text = pieces.join("");
    const expected = conflictsIn(text).some(({ start }) => !leftOpen(text.slice(0, start)));
    expect(hasConflict(text)).toBe(expected);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 12 }), check), { seed: 1, numRuns: 200 });
});

test("a conflict is found after a long fence of examples", () => {
  const examples = `~~~\n${CONFLICT.repeat(1000)}~~~\n`;
  expect([hasConflict(examples), hasConflict(examples + CONFLICT)]).toEqual([false, true]);
});
