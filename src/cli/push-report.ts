import type { PushResult } from "../actions/share/push.js";
import type { Outgoing } from "../actions/share/shared-copy.js";
import { subjectOf } from "../entry/record.js";
import { isEntry } from "../entry/schema.js";
import { isObject } from "../support/json.js";
import { groupBy } from "../support/lists.js";
import { plural } from "../support/text.js";
import { styled, type Output } from "./output.js";

function describeCounts(counts: [count: number, noun: string, nouns?: string][]): string {
  return counts
    .flatMap(([count, ...nouns]) => (count > 0 ? plural(count, ...nouns) : []))
    .join(", ");
}

/** `2 checkpoints, 1 link`. Empty when there is nothing. */
function describeSent({ sent }: PushResult): string {
  const byKind = groupBy(sent, ({ record }): string =>
    isEntry(record) ? "checkpoint" : record.kind,
  );
  const kinds = ["checkpoint", "amendment", "tombstone", "link"];
  return describeCounts(kinds.map((kind) => [byKind.get(kind)?.length ?? 0, kind]));
}

/** Every field of every record that would leave. */
export function printPreview(out: Output, result: PushResult): void {
  for (const outgoing of result.sent) printOutgoing(out, outgoing);
  printPush(out, { ...result, dryRun: true });
}

function printOutgoing(out: Output, { record, response, redactions }: Outgoing): void {
  out.line(styled("yellow", record.id), " ", styled("bold", subjectOf(record)));
  const print = (name: string, text: string): void =>
    out.line("  ", styled("dim", `${name}: `), text.replace(/\r?\n/g, "\n    | "));
  const walk = (name: string, value: unknown): void => {
    if (Array.isArray(value)) for (const member of value) walk(name, member);
    else if (
      isObject(value) &&
      Object.values(value).some((item) => item && typeof item === "object")
    ) {
      for (const [inner, item] of Object.entries(value)) walk(`${name}.${inner}`, item);
    } else if (value !== null)
      print(name, typeof value === "string" ? value : JSON.stringify(value));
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

export function printPush(out: Output, result: PushResult): void {
  const { remote, ref, dryRun, sent, purged, leftBehind } = result;
  const what = describeSent(result);
  if (what) out.line(`${dryRun ? "Would push" : "Pushed"} ${what} to ${remote} (${ref})`);
  else if (purged.length === 0) out.line(`Nothing new to push to ${remote}`);
  const redactions = sent.flatMap((outgoing) => outgoing.redactions);
  const kinds = groupBy(redactions, ({ kind }) => kind);
  if (kinds.size > 0)
    out.line(`Redacted: ${[...kinds].map(([kind, { length }]) => `${length} ${kind}`).join(", ")}`);
  const left = describeCounts([
    [leftBehind.private, "private checkpoint"],
    [leftBehind.bare, "with only git state", "with only git state"],
    [leftBehind.foreign, "by another author", "by other authors"],
    [leftBehind.responses, "response"],
  ]);
  if (left) out.line(`Left behind: ${left}`);
  for (const { record } of sent) {
    if (record.kind !== "amendment" || !record.changes.private) continue;
    out.line(
      `${record.target} is now private and hidden from teammates, but stays in the remote's history unless you purge it`,
    );
  }
  if (purged.length === 0) return;
  out.line(
    `${dryRun ? "Would rewrite" : "Rewrote"} ${ref} on ${remote} without ${purged.join(", ")}`,
  );
  out.line("The remote and this clone keep the old objects, unreachable, until each prunes them");
}

/** For `--json`: each record whole, with its response as text. */
export function pushAsJson({ sent, ...rest }: PushResult): unknown {
  return { ...rest, sent: sent.map((each) => ({ ...each, response: each.response?.toString() })) };
}
