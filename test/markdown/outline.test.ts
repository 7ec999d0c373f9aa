import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { frontMatterEnd, headings, missingCloser } from "../../src/markdown/outline.js";
import * as processor from "../../src/markdown/parse.js";
import { parse } from "../support/markdown.js";

const LINES = [
  ...[
    "",
    "",
    "",
    "text",
    "more text",
    "# One",
    "## Two",
    "   ## Indented ##",
    "    ## code",
    "#no",
  ],
  ...["---", "===", "***", "```", "```js", "````", "~~~", "  ```", "``` a`b", "\t## tab"],
  ...["- item", "- ```", "  ## in item", "1. first", "   under", "> quote", "> ```", "> ## q"],
  ...["<!--", "-->", "<!-- x -->", "<div>", "</div>", "<pre>", "x</pre>", "<?php", "?>"],
];
const documents = fc
  .tuple(fc.array(fc.constantFrom(...LINES), { maxLength: 12 }), fc.constantFrom("\n", "\r\n"))
  .map(([lines, end]) => ["intro", "", ...lines, ""].join(end));

const byRemark = (text: string) =>
  parse(text).children.flatMap((node) =>
    node.type === "heading" ? [[node.depth, node.position?.end.line]] : [],
  );

describe("headings", () => {
  it("finds what remark finds", () => {
    const lineBefore = (text: string, end: number) => text.slice(0, end).split("\n").length - 1;
    fc.assert(
      fc.property(documents, (text) => {
        const found = [...headings(text)].map(({ depth, end }) => [depth, lineBefore(text, end)]);
        expect(found).toEqual(byRemark(text));
      }),
      { seed: 1, numRuns: 600 },
    );
  });

  it("gives the text and the offsets", () => {
    expect([...headings("Title\n=====\n\n## Two ##\r\n| a |\n|---|\n| b |\n---\n")]).toEqual([
      { depth: 1, text: "Title", start: 0, end: 12, setext: true },
      { depth: 2, text: "Two", start: 13, end: 24, setext: false },
    ]);
  });

  it("gets through any text, and long runs of one mark", () => {
    const staysInside = (text: string) =>
      [...headings(text)].every(({ end }) => end <= text.length);
    fc.assert(fc.property(fc.string({ unit: "binary" }), staysInside), { seed: 2 });
    for (const run of ["> ", "- ", "`", " ", "\t", "<a b", "|-", "# ", "1. ", "\n", "="]) {
      const text = `x\n${run.repeat(200_000)}x\n\n${run.repeat(200_000)}`;
      expect(staysInside(text)).toBe(true);
    }
  });
});

it("names the line that lets a heading follow any text", () => {
  fc.assert(
    fc.property(documents, (text) => {
      const closed = `${text}${missingCloser(text) ?? ""}\n\n###### Last`;
      expect(byRemark(closed).at(-1)?.[0]).toBe(6);
    }),
    { seed: 3, numRuns: 500 },
  );
});

it("gives remark only the parts of a long file that can hold the answer", () => {
  const section = [
    "<!-- a marker -->",
    "Some *prose*. ".repeat(100),
    "- Changed files:\n  ```\n   M a.ts\n  ```",
    "```sh\n# a comment\n\nls\n```",
    "---\n\n",
  ].join("\n\n");
  const text = `# Memory\n\n${section.repeat(1500)}## Last\n\n<!-- open`;
  const { mock } = vi.spyOn(processor, "parse");
  expect(headings(text).next().value?.text).toBe("Memory");
  expect(missingCloser(text)).toBe("-->");
  expect(mock.calls).not.toEqual([]);
  expect(mock.calls.join("").length).toBeLessThan(100);
});

it.each([
  ["a fence", "```\n", "# no\n\n", "```\n"],
  ["a comment", "text\n<!--\n", "# no\n\n", "-->\n"],
  ["a list", "", "- item\n  ```\n  # no\n  ```\n", ""],
  ["a fence in a list", "- item\n  ```\n", "  # no\n", "  ```\n"],
  ["one line", "<!-- ", "word ", "-->\n"],
])("reads past %s that is too long to parse at once", (_, before, unit, after) => {
  const text = `${before}${unit.repeat(2500)}${after}## Yes\n`;
  expect([...headings(text)].map((heading) => heading.text)).toEqual(["Yes"]);
});

it.each([
  ["---\nname: x\n---\n", "# Title\n"],
  ["---\r\n# a comment\r\nname: x\r\n...\r\n", "text"],
  ['+++\nname = "x"\n+++', ""],
  ["", "---\n\n## Section\n\nSome prose\n\n---\n"],
  ["", "---\n\n## Section\n\nNote: prose\n\n---\n"],
  ["", "---\nname: never closed\n"],
])("takes %j for the front matter before %j", (matter, rest) => {
  expect(frontMatterEnd(matter + rest)).toBe(matter.length);
});
