import { expect, test } from "vitest";
import { cutter } from "./cut.js";

const PROSE = "one two three four five six seven eight nine ten ".repeat(3).trim();
const cut = cutter(["Fix the adder please"]);

test("a maker's prose is cut to its tags or its opening words", () => {
  expect(cut([`<rules>\n${PROSE}\n${PROSE}\n</rules>`, PROSE])).toEqual([
    "<rules>\n[cut]\n</rules>",
    "one two three four five six [cut]",
  ]);
});

test("our lines stay, unless they share one with prose", () => {
  expect(cut(`<a>\n${PROSE}\nFix the adder please\n${PROSE} Fix the adder please\n</a>`)).toBe(
    "<a>\n[cut]\nFix the adder please\n[cut]\n</a>",
  );
});

test("a tool's result stays, and its definition goes", () => {
  const result = { output: "Exit code 1\n2 + 2 gave 0", code: 1 };
  expect(cut({ result, tools: [{ description: "Runs it." }] })).toEqual({ result, tools: [] });
});
