import fc from "fast-check";
import { toString } from "mdast-util-to-string";
import { expect, test } from "vitest";
import { inert as inertNodes } from "../../src/formats/pr/inert.js";
import { stringify } from "../../src/markdown/processor.js";
import { parse } from "../support/markdown.js";

// What the forges look for: references in rendered text outside code, and the rest in the source.
const REFERENCE = /@\w|[#!&]\d|\bGH-\d|https?:\/\/|www\./i;
const CLOSES =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)(?:#\d|[: ]+(?:issues? +)?(?:[\w/.-]*#\d|https?:|[A-Z]+-\d))/i;

const inert = (text: string) =>
  stringify([{ type: "paragraph", children: inertNodes(text) }]).slice(0, -1);

const withoutSpacing = (text: string) => text.replace(/[\s`]/g, "");

function expectInert(text: string) {
  const line = inert(text);
  expect(line).not.toMatch(/^\/|\n/);
  expect(line).not.toMatch(CLOSES);
  for (const source of [line, `- ${line} _(a remark)_`]) {
    const [block, ...others] = parse(source).children;
    expect(others).toEqual([]);
    const paragraph = source === line ? block : block.children[0].children[0];
    expect(paragraph.type).toBe("paragraph");
    const nodes = source === line ? paragraph.children : paragraph.children.slice(0, -1);
    for (const node of nodes) {
      expect(["text", "inlineCode"]).toContain(node.type);
      if (node.type === "text") expect(node.value).not.toMatch(REFERENCE);
    }
    expect(withoutSpacing(toString(nodes))).toBe(withoutSpacing(text));
  }
}

test.each([
  ["ask @ann and @acme/security.", "ask `@ann` and `@acme/security`."],
  ["Fixes #12, closes acme/app#3", "Fixes `#12`, closes `acme/app#3`"],
  ["Resolves: https://example.com/a/b/issues/4", "Resolves: `https://example.com/a/b/issues/4`"],
  ["see GH-1 (or !7, &2, ~bug, %v2)", "see `GH-1` (or `!7`, `&2`, `~bug`, `%v2`)"],
  ["Implements PAY-88", "Implements `PAY-88`"],
  ["Closes#5", "`Closes` `#5`"],
  ['run `git commit -m "fixes #1"`', 'run `git` `commit` `-m` `"fixes` `#1"`'],
  ["`a`@ann", "`a@ann`"],
  ["done\n/close\n/assign me", "done /close /assign me"],
  ["/merge", "\\/merge"],
  ["# Approved", "\\# Approved"],
  ["<img src=x> &commat;ann", "\\<img src=x> \\&commat;ann"],
  ["snake_case, `npm test` and 50% more", "snake_case, `npm test` and 50% more"],
])("%j is written %j", (text, written) => {
  expect(inert(text)).toBe(written);
  expectInert(text);
});

test("no mixture of Markdown and references does anything, or loses a character", () => {
  const pieces = [
    ...["@", "#", "!", "&", "`", "``", "\\", "*", "_", "~", "$", "<", ">", "[", "]", "(", ")", "|"],
    ...[
      " ",
      " ",
      "\n",
      "\r\n",
      "\t",
      "/",
      "-",
      "=",
      ":",
      ".",
      "1",
      "12",
      "ann",
      "é",
      "GH-",
      "gh-1",
    ],
    ...[
      "fixes",
      "Closes ",
      "issue ",
      "https://x.example/a/b/pull/1",
      "www.x.example",
      "a@b.example",
    ],
    ...["<!--", "<b>", "&#64;", "&commat;", "```", "---", "![", "](", "[x] ", "[^1]", "a/b#2"],
  ];
  const texts = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 10 })
    .map((parts) => parts.join(""))
    .filter((text) => text.trim() !== "");
  fc.assert(fc.property(texts, expectInert), {
    seed: 17,
    numRuns: Number(process.env.RUNS ?? 1000),
  });
});
