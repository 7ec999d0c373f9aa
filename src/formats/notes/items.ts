import type { Nodes } from "mdast";
import { endOfLine, parseLines, type Block, type Span } from "../../markdown/blocks.js";
import { FenceScanner } from "../../markdown/fences.js";
import { blocksIn } from "../../markdown/outline.js";
import { isRule } from "./note.js";

const BULLET = /^([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$)/;
const TABLE_HEADER = "|a|\n|-|\n";

/** What a section says. */
export interface Content {
  /** Its bullets, paragraphs and table rows. Nested lines stay with their bullet. */
  items: string[];
  /** The cells of its table rows, without the headers. */
  rows: string[][];
}

/** A list item or a paragraph, with the blocks that follow it without a blank line. */
interface Passage extends Span {
  isBullet: boolean;
}

/** remark finds the blocks, and their text is cut from the source so that it stays as typed. */
export function contentOf(body: string): Content {
  const found: (Passage | string[])[] = [];
  let open: Passage | undefined;
  const markdown = asCommonMark(body);
  // An item that is too long to parse at once comes in pieces, and the later ones are indented.
  const isNested = (start: number): boolean =>
    /^(?: ?\t| {2})/.test(markdown.slice(start, start + 2));
  for (const block of blocksIn(markdown)) {
    const { node, start, end } = block;
    const rows = rowsOf(body, block);
    if (open?.isBullet && node.type !== "list" && isNested(start)) open.end = end;
    else if (rows || node.type === "thematicBreak") {
      for (const row of rows ?? []) found.push(row);
      open = undefined;
    } else if (node.type === "list") {
      if (introducesList(body, found.at(-1))) found.pop();
      const starts = node.children.map((item) => startOfLine(body, startOf(item, block)));
      for (const [at, from] of starts.entries()) {
        const item = { start: from, end: starts[at + 1] ?? end, isBullet: true };
        if (open?.isBullet && isNested(from)) open.end = item.end;
        else found.push((open = item));
      }
    } else if (open && body.slice(startOfLine(body, start - 1), start).trim()) open.end = end;
    else found.push((open = { start, end, isBullet: false }));
  }
  const items = found.map((each) =>
    Array.isArray(each) ? each.filter(Boolean).join(" — ") : textOf(body, each),
  );
  return { items: items.filter(saysSomething), rows: found.filter((each) => Array.isArray(each)) };
}

const startOf = (node: Nodes, { base }: Block): number => base + (node.position?.start.offset ?? 0);
const startOfLine = (text: string, offset: number): number =>
  offset > 0 ? text.lastIndexOf("\n", offset - 1) + 1 : 0;

/**
 * People type lists that CommonMark would miss: with `•`, indented too far, numbered from 2, or
 * straight after an HTML tag. This copy has plain bullets and no HTML, at the same offsets.
 */
function asCommonMark(body: string): string {
  const lines = body.split("\n");
  const bullets = lines.map((line) => (isRule(line) ? null : BULLET.exec(line)));
  const indents = bullets.map((bullet) => bullet?.[1]?.length ?? Infinity);
  const outermost = indents.reduce((least, indent) => Math.min(least, indent));
  return lines
    .map((line, at) => {
      const mark = bullets[at]?.[0];
      if (!mark || (indents[at] ?? 0) > outermost + 1) return line.replace(/^( *)</, "$1x");
      return "+ ".padEnd(line.length, "x").slice(0, line.length);
    })
    .join("\n");
}

/** A line that ends in a colon only introduces the list after it, and is no item. */
function introducesList(body: string, before: Passage | string[] | undefined): boolean {
  if (!before || Array.isArray(before) || before.isBullet) return false;
  return /:\**$/.test(body.slice(before.start, before.end).trimEnd().slice(-3));
}

/** Without its bullet, the bullet's indent, and the blank lines and rules outside code. */
function textOf(body: string, { start, end, isBullet }: Passage): string {
  const [first = "", ...rest] = body.slice(start, end).split("\n");
  const width = isBullet ? (BULLET.exec(first)?.[0].length ?? 0) : 0;
  const dedented = rest.map((line) => line.slice(Math.min(line.search(/\S|$/), width)));
  const fences = new FenceScanner();
  return [first.slice(width), ...dedented]
    .filter((line) => fences.take(line.trimStart()) || (line.trim() !== "" && !isRule(line)))
    .join("\n")
    .trim();
}

/** Undefined for a block that is no table. */
function rowsOf(body: string, block: Block): string[][] | undefined {
  if (block.node.type === "table") return cellsOf(body, block);
  const source = body.slice(block.start, block.end);
  if (block.node.type !== "paragraph" || !source.trimStart().startsWith("|")) return undefined;
  // Rows without a sound header, such as the rest of a table too long to parse at once, get one.
  const table = TABLE_HEADER + source;
  const rows = parseLines(table).flatMap((each) => cellsOf(table, each));
  const isDivider = (row?: string[]): boolean => /^:*-[-:]*$/.test(row?.join("") ?? "");
  return rows.filter((row, at) => !isDivider(row) && !isDivider(rows[at + 1]));
}

function cellsOf(text: string, block: Block): string[][] {
  if (block.node.type !== "table") return [];
  return block.node.children.slice(1).map((row) => {
    const starts = row.children.map((cell) => startOf(cell, block));
    const end = endOfLine(text, startOf(row, block));
    return starts.map((start, at) =>
      text
        .slice(start, starts[at + 1] ?? end)
        .trim()
        .replace(/^\||(?<!\\)\|$/g, "")
        .trim()
        .replaceAll("\\|", "|"),
    );
  });
}

/** The formats fill an empty section with a few set words. */
function saysSomething(item: string): boolean {
  if (item.length > 100) return true;
  const empty =
    /^(?:|-|none(?: currently| known| yet| recorded)?|n\/a|not recorded|no new .*since last snapshot)\.?$/i;
  return !empty.test(item.replace(/[*_()]/g, "")) && !/^<!--.*-->$/.test(item);
}
