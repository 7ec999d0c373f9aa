import fc from "fast-check";
import { expect, test } from "vitest";
import {
  composeSavepoint,
  CONFIDENCES,
  IMPORTANCES,
} from "../../src/formats/savepoints/compose.js";
import { instantOf } from "../../src/formats/savepoints/savepoint.js";
import { parseSavepoints, renderSavepoint, UsageError } from "../../src/index.js";
import { FIELDS, tag } from "./tags.js";

const parse = (text: string) => parseSavepoints(text).map(({ savepoint }) => savepoint);

const CONTENT = "Use one lock: per file";
const TAG = tag(CONTENT);
const PLAIN = {
  version: "3.0",
  category: "decision",
  function: "declaration",
  timestamp: "2026-03-01T10:00:00Z",
  content: CONTENT,
};
const ON_ONE_LINE = TAG.replace(/\s+/g, " ");

test.each([
  [
    "lower case",
    TAG.toLowerCase().replace("t10", "T10").replace("00z", "00Z").replace("use", "Use"),
  ],
  ["no indentation", TAG.replaceAll("  ", "")],
  ["CRLF", TAG.replaceAll("\n", "\r\n")],
  ["CR", TAG.replaceAll("\n", "\r")],
  ["spaces after colons", TAG.replace(/^( +\w+:)/gm, "$1 ")],
  ["blank lines between all", TAG.replaceAll("\n", "\n\n")],
  ["bracketed values", TAG.replace("decision", "[decision]").replace(/2026\S+/, "[$&]")],
  ["an empty # line too", TAG.replace("  #", "  #\n  #")],
  [
    "its content first",
    `<Savepoint\n  protocol_version:3.0\n  # ${CONTENT}\n  ${FIELDS.slice(23)}\n/>`,
  ],
  ["its closer on the # line", TAG.replace("\n/>", " />")],
  ["no closer", TAG.replace("\n/>", "")],
  ["one line", ON_ONE_LINE],
  ["one line with no #", ON_ONE_LINE.replace("# ", "")],
  ["a fence that is never closed", `\`\`\`text\n${TAG}`],
  ["an HTML comment", `<!-- ${TAG} -->`],
  ["an HTML comment on one line", `<!-- ${ON_ONE_LINE} -->`],
  ["a sentence before it", `Here it is: ${TAG}`],
  ["a block quote", TAG.replace(/^/gm, "> ")],
  ["stripped angle brackets", TAG.replace(/[<>]/g, "")],
  ["stripped angle brackets on one line", ON_ONE_LINE.replace(/[<>]/g, "")],
  ["its first and last lines stripped", TAG.split("\n").slice(1, -1).join("\n")],
  ["HTML escapes", TAG.replace("<", "&lt;").replace(">", "&gt;")],
  ["Markdown escapes", TAG.replace(/[<>_#]/g, "\\$&")],
  [
    "quoted attributes",
    `<Savepoint protocol_version="3.0" category="decision" function="declaration" timestamp="${PLAIN.timestamp}" content="${CONTENT}" />`,
  ],
  [
    "piped fields before a block",
    `${FIELDS.replace(/^ */gm, "||| ")}\n<Savepoint>\n${CONTENT}\n</Savepoint>`,
  ],
  [
    "piped fields inside a block",
    `<Savepoint>\n${FIELDS.replace(/^ */gm, "||| ")}\n\n${CONTENT}\n</Savepoint>`,
  ],
])("a tag with %s reads as the plain one does", (_, written) => {
  expect(parse(`Before.\n\n${written}\n\nAfter.\n\n# A heading\n\n${written}\n`)).toEqual([
    PLAIN,
    PLAIN,
  ]);
});

test("reads optional fields in any order, with unlisted values", () => {
  const optional =
    "importance:critical\n  project:a.example.com\n  keywords:two words, b\n  mood:calm\n  context:It is 10:30, see http://example.com\n  timestamp";
  expect(parse(TAG.replace("timestamp", optional).replace("00Z", "00-04:00"))).toEqual([
    {
      ...PLAIN,
      timestamp: "2026-03-01T10:00:00-04:00",
      importance: "critical",
      project: "a.example.com",
      keywords: ["two words", "b"],
      context: "It is 10:30, see http://example.com",
    },
  ]);
});

test("keeps several # lines, and paragraphs after them", () => {
  const written = tag(
    "One\n  # Two\n\n  A paragraph <br/>\n    - indented\n\n  # Heading\n  type: text",
  );
  const body = "A paragraph <br/>\n  - indented\n\n# Heading\ntype: text";
  expect(parse(written)).toEqual([{ ...PLAIN, content: "One\nTwo", body }]);
  expect(parse(renderSavepoint(parse(written)[0]))).toEqual(parse(written));
  expect(parse(tag("\n  Only a paragraph"))[0].content).toBe("Only a paragraph");
  expect(parse(tag(""))).toEqual([{ ...PLAIN, content: "" }]);
});

test("a # line may spell out a tag", () => {
  for (const content of ["It finds <Savepoint and <savepoint tags", ON_ONE_LINE, "Ends in />"]) {
    expect(parse(tag(content))).toEqual([{ ...PLAIN, content }]);
  }
});

test("an unclosed tag does not swallow the next, and each knows its place", () => {
  const text = `${tag("One").replace("\n/>", "")}\nProse.\n${tag("Two")} ${ON_ONE_LINE} and ${ON_ONE_LINE}`;
  const found = parseSavepoints(text);
  expect(found.map(({ savepoint }) => savepoint.content)).toEqual(["One", "Two", CONTENT, CONTENT]);
  expect(found.map(({ start, end }) => text.slice(start, end))).toEqual([
    tag("One").slice(0, -3),
    tag("Two"),
    ON_ONE_LINE,
    ON_ONE_LINE,
  ]);
});

test.each([
  "<savepoint>\ntype: shift\ntimestamp: 2025-04-04T22:10Z\n\nIt's a new frame.\n</savepoint>",
  "<savepoint> type: shift timestamp: 2025-04-04T22:10Z\n\nIt's a new frame. </savepoint>",
  "<savepoint type='shift' timestamp='2025-04-04T22:10Z'>It's a new frame.</savepoint>",
  "<savepoint type='shift' timestamp='2025-04-04T22:10Z'>\nIt's a new frame.\n</savepoint>",
  "<savepoint\n  type='shift'\n  timestamp='2025-04-04T22:10Z'\n>\nIt's a new frame.\n</savepoint>",
  "<savepoint type='shift' timestamp='2025-04-04T22:10Z' content='It's a new frame.' />",
])("reads the older %j", (written) => {
  expect(parse(written)).toEqual([
    { category: "shift", timestamp: "2025-04-04T22:10Z", content: "It's a new frame." },
  ]);
});

test.each([
  ...[
    "[ISO 8601 UTC]",
    "[now]",
    "YYYY-MM-DDTHH:MM:SSZ",
    "2026-MM-DD",
    "${now}",
    "$(date -u)",
    "<time>",
    "[e.g. 2026-03-01T10:00:00Z]",
  ].map((slot) => TAG.replace(PLAIN.timestamp, slot)),
  ...["[domain_context]", "[decision|insight]", "[one of: a, b]", "..."].map((slot) =>
    TAG.replace("decision", slot),
  ),
  tag("[one sentence here]"),
  "Use a `<Savepoint ... />` tag, or `<savepoint>` and `</savepoint>`.",
  "SAVEPOINT before_update;\n<SavePoint>Where to?</SavePoint>\n<savepoint>0</savepoint>",
  "protocol_version: 2\ntimestamp: 2026-03-01\n# A comment in a config file",
])("takes no savepoint from %j", (text) => {
  expect(parse(text)).toEqual([]);
});

test.each([
  ["2026-03-01T10:00:00", "2026-03-01T10:00:00.000Z"],
  ["2026-03-01 10:00 UTC", "2026-03-01T10:00:00.000Z"],
  ["2026/03/01", "2026-03-01T00:00:00.000Z"],
  ["2026‑03‑01T10:00-04:00", "2026-03-01T14:00:00.000Z"],
  ["March 1, 2026 10:00", "2026-03-01T10:00:00.000Z"],
  ["1 Mar 2026", "2026-03-01T00:00:00.000Z"],
  ["01/03/2026", undefined],
  ["2026-02-30T10:00:00Z", undefined],
  ["2026-02-29T10:00:00Z", undefined],
  ["2026-04-31T10:00:00Z", undefined],
  ["2026-11-31T10:00:00Z", undefined],
])("the timestamp %s", (written, instant) => {
  expect(instantOf(written)?.toISOString()).toBe(instant);
});

const PIECES = [
  ...[
    "<Savepoint",
    "<savepoint>",
    "</savepoint>",
    "/>",
    "/",
    "-->",
    "#",
    "[",
    "]",
    ">",
    "|||",
    "\\",
    "&lt;",
    "'",
    '"',
    "=",
    ",",
    "`",
  ],
  ...[
    "category:",
    "type='a'",
    "protocol_version:3.1",
    "protocol\\_version:",
    "timestamp:2026-03-01",
    "word",
    " ",
    " ",
    "\n",
    "\n",
    "\r\n",
    "\u2028",
  ],
];
const awkward = (maxLength: number) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...PIECES), weight: 4 },
        { arbitrary: fc.string({ unit: "binary", maxLength: 4 }), weight: 1 },
      ),
      { maxLength, size: "max" },
    )
    .map((pieces) => pieces.join(""));

test("a rendered savepoint parses back to itself, whatever it says and wherever it stands", () => {
  const value = awkward(5);
  const drafts = fc.record(
    {
      ...{ content: awkward(10), category: value, function: value, project: value },
      ...{ keywords: fc.array(value, { maxLength: 3 }), context: value, influence: value },
      ...{
        importance: fc.constantFrom(...IMPORTANCES),
        confidence: fc.constantFrom(...CONFIDENCES),
      },
    },
    { requiredKeys: ["content"] },
  );
  const times = fc.date({ min: new Date(0), max: new Date("2999-01-01"), noInvalidDate: true });
  let refused = 0;
  const property = fc.property(drafts, times, (draft, now) => {
    try {
      composeSavepoint(draft, now);
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
      // Only empty content and bracketed placeholders may be refused.
      expect(
        draft.content.trim() === "" ||
          Object.values(draft)
            .flat()
            .some((text) => /^\s*[[<{].*[\]>}]\s*$/s.test(text)) ||
          /[[<]/.test(String(draft.keywords)),
      ).toBe(true);
      return void refused++;
    }
    const savepoint = composeSavepoint(draft, now);
    const rendered = renderSavepoint(savepoint);
    expect(parse(`Before\n${rendered}\nBetween\n${rendered}`)).toEqual([savepoint, savepoint]);
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
  expect(refused).toBeLessThan(600);
});

test("any text gives tags that are in order and do not overlap", () => {
  const property = fc.property(awkward(80), (text) => {
    let reached = 0;
    for (const found of parseSavepoints(text)) {
      expect(found.start).toBeGreaterThanOrEqual(reached);
      expect(found.text).toBe(text.slice(found.start, (reached = found.end)));
    }
  });
  fc.assert(property, { seed: 9, numRuns: 3000 });
});

test.each([
  "<Savepoint a:b ",
  "<Savepoint\n a:b\n",
  "# <Savepoint\n a:b\n",
  "<savepoint>",
  "||| a:b\n",
  " ",
  "> ",
  "type='",
  "\n",
])("a tag is still found after %j many times over", (piece) => {
  const text = `<Savepoint a:b ${piece.repeat(300_000 / piece.length)}\n/>\n\n${TAG}`;
  expect(parse(text).at(-1)).toEqual(PLAIN);
});
