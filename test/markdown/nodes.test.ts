import fc from "fast-check";
import { toString } from "mdast-util-to-string";
import { expect, it } from "vitest";
import { code, heading, list, paragraph, table } from "../../src/markdown/nodes.js";
import { stringify } from "../../src/markdown/processor.js";
import { parse } from "../support/markdown.js";

const MARKS = [
  ..."`\\|#>-=*_[]:~+\n\r\t a1.",
  "```",
  "---",
  "<!--",
  "<pre>",
  "</b>",
  "[a]: b",
  "    ",
];
const hostile = fc
  .array(fc.constantFrom(...MARKS), { maxLength: 12 })
  .map((parts) => parts.join(""));

interface Node {
  type: string;
  children?: Node[];
  value?: string;
}

/** The blocks of a tree, and any HTML in it but a cell's line break. */
function shape({ type, children = [], value }: Node): string[] {
  const counts = /^(heading|paragraph|list.*|table.*|code|html|blockquote|.*efinition|thematic.*)$/;
  return [...(counts.test(type) && value !== "<br>" ? [type] : []), ...children.flatMap(shape)];
}

it("keeps any text inside its own heading, item, paragraph or cell", () => {
  const document = (text: string) =>
    shape(
      parse(
        stringify([
          heading(2, text),
          list([text]),
          paragraph(text),
          table(["a", "b"], [[text, "z"]]),
        ]),
      ),
    );
  const expected = document("plain");
  const filled = hostile.filter((text) => text.trim() !== "");
  fc.assert(
    fc.property(filled, (text) => void expect(document(text)).toEqual(expected)),
    { seed: 1, numRuns: 600 },
  );
});

it("leaves people's Markdown as they typed it", () => {
  const text = "[15:30] **Keep** `Map<K, V>` in user_store.ts, 2 < 3";
  expect(stringify([list([text])])).toBe(`- ${text}\n`);
  expect(stringify([paragraph("A Vec<T> \u001b[2J")])).toBe("A Vec\\<T> \\x1b[2J\n");
});

it("writes compact tables whose cells read back", () => {
  const text = stringify([table(["Layer", "State"], [["a|b", "one\ntwo"]])]);
  expect(text).toBe("| Layer | State |\n|---|---|\n| a\\|b | one<br>two |\n");
  expect(toString(parse(text))).toContain("a|b");
});

it("spells any name as one code span", () => {
  expect(toString(parse(stringify([paragraph(code("`a` <b>"))])))).toBe("`a` <b>");
});

it("gets through long runs of one mark", () => {
  for (const run of ["\\", "`", "` ", "[", "#", "- ", "|"]) {
    const text = `${run.repeat(50_000)}x`;
    expect(stringify([heading(1, text), table(["a"], [[text]]), paragraph(text)])).toMatch(/x\n$/);
  }
});

it("keeps code spans and a cell's last backslash as they were typed", () => {
  expect(stringify([paragraph(["use ` x ` or ``y``", code("a`b")])])).toBe(
    "use ` x ` or ``y`` `` a`b ``\n",
  );
  expect(stringify([table(["Folder"], [["C:\\x\\"], ["`a|b`"]])])).toBe(
    "| Folder |\n|---|\n| C:\\x\\ |\n| `a\\|b` |\n",
  );
});
