import type { InlineCode, Root, RootContent, Table, Text } from "mdast";
import remarkGfm from "remark-gfm";
import remarkStringify, { type Options } from "remark-stringify";
import { unified } from "unified";
import { backticksAround } from "./fences.js";

type Handlers = NonNullable<Options["handlers"]>;
type Unsafe = NonNullable<Options["unsafe"]>[number];

// A long line is several nodes, and a rule sees only one. So the end of a node counts as a line end.
const LINE_END = "(?:\\n|$)";
const WORD_END = "(?:[ \\t\\n]|$)";

const atLineStart = (characters: string, after?: string): Unsafe[] =>
  [...characters].map((character) => ({ atBreak: true, character, after }));

/**
 * What remark escapes in text: all that could reach outside its own line, and no more. Its default
 * rules also escape emphasis, links and snake_case, but people write those and read the files raw.
 */
const UNSAFE: Unsafe[] = [
  // Headings, quotes, lists, fences and blocks of maths.
  ...atLineStart("#", `#{0,5}${WORD_END}`),
  ...atLineStart(">"),
  ...atLineStart("-+*", WORD_END),
  ...atLineStart(".)", WORD_END).map((rule) => ({ ...rule, before: "\\d{1,9}" })),
  ...atLineStart("~", "~~"),
  ...atLineStart("$", "\\$"),
  // Rules, the underline of a heading, and the second row of a table.
  ...atLineStart("-=_*|:", `[-=_*|: \\t]*${LINE_END}`),
  // HTML, which includes our markers, and backticks that could pair with some on a later line.
  { character: "<", after: "[A-Za-z/!?]" },
  { character: "`" },
  { character: "|", inConstruct: "tableCell" },
  { before: "[ \\t]", character: "#", after: `#*${LINE_END}`, inConstruct: "headingAtx" },
];

function codeSpan(value: string): string {
  const ticks = backticksAround(value, 1);
  return ticks.length > 1 ? `${ticks} ${value} ${ticks}` : `\`${value}\``;
}

const handlers: Handlers = {
  root(tree: Root, _parent, state, info) {
    // The `unsafe` option can only add to the default rules.
    state.unsafe = UNSAFE;
    return state.containerFlow(tree, info);
  },
  // A space parts a cell's last character from the pipe, so a backslash there escapes nothing.
  text: ({ value, data }: Text, _parent, state, info) =>
    data?.escaped
      ? `\\${value}`
      : state.safe(value, info.after === "|" ? { ...info, after: " " } : info),
  // remark would respell a span, and the files that were rendered earlier would turn stale.
  inlineCode({ value, data }: InlineCode, _parent, state) {
    const span = data?.source ?? codeSpan(value);
    return state.stack.includes("tableCell") ? span.replaceAll("|", "\\|") : span;
  },
  // The one spelling of a line break that works in a table.
  break: () => "<br>",
  // Unpadded, so that a change to one row is a change to one line.
  table({ children: rows }: Table, _parent, state, info) {
    const lines = rows.map((row) => {
      const cells = row.children.map((cell) => state.handle(cell, row, state, info));
      return `| ${cells.join(" | ")} |`;
    });
    lines.splice(1, 0, `|${"---|".repeat(rows[0]?.children.length ?? 0)}`);
    return lines.join("\n");
  },
};

const processor = unified()
  .use(remarkGfm)
  .use(remarkStringify, { bullet: "-", emphasis: "_", rule: "-", handlers });

/** Markdown with LF line ends and a final one. Only for trees that we built, never a user's file. */
export function stringify(children: RootContent[]): string {
  return processor.stringify({ type: "root", children });
}
