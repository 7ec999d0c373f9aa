import { describeGit } from "../entry/describe.js";
import { createdTime } from "../entry/record.js";
import { contentOf } from "../formats/savepoints/entry.js";
import type { SavepointHit } from "../formats/savepoints/query.js";
import { utcTimestamp } from "../formats/savepoints/savepoint.js";
import { oneLine, truncate } from "../support/text.js";
import { styled, type Output, type Piece } from "./output.js";

const MAX_LISTED_LENGTH = 80;
const MAX_NAME_LENGTH = 32;

export type Columns = "list" | "search";

/** A line for each hit. `search` adds the project, and does not cut the content. */
export function printHits(
  out: Output,
  hits: readonly SavepointHit[],
  columns: Columns,
  numbered = false,
): void {
  const maxLength = columns === "list" ? MAX_LISTED_LENGTH : Infinity;
  const rows = hits.map((hit) => ({
    hit,
    project: columns === "search" ? shortName(hit.savepoint.project) : "",
    category: shortName(hit.savepoint.category) || "-",
    content: truncate(oneLine(hit.savepoint.content), maxLength),
  }));
  const widest = (column: "project" | "category" | "content"): number =>
    rows.reduce((width, row) => Math.max(width, row[column].length), 0);
  const [projects, categories] = [widest("project"), widest("category")];
  const contents = Math.min(widest("content"), MAX_LISTED_LENGTH);
  rows.forEach(({ hit, project, category, content }, at) => {
    const cells: Piece[] = [
      ...(numbered ? [`${at + 1}.`.padStart(String(hits.length).length + 1)] : []),
      styled("green", utcTimestamp(new Date(createdTime(hit)))),
      ...(projects > 0 ? [(project || "-").padEnd(projects)] : []),
      styled("cyan", category.padEnd(categories)),
      content.padEnd(contents),
      styled("dim", oneLine(hit.source)),
      styled("yellow", hit.id),
    ];
    out.line(...cells.flatMap((cell, column) => (column === 0 ? [cell] : ["  ", cell])));
  });
}

const shortName = (text = ""): string => truncate(oneLine(text), MAX_NAME_LENGTH);

/** The whole tag, where it is from, and the talk around it. */
export function printHit(out: Output, hit: SavepointHit): void {
  const { id, source, alsoIn, entry, before, tag, after } = hit;
  out.line(styled("yellow", `Savepoint ${id}`));
  out.line(`Source: ${oneLine(source)}`);
  for (const place of alsoIn) out.line(`Also in: ${oneLine(place)}`);
  if (entry?.session) out.line(`Session: ${oneLine(entry.session)}`);
  if (entry?.git) out.line(`Git: ${oneLine(describeGit(entry.git))}`);
  const quote = (lines: string[]): Piece[] => lines.map((line) => styled("dim", `| ${line}`));
  for (const block of [quote(before), [tag], quote(after)]) {
    if (block.length > 0) out.line();
    for (const piece of block) out.line(piece);
  }
}

/** An entry as every list prints it, with the tag and where it was found. */
export function hitAsJson({ entry, ...hit }: SavepointHit): object {
  const { id, createdAt, savepoint, ...place } = hit;
  return { ...(entry ?? { id, kind: "savepoint", createdAt, ...contentOf(savepoint) }), ...place };
}
