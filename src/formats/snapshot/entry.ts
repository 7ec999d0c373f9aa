import { basename } from "node:path";
import type { ListItem, RootContent } from "mdast";
import { describeChange, describeDistance, describeWorkingTree } from "../../entry/describe.js";
import { inferNextStep, shortHash, statesNext } from "../../entry/describe.js";
import type { Comparison, GitState } from "../../entry/fields/git.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { codeBlock, heading, list, listItem, listOr } from "../../markdown/nodes.js";
import { paragraph, strong, type Line } from "../../markdown/nodes.js";
import { escapeControls, oneLine } from "../../support/text.js";
import { localMinute } from "../../support/time.js";
import { nextStepsOf, prefixed } from "../items.js";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MAX_NEXT_STEPS = 3;

/** An entry of snapshot.md, down to the heading of its response. */
export function entryNodes(entry: Entry, project: string): RootContent[] {
  const date = new Date(createdTime(entry));
  const fidelity = entry.bestAvailable ? "best available — not guaranteed verbatim" : "verbatim";
  return [
    heading(1, `📸 Snapshot — ${localMinute(date)} (${WEEKDAYS[date.getDay()]})`),
    paragraph(...metadata(entry, project)),
    heading(2, "Git state"),
    gitState(entry),
    heading(2, "Recent findings"),
    listOr(findings(entry), "No new test/phase findings since last snapshot."),
    heading(2, "Next steps"),
    ...nextSteps(entry),
    heading(2, `Last response (${fidelity})`),
  ];
}

const labelled = (label: string, value: string): Line => [strong(`${label}:`), oneLine(value)];

/** The layout has no line for a title, so it stands in for the label or the status. */
function metadata(entry: Entry, fallbackProject: string): Line[] {
  const { title, session, status, phase, project, git } = entry;
  // An import may come from another project, which only its folder names.
  const origin = entry.imported && basename(git?.worktree ?? "");
  const label = session && status && status !== title ? `${session} — ${title}` : session;
  return [
    labelled("Session", label || title),
    labelled("Project / repo", project || origin || fallbackProject),
    phase ? labelled("Phase", phase) : "",
    labelled("Status", status || title),
  ];
}

function gitState({ git, imported }: Entry): RootContent {
  if (!git && !imported) return paragraph("Not a git repository.");
  if (!git || (git.unavailable?.head && !git.branch)) return paragraph("Git state unavailable.");
  const { branch, head, subject, upstream, operation, comparisons = [] } = git;
  const absent = (part: "head" | "branch", meaning: string): string =>
    git.unavailable?.[part] === undefined ? meaning : "unavailable";
  const commit = head && [shortHash(head), subject].filter(Boolean).join(" — ");
  const distance = upstream && (upstream.error ?? describeDistance(upstream));
  return list([
    labelled("Branch", branch ?? absent("branch", "(detached HEAD)")),
    labelled("HEAD", commit || absent("head", "no commits yet")),
    labelled("Working tree", describeWorkingTree(git)),
    ...(git.changes.length > 0 ? [changedFiles(git)] : []),
    ...(distance ? [labelled("Ahead/behind remote", distance)] : []),
    ...comparisons.map(comparisonLine),
    ...(operation ? [labelled("In progress", operation)] : []),
  ]);
}

function changedFiles({ changes, changesOmitted }: GitState): ListItem {
  const lines = changes.map((change) => escapeControls(describeChange(change)));
  if (changesOmitted) lines.push(`… and ${changesOmitted} more`);
  return listItem(strong("Changed files:"), codeBlock(lines.join("\n")));
}

function comparisonLine(comparison: Comparison): Line {
  const distance = comparison.error ?? (describeDistance(comparison) || "in step");
  return labelled("Compared", `${comparison.ref}: ${distance}`);
}

function findings(entry: Entry): string[] {
  return [
    ...entry.findings,
    ...prefixed("Decision", entry.decisions),
    ...prefixed("Lesson", entry.lessons),
    ...prefixed("Context", entry.context),
    ...prefixed("Open question", entry.questions),
  ];
}

/** The layout allows three bullets. Any more follow on one line, since none may be lost. */
function nextSteps(entry: Entry): RootContent[] {
  const steps = statesNext(entry)
    ? nextStepsOf([entry])
    : [`Next (inferred): ${inferNextStep(entry)}`];
  const first = list(steps.slice(0, MAX_NEXT_STEPS));
  const later = entry.next.slice(MAX_NEXT_STEPS).map(oneLine).join("; ");
  const label = entry.nextInferred ? "Later (inferred)" : "Later";
  return later ? [first, paragraph(`${label}: ${later}`)] : [first];
}
