import type { Document } from "../../../threads/conversations/document.js";
import { byStatusThenRecency } from "../../../threads/conversations/state.js";
import { findTable, INDEX_HEADER, parseRow, rowFor, type IndexRow } from "../index-file.js";
import { conversationPath } from "../paths.js";
import { quoted } from "../refusal.js";
import type { Review } from "./review.js";

const CELLS = { status: "Status", mode: "Mode", updatedAt: "Updated", lead: "Resume" } as const;

export function checkIndex(
  review: Review,
  conversations: Map<string, Document>,
  scoped: boolean,
): void {
  review.basics([]);
  review.timestamp("updated_at");
  if (!scoped) review.links();
  const table = findTable(review.document);
  if (!table) return review.error(`the table must start '${INDEX_HEADER}' and its exact separator`);
  const rows = new Map<string, IndexRow>();
  for (const line of table.rows) {
    const row = parseRow(line);
    const id = row?.id ?? /^\|\s*\[([^\]]+)\]/.exec(line)?.[1] ?? "";
    if (scoped && !conversations.has(id)) continue;
    if (!row) review.error(`a row must have five cells, the first a link: ${quoted(line)}`);
    else if (rows.has(id)) review.error(`the row for ${quoted(id)} is repeated`);
    else {
      rows.set(id, row);
      if (row.link !== conversationPath(id))
        review.error(`the row for ${quoted(id)} links elsewhere`);
      if (!conversations.has(id)) review.error(`the row for ${quoted(id)} has no conversation`);
    }
  }
  for (const [id, conversation] of conversations) {
    const [row, wanted] = [rows.get(id), rowFor(id, conversation)];
    if (!row) review.error(`there is no row for '${id}'`);
    for (const [name, cell] of Object.entries(CELLS) as [keyof typeof CELLS, string][]) {
      if (!row || row[name] === wanted[name]) continue;
      review.error(`the ${cell} cell of '${id}' is not the conversation's ${quoted(wanted[name])}`);
    }
  }
  const listed = [...rows.values()];
  const isMisplaced = (row: IndexRow, at: number): boolean =>
    byStatusThenRecency(listed[at - 1] ?? row, row) > 0;
  if (!scoped && listed.some(isMisplaced)) {
    review.error("the rows are not ordered by status, then newest first");
  }
}
