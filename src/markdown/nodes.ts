import type { Code, Heading, Html, List, ListItem, Paragraph, Table, TableRow } from "mdast";
import { escapeControls, oneLine } from "../support/text.js";

// People write Markdown in their findings and read the files raw, so their emphasis, code spans
// and snake_case stay as typed. Only what could reach outside its own line is escaped.

const OPENS_BLOCK =
  /^(?:#{1,6}(?=[ \t]|$)|>|[-+*](?=[ \t]|$)|~~~|\[(?![^\]\\]*\](?!:))|[-=_*|:][-=_*|: \t]*$|\$\$)/;

function escapeInline(line: string): string {
  const runsLeft = new Map<number, number>();
  const count = (run: string, step: number): number => {
    const left = (runsLeft.get(run.length) ?? 0) + step;
    runsLeft.set(run.length, left);
    return left;
  };
  for (const [run] of line.matchAll(/`+/g)) count(run, 1);
  let open = "";
  return line.replace(
    /(?=[\\`<])(\\*)(`+|<(?=[A-Za-z/!?])|)/g,
    (found, slashes: string, mark: string) => {
      if (mark === "") return found;
      const closable = mark !== "<" && count(mark, -1) > 0;
      if (open) {
        if (mark === open) open = "";
        return found;
      }
      const escaped = slashes.length % 2 === 1;
      if (closable && !escaped) {
        open = mark;
        return found;
      }
      return (escaped ? slashes.slice(1) : slashes) + mark.replace(/./g, "\\$&");
    },
  );
}

function escapeLine(line: string): string {
  const inline = escapeInline(line);
  if (OPENS_BLOCK.test(inline)) return `\\${inline}`;
  return inline.replace(/^(\d{1,9})([.)])(?=[ \t]|$)/, "$1\\$2");
}

function linesOf(text: string): string[] {
  return text
    .split(/[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => escapeControls(line).trim())
    .filter(Boolean);
}

const raw = (value: string): Html => ({ type: "html", value });

/** Lines of anyone's text that stay one paragraph. */
export function paragraph(...lines: string[]): Paragraph {
  return {
    type: "paragraph",
    children: [raw(lines.flatMap(linesOf).map(escapeLine).join("\n"))],
  };
}

export function heading(depth: Heading["depth"], text: string): Heading {
  const line = escapeInline(linesOf(text).join(" ")).replace(/(?<=^|[ \t])#+$/, "\\$&");
  return { type: "heading", depth, children: [raw(line)] };
}

/** `start` numbers the list. */
export function list(items: readonly (string | ListItem)[], start?: number): List {
  const children = items.map((item) => (typeof item === "string" ? listItem(item) : item));
  return { type: "list", ordered: start !== undefined, start, spread: false, children };
}

export function listItem(text: string, ...blocks: ListItem["children"]): ListItem {
  return { type: "listItem", spread: false, children: [paragraph(text), ...blocks] };
}

/** A list, or a line that says why there is none. */
export function listOr(items: readonly string[], none: string, start?: number): List | Paragraph {
  return items.length > 0 ? list(items, start) : paragraph(none);
}

export function codeBlock(value: string): Code {
  return { type: "code", value };
}

/** A cell that holds `|` or a line break stays one cell. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): Table {
  const cellText = (text: string): string =>
    linesOf(text)
      .map(escapeInline)
      .join("<br>")
      .replace(/(?=[\\|])(\\*)(\|?)/g, (found, slashes: string, pipe: string) =>
        pipe ? `${slashes}${slashes}\\|` : found,
      );
  const toRow = (cells: readonly string[]): TableRow => ({
    type: "tableRow",
    children: cells.map((text) => ({ type: "tableCell", children: [raw(cellText(text))] })),
  });
  return { type: "table", children: [header, ...rows].map(toRow) };
}

/** A run of backticks that is longer than any in the text. */
export function backticksAround(text: string, least: number): string {
  let longest = least - 1;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return "`".repeat(longest + 1);
}

/** A name as a code span, to put in the text that the other builders take. */
export function code(text: string): string {
  const line = oneLine(text);
  const ticks = backticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}
