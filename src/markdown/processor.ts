import type { Root, RootContent, Table } from "mdast";
import remarkFrontmatter from "remark-frontmatter";
import remarkGfm from "remark-gfm";
import remarkStringify, { type Options } from "remark-stringify";
import { unified } from "unified";

type Handler = NonNullable<NonNullable<Options["handlers"]>["table"]>;

/** Unpadded, so that a change to one row is a change to one line. */
const compactTable: Handler = ({ children: rows }: Table, _parent, state, info) => {
  const lines = rows.map((row) => {
    const cells = row.children.map((cell) => state.handle(cell, row, state, info));
    return `| ${cells.join(" | ")} |`;
  });
  lines.splice(1, 0, `|${"---|".repeat(rows[0]?.children.length ?? 0)}`);
  return lines.join("\n");
};

const processor = unified()
  .use(remarkGfm)
  .use(remarkFrontmatter)
  .use(remarkStringify, { bullet: "-", rule: "-", handlers: { table: compactTable } });

/** Markdown with LF line ends and a final one. Only for trees that we built, never a user's file. */
export function stringify(tree: Root | RootContent[]): string {
  return processor.stringify(Array.isArray(tree) ? { type: "root", children: tree } : tree);
}
