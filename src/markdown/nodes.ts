import type { Code, Heading, InlineCode, List, ListItem, Paragraph } from "mdast";
import type { PhrasingContent, Strong, Table, TableRow, Text } from "mdast";
import { escapeControls, oneLine } from "../support/text.js";

// These build mdast nodes from anyone's text, and processor.ts has remark escape them.

declare module "mdast" {
  interface TextData {
    /** This character is written after a backslash, as a rule because its author typed one. */
    escaped?: boolean;
  }
  interface InlineCodeData {
    /** The span as its author typed it, with its backticks. */
    source?: string;
  }
}

/** A string is a person's text, which may hold inline Markdown and line breaks. */
export type Phrase = string | Strong | InlineCode;
/** Phrases are joined by spaces. */
export type Line = Phrase | readonly Phrase[];

export const text = (value: string): Text => ({ type: "text", value });

// A backslash escape, a code span, or a run of backticks that opens none.
const ESCAPE_OR_CODE = /\\([!-/:-@[-`{-~])|(`+)(?!`)(?:(.*?[^`])\2(?!`))?/g;
// A bracket that could open a definition. Its label may span nodes, and remark sees one at a time.
const OPEN_LABEL = /^\[(?!(?:[^\]\\]|\\.){0,999}\](?!:))/;
// remark's escaping slows down with the square of a node's length.
const SHORT_RUNS = /.{1,1000}/g;

/** One character, written after a backslash. */
export const escapedText = (value: string): Text => ({ ...text(value), data: { escaped: true } });

const textNodes = (value: string): Text[] => (value.match(SHORT_RUNS) ?? []).map(text);

/** Code spans and escapes get nodes of their own, since nothing in them may be escaped again. */
function inlineNodes(line: string): PhrasingContent[] {
  const opensLabel = OPEN_LABEL.test(line);
  const nodes: PhrasingContent[][] = opensLabel ? [[escapedText("[")]] : [];
  let done = opensLabel ? 1 : 0;
  for (const { 0: source, 1: escaped, 3: span, index } of line.matchAll(ESCAPE_OR_CODE)) {
    if (!escaped && !span) continue;
    const node: PhrasingContent = span
      ? { type: "inlineCode", value: span, data: { source } }
      : escapedText(source.slice(1));
    nodes.push(textNodes(line.slice(done, index)), [node]);
    done = index + source.length;
  }
  return [...nodes.flat(), ...textNodes(line.slice(done))];
}

function linesOf(value: string): string[] {
  return value
    .split(/[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => escapeControls(line).trim())
    .filter(Boolean);
}

function joined(groups: PhrasingContent[][], separator: PhrasingContent): PhrasingContent[] {
  const filled = groups.filter((group) => group.length > 0);
  return filled.flatMap((group, at) => (at > 0 ? [separator, ...group] : group));
}

function phrasing(line: Line, lineBreak: PhrasingContent): PhrasingContent[] {
  const nodesOf = (phrase: Phrase): PhrasingContent[] =>
    typeof phrase === "string" ? joined(linesOf(phrase).map(inlineNodes), lineBreak) : [phrase];
  return joined([line].flat().map(nodesOf), text(" "));
}

/** Bold words of our own, such as a label. */
export function strong(words: string): Strong {
  return { type: "strong", children: [text(words)] };
}

/** Any name, as one code span. */
export function code(name: string): InlineCode {
  return { type: "inlineCode", value: oneLine(name) };
}

/** Lines that stay one paragraph. Empty ones are left out. */
export function paragraph(...lines: Line[]): Paragraph {
  const lineBreak = text("\n");
  const groups = lines.map((line) => phrasing(line, lineBreak));
  return { type: "paragraph", children: joined(groups, lineBreak) };
}

export function heading(depth: Heading["depth"], words: string): Heading {
  return { type: "heading", depth, children: inlineNodes(linesOf(words).join(" ")) };
}

const isListItem = (item: Line | ListItem): item is ListItem =>
  typeof item === "object" && "type" in item && item.type === "listItem";

/** `start` numbers the list. */
export function list(items: readonly (Line | ListItem)[], start?: number): List {
  const children = items.map((item) => (isListItem(item) ? item : listItem(item)));
  return { type: "list", ordered: start !== undefined, start, spread: false, children };
}

export function listItem(line: Line, ...blocks: ListItem["children"]): ListItem {
  return { type: "listItem", spread: false, children: [paragraph(line), ...blocks] };
}

/** A list, or a line that says why there is none. */
export function listOr(items: readonly Line[], none: string, start?: number): List | Paragraph {
  return items.length > 0 ? list(items, start) : paragraph(none);
}

export function codeBlock(value: string): Code {
  return { type: "code", value };
}

/** remark puts a backslash before a pipe in a cell, which a backslash of the author's would undo. */
function forCell(phrase: Phrase): Phrase {
  const doubled = (value: string): string => value.replace(/(?<!\\)\\+(?=\|)/g, "$&$&");
  if (typeof phrase === "string") return doubled(phrase);
  return phrase.type === "inlineCode" ? { ...phrase, value: doubled(phrase.value) } : phrase;
}

/** A cell that holds `|` or a line break stays one cell. */
export function table(header: readonly string[], rows: readonly (readonly Line[])[]): Table {
  const toRow = (cells: readonly Line[]): TableRow => ({
    type: "tableRow",
    children: cells.map((cell) => ({
      type: "tableCell",
      children: phrasing([cell].flat().map(forCell), { type: "break" }),
    })),
  });
  return { type: "table", children: [header, ...rows].map(toRow) };
}
