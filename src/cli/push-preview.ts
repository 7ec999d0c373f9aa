import type { PushResult } from "../actions/share/push.js";
import type { Outgoing } from "../actions/share/shared-copy.js";
import { LISTS } from "../entry/items.js";
import { subjectOf } from "../entry/record.js";
import { isEntry, type Entry } from "../entry/schema.js";
import { isObject } from "../support/json.js";
import { groupBy } from "../support/lists.js";
import { oneLine, plural, truncate } from "../support/text.js";
import { describeFiles, printFiles } from "./files-report.js";
import { styled, type Output } from "./output.js";
import { describeSent, printOmissions, printPush, printRemovals } from "./push-report.js";

const MAX_SUMMARISED = 10;

/** What someone needs to know before they agree to a push. */
export function printSummary(out: Output, plan: PushResult): void {
  const { remote, sent, files } = plan;
  const entries = sent.filter((each): each is Outgoing<Entry> => isEntry(each.record));
  if (sent.length > 0) out.line(`About to push ${describeSent(plan)} to ${remote}:`);
  for (const outgoing of entries.slice(-MAX_SUMMARISED).reverse()) printLine(out, outgoing);
  if (entries.length > MAX_SUMMARISED) out.line(`  and ${entries.length - MAX_SUMMARISED} earlier`);
  if (entries.length > 0) {
    out.wrapped(
      "Each has your name and address, its branch and commit, and the changed files' names.",
    );
    out.wrapped("To see every value that would leave, run 'git checkpoint push --dry-run'.");
  }
  printOmissions(out, plan);
  if (files?.sent.length)
    out.line(`About to push ${describeFiles(files)} to ${remote}, not redacted:`);
  if (files) printFiles(out, files);
  printRemovals(out, { ...plan, dryRun: true });
}

const NOUNS: Record<string, string> = { next: "next step", context: "context note" };

function printLine(out: Output, { record, response }: Outgoing<Entry>): void {
  const counts = LISTS.flatMap((list) => {
    const count = record[list]?.length;
    return count ? plural(count, NOUNS[list] ?? list.replace(/s$/, "")) : [];
  });
  const holds = [record.git?.branch ?? [], counts, response ? "its response" : []].flat();
  out.hanging(
    4,
    "  ",
    styled("yellow", record.id),
    ` ${truncate(oneLine(record.title), 72)}`,
    holds.length > 0 ? styled("dim", ` (${oneLine(holds.join(", "))})`) : "",
  );
}

/** Every field of every record that would leave. */
export function printPreview(out: Output, result: PushResult): void {
  for (const outgoing of result.sent) printOutgoing(out, outgoing);
  printPush(out, result);
}

function printOutgoing(out: Output, { record, response, redactions }: Outgoing): void {
  out.line(styled("yellow", record.id), " ", styled("bold", subjectOf(record)));
  const print = (name: string, text: string): void =>
    out.line("  ", styled("dim", `${name}: `), text.replace(/\r?\n/g, "\n    | "));
  const walk = (name: string, value: unknown): void => {
    if (Array.isArray(value)) for (const member of value) walk(name, member);
    else if (!isObject(value)) {
      if (value !== null) print(name, plain(value));
    } else if (Object.values(value).some((item) => item && typeof item === "object")) {
      for (const [inner, item] of Object.entries(value)) walk(`${name}.${inner}`, item);
    } else {
      const pairs = Object.entries(value).map(([inner, item]) => `${inner} ${plain(item)}`);
      print(name, pairs.join(", "));
    }
  };
  const { id, format, ...fields } = record;
  for (const [name, value] of Object.entries(fields)) walk(name, value);
  if (response) print("response", response.toString());
  const places = groupBy(redactions, ({ kind, field }) => `${kind} in ${field}`);
  for (const [what, { length }] of places) {
    out.line("  ", styled("red", `redacted: ${what}${length > 1 ? ` (${length} times)` : ""}`));
  }
  out.line();
}

const plain = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);
