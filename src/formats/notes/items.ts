import { isRule } from "./note.js";

const BULLET = /^([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$)/;
const FENCE = /^[ \t]*(`{3,}|~{3,})/;
const isTableRow = (line: string): boolean => line.trimStart().startsWith("|");
const isTableRule = (line = ""): boolean => /^[-:| \t]+$/.test(line) && line.includes("-");

/** A section's bullets, paragraphs and table rows. Nested lines stay with their bullet. */
export function itemsIn(body: string): string[] {
  const items: string[][] = [];
  const lines = body.split("\n");
  // The width of the open bullet's own indent, and of its text's.
  let bullet: { indent: number; width: number } | undefined;
  let fence: string | undefined;
  let afterBreak = true;
  for (const [at, line] of lines.entries()) {
    const indent = line.length - line.trimStart().length;
    const [mark, margin = ""] = BULLET.exec(line) ?? [];
    const nested = bullet !== undefined && indent > bullet.indent + 1;
    const carryOn = (): unknown =>
      items.at(-1)?.push(line.slice(Math.min(indent, bullet?.width ?? 0)));
    const isBreak = line.trim() === "" || isRule(line);
    if (fence || (nested && !isBreak)) carryOn();
    else if (isBreak) {
      afterBreak = true;
      continue;
    } else if (mark !== undefined) {
      // A line that only introduces the list is no item of it.
      if (!bullet && /:\**$/.test(items.at(-1)?.at(-1)?.trimEnd().slice(-3) ?? "")) items.pop();
      bullet = { indent: margin.length, width: mark.length };
      items.push([line.slice(mark.length)]);
    } else if (isTableRow(line)) {
      const isHead =
        isTableRule(line) || (isTableRow(lines[at + 1] ?? "") && isTableRule(lines[at + 1]));
      if (!isHead) items.push([cellsOf(line).filter(Boolean).join(" — ")]);
      bullet = undefined;
    } else if (afterBreak) {
      bullet = undefined;
      items.push([line]);
    } else carryOn();
    afterBreak = !fence && !nested && isTableRow(line);
    const opening = FENCE.exec(line)?.[1];
    if (!fence) fence = opening;
    else if (opening?.startsWith(fence)) fence = undefined;
  }
  return items.map((item) => item.join("\n").trim()).filter(saysSomething);
}

/** The formats fill an empty section with a few set words. */
function saysSomething(item: string): boolean {
  if (item.length > 100) return true;
  const empty =
    /^(?:|-|none(?: currently| known| yet| recorded)?|n\/a|not recorded|no new .*since last snapshot)\.?$/i;
  return !empty.test(item.replace(/[*_()]/g, "")) && !/^<!--.*-->$/.test(item);
}

function cellsOf(row: string): string[] {
  const cells = row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/);
  return cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** The cells of a section's table rows, without the headers. */
export function rowsIn(body: string): string[][] {
  const rows = body.split("\n").filter(isTableRow);
  return rows.filter((row, at) => !isTableRule(row) && !isTableRule(rows[at + 1])).map(cellsOf);
}

export interface Labelled {
  value: string;
  /** The offset of its line. */
  start: number;
}

/** The first `**Label:** value`, `label: value` or `| Label | value |` line for each label. */
export function labelsIn(text: string): Map<string, Labelled> {
  const labels = new Map<string, Labelled>();
  for (const { 0: line, index: start } of text.matchAll(/^.+/gm)) {
    const [head, label = ""] =
      /^[-*+_>| \t]{0,12}(\p{L}[^:：|*]{0,40})\*{0,2}[ \t]?[:：|]/u.exec(line) ?? [];
    if (head === undefined) continue;
    const name = label
      .toLowerCase()
      .replace(/[^\p{L}]+/gu, " ")
      .trim();
    const rest = line.slice(head.length).replace(/^(?:\*{1,2}|_{1,2})(?=\s|$)|\|$/g, "");
    if (!labels.has(name) && rest.trim()) labels.set(name, { value: rest.trim(), start });
  }
  return labels;
}

/** The value of the first of some labels that is there. */
export function labelled(labels: Map<string, Labelled>, ...names: string[]): string | undefined {
  return names.map((name) => labels.get(name)).find(Boolean)?.value;
}
