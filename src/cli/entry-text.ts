import { describeStep } from "../actions/resume/brief/steps.js";
import {
  describeChange,
  describeDistance,
  describeGit,
  describePosition,
  inferNextStep,
  statesNext,
} from "../entry/describe.js";
import type { Activity } from "../entry/fields/activity.js";
import type { GitState } from "../entry/fields/git.js";
import { ENTRY_LISTS } from "../entry/items.js";
import type { Entry } from "../entry/schema.js";
import { savepointOf } from "../formats/savepoints/entry.js";
import { renderSavepoint } from "../formats/savepoints/savepoint.js";
import { decodeText, oneLine } from "../support/text.js";
import { markedItems, type Marks } from "../threads/marks.js";
import { describeClosed, minuteOf } from "./entry-line.js";
import { styled, type Output } from "./output.js";

// Indenting keeps stored text from passing for a heading, or for another entry.
const indent = (text: string, depth: number): string =>
  text.replace(/\r?\n/g, `\n${" ".repeat(depth)}`);

export function printEntry(out: Output, entry: Entry & Marks, response: Buffer | null): void {
  const { author, git, sharedBy } = entry;
  out.line(styled("yellow", `${entry.kind} ${entry.id}`), entry.private ? " (private)" : "");
  const guessed = entry.imported?.dateInferred;
  const facts = {
    Author: author.email ? `${author.name} <${author.email}>` : author.name,
    Pulled: sharedBy && `from ${sharedBy.remote}, author key ${sharedBy.authorKey}`,
    Date: minuteOf(entry.createdAt) + (guessed ? ` (inferred: ${guessed})` : ""),
    Amended: entry.amendedAt && minuteOf(entry.amendedAt),
    Pinned: entry.pinned && "its items hold on every branch",
    Session: entry.session,
    Project: entry.project,
    Phase: entry.phase,
    Status: entry.status,
    "Part of": entry.conversations?.map(({ id }) => id).join(", "),
    Agent: [entry.agent?.name, entry.agent?.model].filter(Boolean).join(", "),
    Tokens: entry.tokens?.total?.toString(),
    Covers: entry.coverage === "partial" && "only part of the session",
    Cost: entry.cost,
    Source: entry.imported?.source,
    Git: git && (entry.kind === "commit" ? describePosition(git) : describeGit(git)),
    HEAD: git?.subject,
  };
  for (const [label, value] of Object.entries(facts)) {
    if (value) out.hanging(9, `${label}:`.padEnd(9), oneLine(value));
  }
  out.line();
  out.wrapped("    ", styled("bold", indent(entry.title, 4)));
  for (const [heading, items] of sectionsOf(entry)) {
    if (items.length > 0) out.line("\n", styled("bold", heading));
    for (const item of items) out.wrapped(`  - ${indent(item, 4)}`);
  }
  if (entry.activity) printActivity(out, entry.activity);
  if (git) printChanges(out, git);
  if (entry.savepoint) printBlock(out, "Tag", renderSavepoint(savepointOf(entry)));
  printBlock(out, "Original text", entry.imported?.text);
  const fidelity = entry.bestAvailable ? "best available, not guaranteed verbatim" : "verbatim";
  printBlock(
    out,
    `Response (${fidelity}${entry.responsePrivate ? ", kept private" : ""})`,
    response && decodeText(response),
  );
}

function sectionsOf(entry: Entry & Marks): [heading: string, items: string[]][] {
  const derived =
    !statesNext(entry) && entry.kind === "snapshot" && !entry.imported && !entry.activity;
  const comparisons = (entry.git?.comparisons ?? []).map(
    (each) => `${each.ref}: ${each.error ?? (describeDistance(each) || "in step")}`,
  );
  const lists = ENTRY_LISTS.map((list): [string, string[]] => {
    if (list.name === "next" && derived) return ["Next (inferred)", [inferNextStep(entry)]];
    if (list.name === "next" && entry.nextInferred) return ["Next (inferred)", entry.next];
    // The heading is the field's name, as `--json` has it.
    const heading = list.name.replace(/^./, (letter) => letter.toUpperCase());
    return [heading, list.staysInForce ? markedItems(entry, list.singular) : entry[list.name]];
  });
  return [
    ...lists,
    ["Finished", entry.finished ?? []],
    ["Closes", (entry.closed ?? []).map(describeClosed)],
    [
      "What changed",
      (entry.changed ?? []).map(({ layer, state }) => (state ? `${layer}: ${state}` : layer)),
    ],
    ["Issues", entry.issues ?? []],
    ["Routing", entry.routing ?? []],
    ["Patterns", entry.patterns ?? []],
    ["Compared with", comparisons],
    ["Unavailable", Object.entries(entry.git?.unavailable ?? {}).map((pair) => pair.join(": "))],
  ];
}

function printActivity(out: Output, activity: Activity): void {
  const { request, ending, error, previousReply, additions, steps, check, refused, earlier } =
    activity;
  const room = { text: Infinity, output: Infinity };
  const list = (items: string[]): string => items.map((item) => `- ${oneLine(item)}`).join("\n");
  printBlock(out, "Asked earlier", list(earlier.map(({ text }) => text)));
  printBlock(out, "The reply before the request", previousReply);
  printBlock(out, `Asked (${ending === "finished" ? "answered" : "not finished"})`, request);
  for (const { kind, text } of additions) printBlock(out, `The user's ${kind}`, text);
  printBlock(out, "Done since", steps.map((step) => describeStep(step, room)).join("\n"));
  printBlock(out, "Stopped by", error);
  printBlock(out, "Last test or build", check && describeStep(check, room));
  printBlock(out, "Refused", list(refused));
}

function printChanges(out: Output, { changes, changesOmitted }: GitState): void {
  const lines = changes.map(describeChange);
  if (changesOmitted) lines.push(`… and ${changesOmitted} more`);
  if (lines.length > 0)
    out.line("\n", styled("bold", "Changed files"), `\n  ${lines.join("\n  ")}`);
}

function printBlock(out: Output, heading: string, text: string | null | undefined): void {
  if (text) out.wrapped("\n", styled("bold", heading), `\n    ${indent(text.trimEnd(), 4)}`);
}
