import { stripVTControlCharacters } from "node:util";
import type { Activity, ActivityStep } from "../../entry/fields/activity.js";
import { endOf, endsOf, startOf } from "../../support/excerpt.js";
import { defined } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import { oneLine } from "../../support/text.js";
import { fileReadBy, isCheck, onlyReads } from "./commands.js";
import { endingOf, type EarlierRequest, type Progress, type TakenStep } from "./progress.js";
import { setsRule, shortenRequest } from "./requests.js";

export interface SummaryOptions {
  /** Runs on each text before it is shortened. */
  redact: (text: string) => string;
  /** Paths inside this folder are given from it. */
  cwd: string;
  /** Stands in where the transcript has no times. */
  writtenAt: number;
  partial: boolean;
  lacksSteps: boolean;
}

const MAX_STEPS = 40;
const MAX_EARLIER = 16;
const MAX_REFUSED = 8;
const MAX_NAMED_READS = 6;
/** The latest few commands keep their output even when they passed. */
const LATEST_OUTPUTS = 8;

/** The record that a checkpoint keeps and a brief shows: redacted, and bounded in size. */
export function summarise(progress: Progress, options: SummaryOptions): Activity | undefined {
  const { turn, check } = progress;
  if (turn.request === undefined && turn.steps.length === 0) return undefined;
  const { cwd, writtenAt, partial } = options;
  const clean = (text: string): string => withoutKeyEnd(options.redact(withoutColours(text)));
  const local = (text: string): string => text.replaceAll(`${cwd}/`, "").replaceAll(`${cwd}\\`, "");
  const path = (text: string): string => startOf(local(clean(text)), 300);
  const kept = (text: string | undefined, limit: number, share?: number): string | undefined =>
    text === undefined ? undefined : endsOf(clean(text), limit, share);
  const stepText = ({ kind, text }: ActivityStep): string => {
    if (kind === "said") return endsOf(clean(text), 1600, 0.5);
    return kind === "run" || kind === "read" ? endsOf(clean(text), 1200, 0.5) : path(text);
  };
  const describe = (step: ActivityStep): ActivityStep => {
    const { kind, outcome, output } = step;
    const whole = output && clean(output).trimEnd();
    const shown = whole && (kind === "subagent" ? startOf(whole, 1500) : endOf(whole, 1000));
    return defined({ kind, text: stepText(step), outcome, output: shown || undefined });
  };

  const ending = endingOf(turn);
  const last = turn.steps.at(-1);
  const answer = ending === "finished" && last?.kind === "said" ? last.text : undefined;
  const steps = withUsefulOutput(foldReads(answer ? turn.steps.slice(0, -1) : turn.steps, local));
  const earlier = requestsToKeep(progress.earlier);
  return defined<Activity>({
    at: new Date(progress.at ?? writtenAt).toISOString(),
    askedAt: timeText(turn.askedAt),
    ending,
    error: kept(turn.error, 300),
    request: kept(turn.request, 12_000),
    previousReply: kept(turn.previousReply, 4000, 0.5),
    additions: turn.additions
      .slice(-10)
      .map(({ kind, text }) => ({ kind, text: endsOf(clean(text), 8000) })),
    steps: steps.slice(-MAX_STEPS).map(describe),
    stepsOmitted: turn.stepsOmitted + Math.max(0, steps.length - MAX_STEPS) || undefined,
    edited: turn.edited.map(path),
    answer: kept(answer, 6000, 0.5),
    earlier: earlier.map((each, at) => ({
      ending: each.ending,
      text: shortenRequest(clean(each.text), at > 0 && each.ending === "finished" ? 160 : 400, 700),
    })),
    earlierOmitted: progress.earlierOmitted + progress.earlier.length - earlier.length || undefined,
    refused: progress.refused.slice(-MAX_REFUSED).map((text) => oneLine(path(text))),
    check:
      check &&
      defined({
        ...describe(check),
        at: timeText(check.at),
        editedSince: unique(check.editedSince).map(path),
      }),
    partial: partial || undefined,
    lacksSteps: options.lacksSteps || undefined,
    carriesOn: progress.carriesOn,
  });
}

const timeText = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : new Date(time).toISOString();

const withoutColours = (text: string): string =>
  text.includes("\u001b") ? stripVTControlCharacters(text) : text;

/** Output is cut from its start, and the end of a private key does not say what it is until its last line. */
function withoutKeyEnd(text: string): string {
  const end = text.includes("PRIVATE KEY")
    ? [...text.matchAll(/-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----/g)].at(-1)
    : undefined;
  const isKey =
    end && /[A-Za-z0-9+/]{40}/.test(text.slice(Math.max(0, end.index - 200), end.index));
  return isKey ? `[redacted:private-key]${text.slice(end.index + end[0].length)}` : text;
}

/** A run of reads and searches becomes one step, and repeated edits of a file become one. */
function foldReads(steps: readonly TakenStep[], local: (text: string) => string): ActivityStep[] {
  const lastCommand = steps.findLast(({ kind }) => kind === "run");
  const lastRemark = steps.findLastIndex(({ kind }) => kind === "said");
  const folded: (ActivityStep | string[])[] = [];
  for (const [at, taken] of steps.entries()) {
    // The agent cannot go on without a result, so a missing one before its next words was only lost.
    const isLost =
      taken.outcome === "pending" && at < lastRemark && !taken.id?.startsWith("process:");
    const step = isLost ? { ...taken, outcome: undefined } : taken;
    const { kind, text, outcome } = step;
    const reads = kind === "read" || (kind === "run" && taken !== lastCommand && onlyReads(text));
    const previous = folded.at(-1);
    const isSameEdit =
      kind === "edit" &&
      !Array.isArray(previous) &&
      previous?.text === text &&
      previous.outcome === outcome;
    if (reads && outcome !== "refused" && (outcome !== "pending" || at < steps.length - 1)) {
      if (Array.isArray(previous)) previous.push(fileReadBy(text));
      else folded.push([fileReadBy(text)]);
    } else if (!isSameEdit) folded.push(step);
  }
  return folded.map((step) => {
    if (!Array.isArray(step)) return step;
    const names = unique(step.map(local));
    const more =
      names.length > MAX_NAMED_READS ? ` and ${names.length - MAX_NAMED_READS} more` : "";
    return { kind: "read", text: names.slice(-MAX_NAMED_READS).join(", ") + more };
  });
}

function withUsefulOutput(steps: ActivityStep[]): ActivityStep[] {
  const latest = steps.filter(({ kind }) => kind === "run").slice(-LATEST_OUTPUTS);
  return steps.map((step) => {
    const { kind, text, outcome } = step;
    const isUseful =
      kind !== "run" ||
      outcome !== "ok" ||
      (latest.includes(step) ? !onlyReads(text) : isCheck(text));
    return isUseful ? step : { ...step, output: undefined };
  });
}

/** The first, the latest, and those between that may set a rule. */
function requestsToKeep(requests: readonly EarlierRequest[]): EarlierRequest[] {
  const chosen = new Set([
    ...requests.slice(0, 2),
    ...requests.slice(-3),
    ...requests.filter(({ text }) => setsRule(text)),
    ...requests.toReversed(),
  ]);
  const kept = [...chosen].slice(0, MAX_EARLIER);
  return requests.filter((request) => kept.includes(request));
}
