import type { Nodes } from "mdast";
import { endOfLine, parseLines, type Block, type Span } from "../../markdown/blocks.js";
import { FenceScanner } from "../../markdown/fences.js";
import { blocksIn } from "../../markdown/outline.js";
import { isRule } from "./note.js";

const BULLET = /^([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$)/;
// In plain text a box, a mark, a timestamp or a label starts an item as well as a bullet does.
const MARKED = /^([ \t]*)(?=\[[ xX]\] |[✅✔✓☑☐⬜❌⏳🚧]|\[\d{4}-\d\d-\d\d)/u;
const LABELLED = /^(?:\*\*[^*\n]{1,50}(?::\*\*|\*\*:)|\p{Lu}[\p{L} ]{1,24}: )/u;
const TABLE_HEADER = "|a|\n|-|\n";

export const isBullet = (line: string): boolean => BULLET.test(line) || MARKED.test(line);
export const withoutBullet = (line: string): string => line.replace(BULLET, "").trimStart();

export interface Item {
  text: string;
  /** False for prose. */
  isListed: boolean;
}

/** What a section says. */
export interface Content {
  /** Its bullets, paragraphs and table rows. Nested lines stay with their bullet. */
  items: Item[];
  /** The cells of its table rows, without the headers. */
  rows: string[][];
}

/** A list item or a paragraph, with the blocks that follow it without a blank line. */
interface Passage extends Span {
  isBullet: boolean;
}

/** remark finds the blocks, and their text is cut from the source so that it stays as typed. */
export function contentOf(written: string): Content {
  const body = dedent(written);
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
    } else if (
      open &&
      (node.type === "code" || body.slice(startOfLine(body, start - 1), start).trim())
    )
      open.end = end;
    else found.push((open = { start, end, isBullet: false }));
  }
  const items = found.map((each) =>
    Array.isArray(each)
      ? { text: each.filter(Boolean).join(" — "), isListed: true }
      : { text: textOf(body, each), isListed: isBullet(body.slice(each.start, each.end)) },
  );
  return {
    items: items.filter(({ text }) => saysSomething(text)),
    rows: found.filter((each) => Array.isArray(each)),
  };
}

export function withoutCode(text: string): string {
  const fences = new FenceScanner("loose");
  return text
    .split("\n")
    .filter((line) => !fences.take(line))
    .join("\n");
}

/** Plain text indents what stands under a label, which Markdown would take for code. */
function dedent(body: string): string {
  const lines = body.split("\n");
  const margin = lines.reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
    Infinity,
  );
  return lines.map((line) => line.slice(margin)).join("\n");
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
  const fences = new FenceScanner();
  const inCode = lines.map((line) => fences.take(line));
  const bullets = lines.map((line, at) =>
    inCode[at] || isRule(line) ? null : (BULLET.exec(line) ?? MARKED.exec(line)),
  );
  const isLabel = lines.map((line, at) => !inCode[at] && LABELLED.test(line));
  const indents = bullets.map((bullet) => bullet?.[1]?.length ?? Infinity);
  const outermost = indents.reduce((least, indent) => Math.min(least, indent));
  return lines
    .map((line, at) => {
      const startsItem = bullets[at] ? (indents[at] ?? 0) <= outermost + 1 : isLabel[at];
      if (!startsItem) return line.replace(/^( *)</, "$1x");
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

const NOTHING =
  /^(?:(?:currently )?(?:none|nothing)|n\/a|tbd|not recorded|all (?:done|complete)|no (?:\w+ ){0,2}(?:blockers?|issues?|questions?|gaps?|tasks?|steps?|items?|bugs?|work))(?: (?:currently|known|yet|recorded|identified|open|left|remaining|outstanding|pending|blocking|so far|right now|for now|to do|at (?:this time|the moment|present)))*(?:$|[.!,;]| ?[—–(]| -)/i;
const PLACEHOLDER =
  /^(?:|-|\[[^\]]*\]|\{.*\}|<[^>]*>|no new .*since last snapshot\.?|.* log of updates made\.)$/i;

/** An empty section is often filled with a few set words, or still has its template's. */
function saysSomething(item: string): boolean {
  const words = item
    .slice(0, 300)
    .replace(/^\[[ x]\] |[*_]/g, "")
    .replace(/^\((.*)\)\.?$/, "$1");
  return (
    !NOTHING.test(words.replace(/^\P{L}{1,4}/u, "")) &&
    !PLACEHOLDER.test(words) &&
    !/^[*_]\(.*\)[*_]$/.test(item)
  );
}
