import type { ImportedSource } from "../actions/import/import.js";
import type { PassedOver, Taken } from "../actions/import/plan.js";
import type { Understood } from "../actions/import/understood.js";
import { countOf, groupBy, type Counted } from "../support/lists.js";
import { oneLine, plural, truncate } from "../support/text.js";
import { minuteOf } from "./entry-line.js";
import { styled, type Output } from "./output.js";
import { printArrivedFiles } from "./files-report.js";

export type Source = ImportedSource<Counted<Taken>>;

const MAX_LISTED = 40;
const MAX_NAMED = 10;
const MAX_FILES_NAMED = 3;

const NOUNS: [name: keyof Understood["counts"], one: string, many?: string][] = [
  ["next", "next step"],
  ["decisions", "decision"],
  ["questions", "open question"],
  ["lessons", "lesson"],
  ["context", "context note"],
  ["findings", "finding or finished step", "findings or finished steps"],
];

/** Prints what one file or folder gave. A dry run lists every entry. */
export function printSource(out: Output, source: Source, dryRun: boolean): void {
  const { path, format, taken, passedOver, understood } = source;
  if (format === "folder") return printSkipped(out, source);
  out.line(styled("bold", oneLine(path)), summary(source, dryRun));
  printArrivedFiles(out, source.files);
  for (const entry of dryRun || taken.length <= MAX_LISTED ? taken : []) {
    const when = minuteOf(entry.createdAt);
    out.line("  ", styled("yellow", entry.id), ` ${when} ${short(entry.title, 100)}`);
  }
  if (understood) printUnderstood(out, understood);
  for (const [reason, group] of groupBy(passedOver, (item) => item.reason)) {
    const listed = dryRun ? group : group.slice(0, MAX_NAMED);
    out.line(`  passed over, ${oneLine(reason)}:`);
    for (const { line, what } of listed) {
      out.line(`    ${line ? `line ${line}: ` : ""}${short(what, 100)}`);
    }
    if (listed.length < group.length) out.line(`    … and ${group.length - listed.length} more`);
  }
}

const short = (text: string, limit: number): string => truncate(oneLine(text), limit);

function summary({ format, added, present, taken }: Source, dryRun: boolean): string {
  if (format === "unknown") return ": passed over, as it is empty or is not text";
  const hidden = countOf(taken, (entry) => entry.private);
  const count = plural(added, ["bundle", "store"].includes(format) ? "record" : "checkpoint");
  const parts = [
    `${dryRun ? "would import" : "imported"} ${count}`,
    hidden > 0 && (hidden === added ? "private" : `${hidden} private`),
    present > 0 && `${present} already in the log`,
  ];
  return ` (${format}): ${parts.filter(Boolean).join(", ")}`;
}

function printUnderstood(out: Output, understood: Understood): void {
  const { counts, hasStatus, dropped, retired, textOnly } = understood;
  const found = [
    ...(hasStatus ? ["the status"] : []),
    ...NOUNS.flatMap(([name, one, many]) => (counts[name] ? plural(counts[name], one, many) : [])),
  ];
  const names = textOnly.slice(0, MAX_NAMED).map((title) => short(title, 50));
  if (textOnly.length > names.length) names.push(`and ${textOnly.length - names.length} more`);
  const lines = [
    found.length > 0 && `understood: ${found.join(", ")}`,
    dropped > 0 &&
      `not in force: ${plural(dropped, "item")} marked as superseded, rejected or struck out`,
    retired > 0 &&
      `retired: ${plural(retired, "item")} of an earlier import that the file no longer holds to`,
    found.length + dropped === 0
      ? "kept only as text, for 'show' and 'search': all of it"
      : names.length > 0 && `kept only as text: ${names.join("; ")}`,
  ];
  for (const line of lines) if (line) out.hanging(4, `  ${line}`);
}

/** A folder may hold thousands of other files, so they are counted. `--json` names each. */
function printSkipped(out: Output, { path, passedOver }: Source): void {
  if (passedOver.length === 0) return;
  out.line(
    styled("bold", oneLine(path)),
    ` (folder): skipped ${plural(passedOver.length, "file")}`,
  );
  const named = (group: PassedOver[]): string =>
    group.length > MAX_FILES_NAMED
      ? ""
      : ` (${group.map(({ what }) => short(what, 100)).join(", ")})`;
  for (const [reason, group] of groupBy(passedOver, (item) => item.reason))
    out.hanging(4, `  ${group.length}${named(group)}: ${oneLine(reason)}`);
}
