import { expect, it } from "vitest";
import { code, heading, list, paragraph, strong, table } from "../../src/markdown/nodes.js";
import { stringify } from "../../src/markdown/processor.js";
import { parse } from "../support/markdown.js";

it("builds no raw HTML from anyone's text", () => {
  const text = "<b>`code`</b>\n<!-- x -->";
  const nodes = [heading(1, text), list([[strong("A:"), text]]), table(["a"], [[text]])];
  expect(JSON.stringify(nodes)).not.toContain('"html"');
});

it.each([
  "#12 is in __init__.py, ~/src/*.ts and C:\\Users",
  "**Bold** and [a link](https://example.com/a_b?c=1&d=2)",
  "[`code`](url) matches foo\\.bar && 2 * 3",
  "[ ] a task => done",
])("writes %s as it was typed", (text) => {
  expect(stringify([list([text])])).toBe(`- ${text}\n`);
});

it.each([
  "[`a`]: b",
  "[`a]: b`",
  "[\n[a]: b",
  "[a\\]b]: c",
  "[a\nb]: c",
  "[^note]: text",
  `a\n${"=".repeat(2500)}`,
  `${"a".repeat(999)}<pre>`,
  "<!-- git-checkpoint end 0123456789abcdef -->",
])("keeps text that spans several nodes in its paragraph: %#", (text) => {
  const { children } = parse(stringify([paragraph(text)]));
  expect(children.map(({ type }) => type)).toEqual(["paragraph"]);
  expect(JSON.stringify(children)).not.toContain('"html"');
});

it("keeps a code span with a pipe in its cell", () => {
  const text = stringify([table(["a", "b"], [[code("x|y\\|z"), "`p\\|q`"]])]);
  expect(parse(text).children).toMatchObject([{ children: [{}, { children: [{}, {}] }] }]);
});
