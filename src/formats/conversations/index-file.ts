import { groupBy } from "../../support/lists.js";
import { parseTimestamp } from "../../support/time.js";
import {
  fieldOf,
  firstResumeLine,
  parseDocument,
  withFormatKeys,
  type Document,
} from "../../threads/conversations/document.js";
import { indexOrder } from "../../threads/conversations/state.js";
import { conversationPath, INDEX_FILE } from "./paths.js";
import { Refusal } from "./refusal.js";
import type { Tree } from "./tree.js";

export const INDEX_HEADER = "| Conversation | Status | Mode | Updated | Resume |";
const INDEX_SEPARATOR = "|--------------|--------|------|---------|--------|";

export type IndexRow = Record<"id" | "status" | "mode" | "updatedAt" | "lead", string>;

export function rowFor(id: string, conversation: Document): IndexRow {
  return {
    id,
    status: fieldOf(conversation, "status"),
    mode: fieldOf(conversation, "mode"),
    updatedAt: fieldOf(conversation, "updated_at"),
    lead: firstResumeLine(conversation),
  };
}

function formatRow({ id, status, mode, updatedAt, lead }: IndexRow): string {
  // Only an invalid document has a pipe here, and its row must still be found the next time.
  const cells = [status, mode, updatedAt, lead].map((cell) => cell.replaceAll("|", "/"));
  return `| [${id}](${conversationPath(id)}) | ${cells.join(" | ")} |`;
}

export function parseRow(line: string): (IndexRow & { link: string }) | null {
  const cells = line
    .trim()
    .replace(/^\||\|$/g, "")
    .split("|");
  if (cells.length !== 5) return null;
  const [first = "", status = "", mode = "", updatedAt = "", lead = ""] = cells.map((cell) =>
    cell.trim(),
  );
  const [, id, link] = /^\[([^\]]+)\]\(([^)]*)\)$/.exec(first) ?? [];
  return id && link !== undefined ? { id, link, status, mode, updatedAt, lead } : null;
}

/** The rows under the header, and the line of the first. Null unless the header is exact. */
export function findTable({ lines }: Document): { start: number; rows: string[] } | null {
  const at = lines.findIndex(({ text, fenced }) => !fenced && text === INDEX_HEADER);
  const separator = lines[at + 1];
  if (at < 0 || separator?.text !== INDEX_SEPARATOR) return null;
  const below = lines.slice(at + 2).map(({ text }) => text);
  const end = below.findIndex((text) => !text.startsWith("|"));
  return { start: separator.index + 1, rows: end < 0 ? below : below.slice(0, end) };
}

export function emptyIndex(hasLegacyRecords: boolean): Document {
  const legacy = ["", "## Legacy records", "", "- [Previous conversation records](HANDOFFS.md)"];
  const lines = [
    ...withFormatKeys(["updated_at:"]),
    ...["", "# Conversations", "", INDEX_HEADER, INDEX_SEPARATOR],
    ...(hasLegacyRecords ? legacy : []),
  ];
  return parseDocument(`${lines.join("\n")}\n`);
}

interface IndexUpdate {
  rows: readonly IndexRow[];
  /** The conversations whose rows are removed. */
  without?: readonly string[];
  updatedAt: string;
}

/** The text of the index with new rows and a new time. Every other line stays as it was. */
export function indexAfter(tree: Tree, { rows, without = [], updatedAt }: IndexUpdate): string {
  const damaged = (fault: string): Refusal =>
    new Refusal("conflict", `'${tree.label(INDEX_FILE)}' is damaged: ${fault}`, {
      hint: "correct it, or delete it and run 'git checkpoint render conversations'",
    });
  tree.requireManaged(INDEX_FILE);
  const index = tree.document(INDEX_FILE) ?? emptyIndex(!!tree.stat("HANDOFFS.md")?.isFile());
  const table = findTable(index);
  if (!table) throw damaged("its table does not have the format's exact header and separator");
  const stamps = index.frontMatter.flatMap((line, at) => (/^updated_at:/.test(line) ? at + 1 : []));
  if (stamps.length !== 1) throw damaged("it does not have exactly one 'updated_at'");
  const old = table.rows.map((line) => ({ line, row: parseRow(line) }));
  const byId = groupBy(old, ({ row }) => row?.id);
  const twice = rows.find(({ id }) => (byId.get(id)?.length ?? 0) > 1);
  if (twice) throw damaged(`it has more than one row for '${twice.id}'`);
  const fresh = new Map(rows.map((row) => [row.id, { line: formatRow(row), row }]));
  const merged = [
    ...old.flatMap((each) => {
      const id = each.row?.id ?? "";
      return without.includes(id) ? [] : (fresh.get(id) ?? each);
    }),
    ...[...fresh.values()].filter(({ row }) => !byId.has(row.id)),
  ];
  // A row that cannot be read has no place in the order, so then nothing is moved.
  if (merged.every((each): each is { line: string; row: IndexRow } => each.row !== null)) {
    merged.sort((a, b) => indexOrder(a.row, b.row));
  }
  const lines = index.text.split("\n").with(stamps[0] ?? 0, `updated_at: ${updatedAt}`);
  const [above, below] = [lines.slice(0, table.start), lines.slice(table.start + old.length)];
  return [...above, ...merged.map(({ line }) => line), ...below].join("\n");
}

export function newestTime(times: readonly string[]): string {
  const instant = (time: string): number => parseTimestamp(time)?.getTime() ?? -Infinity;
  return times.reduce((newest, time) => (instant(time) > instant(newest) ? time : newest), "");
}
