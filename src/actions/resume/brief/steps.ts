import { hidesFailure } from "../../../agents/dialogue/commands.js";
import type { Activity, ActivityStep } from "../../../entry/fields/activity.js";
import { endOf, endsOf, linesOf, startOf } from "../../../support/excerpt.js";
import { unique } from "../../../support/lists.js";
import { oneLine, plural } from "../../../support/text.js";
import type { BaseFacts } from "./facts.js";
import type { Part } from "./layout.js";
import { listPaths, part } from "./words.js";

/** The share of the budget for all the steps. A finished turn's answer says most of it. */
const SHARES = { underWay: 0.32, finished: 0.08 };

/** The characters of a step's text and of its output, for the latest few steps and for the others. */
const ROOM = { latest: { text: 500, output: 450 }, older: { text: 200, output: 160 } };
const LATEST = 3;

const VERBS = {
  said: "Said:",
  edit: "Edited",
  run: "Ran",
  read: "Read or searched:",
  subagent: "Subagent:",
  tool: "Used",
};

type Room = (typeof ROOM)["latest"];

/** What the agent said, edited and ran, in order. The latest steps get the most room. */
export function stepParts(
  { steps, stepsOmitted = 0, edited, ending, lacksSteps }: Activity,
  budget: number,
): Part[] {
  const isFinished = ending === "finished";
  const heading = isFinished ? "Done for it" : "Done since";
  if (steps.length === 0) {
    return isFinished ? [] : [{ heading, text: "Nothing yet.", rank: "latestStep", noun: "step" }];
  }
  const lastOf = (test: (step: ActivityStep) => boolean): number => steps.findLastIndex(test);
  const kinds = isFinished
    ? (["edit", "run"] as const)
    : (["edit", "run", "said", "subagent"] as const);
  const alwaysShown = new Set([
    ...kinds.map((kind) => lastOf((step) => step.kind === kind)),
    ...(isFinished
      ? []
      : [lastOf(({ outcome }) => outcome === "failed"), ...[...steps.keys()].slice(-LATEST)]),
  ]);
  const scale = Math.min(budget / 8000, 2);
  const texts = steps.map((step, at) => {
    const { text, output } = alwaysShown.has(at) && !isFinished ? ROOM.latest : ROOM.older;
    return describeStep(step, { text: Math.max(60, text * scale), output: output * scale });
  });
  let room = budget * SHARES[isFinished ? "finished" : "underWay"];
  for (const at of alwaysShown) room -= texts[at]?.length ?? 0;
  let first = steps.length;
  while (first > 0 && (alwaysShown.has(first - 1) || (room -= texts[first - 1]?.length ?? 0) >= 0))
    first--;

  const shown = [...steps.keys()].filter((at) => at >= first || alwaysShown.has(at));
  const parts = shown.map((at): Part => ({
    heading,
    text: texts[at] ?? "",
    rank: alwaysShown.has(at) ? "latestStep" : "step",
    noun: "step",
    order: steps.length - at,
  }));
  const omitted = stepsOmitted + steps.length - shown.length;
  if (omitted === 0 && !lacksSteps) return parts;
  const unnamed = edited.filter((path) => !shown.some((at) => steps[at]?.text === path));
  const files = unnamed.length > 0 ? `, with edits to ${listPaths(unnamed, 8)}` : "";
  const text = `- (${lacksSteps ? "Many earlier steps" : plural(omitted, "earlier step")} left out${files})`;
  return [{ heading, text, rank: "binding", noun: "the count of earlier steps" }, ...parts];
}

export function describeStep(step: ActivityStep, room: Room): string {
  const { kind, text, outcome, output } = step;
  const words = oneLine(
    kind === "said"
      ? endsOf(text, room.text * 2, 0.6)
      : kind === "run"
        ? linesOf(endsOf(text, room.text)).join(" ↵ ").replace("↵ […] ↵", "[…]")
        : startOf(text, room.text),
  );
  const verb = kind === "edit" && outcome && outcome !== "ok" ? "Tried to edit" : VERBS[kind];
  const line = `- ${verb} ${kind === "run" ? `\`${words}\`` : words}${outcomeOf(step)}`;
  if (!output) return line;
  const excerpt =
    kind === "subagent" ? startOf(output, room.output * 2) : endOf(output, room.output);
  // Each line of output is marked, so that none can pass for the brief's own or for the user's.
  const lines = linesOf(excerpt).filter((each) => /[^\s…]/.test(each));
  return [line, ...lines.map((each) => `  | ${each.trimEnd()}`)].join("\n");
}

function outcomeOf({ kind, text, outcome }: ActivityStep): string {
  if (outcome === "failed") return ": failed";
  if (outcome === "refused") return ": refused";
  if (outcome === "pending") return ": never returned";
  if (outcome !== "ok" || kind !== "run") return "";
  return hidesFailure(text) ? ": exit 0" : ": passed";
}

/** The session's last test or build, and whether it still says anything of the files. */
export function checkParts({ work, changedAfterCheck, budget }: BaseFacts): Part[] {
  const { check, steps = [], ending } = work?.activity ?? {};
  if (!check) return [];
  const last = steps.findLast(({ kind, outcome }) => kind === "run" && outcome !== "pending");
  const isJustShown =
    ending !== "finished" && last?.text === check.text && last.output === check.output;
  const isClear = check.outcome === "ok" && !hidesFailure(check.text);
  const room = { text: 200, output: Math.min(300, budget / 20) };
  const changed = unique([...check.editedSince, ...changedAfterCheck]);
  const lines = [
    describeStep(isJustShown || isClear ? { ...check, output: undefined } : check, room),
    changed.length > 0
      ? `- Changed after it: ${listPaths(changed)}.`
      : "- No file is known to have changed after it.",
  ];
  return [part("Last test or build", "binding", "the last test", lines.join("\n"))];
}
