import type { ActivityStep, Addition, Ending } from "../../entry/fields/activity.js";
import { endsOf } from "../../support/excerpt.js";
import { isCheck, onlyReads } from "./commands.js";
import { askedIn, onlySaysCarryOn, saysCarryOn, setsRule } from "./requests.js";
import type { Result, Step } from "./types.js";

export interface TakenStep extends ActivityStep {
  /** Names the call that a result belongs to, or the message that a remark is part of. */
  id?: string;
  /** True for a remark that the agent itself marked as coming between calls. */
  aside?: boolean;
}

export interface Turn {
  request?: string;
  askedAt?: number;
  previousReply?: string;
  additions: readonly Addition[];
  steps: readonly TakenStep[];
  stepsOmitted: number;
  edited: readonly string[];
  /** Undefined while the transcript has not said. */
  ending?: Ending;
  error?: string;
}

export interface EarlierRequest {
  text: string;
  ending: Ending;
}

/** How far a session has got, in the transcript's raw words. It is never changed, so branches can share one. */
export interface Progress {
  turn: Turn;
  earlier: readonly EarlierRequest[];
  earlierOmitted: number;
  refused: readonly string[];
  check?: TakenStep & { at?: number; editedSince: readonly string[] };
  /** True when the first request only says to carry on. */
  carriesOn?: boolean;
  /** The time of the latest step. */
  at?: number;
  /** How things stood before a slash command, which may turn out not to be meant for the model. */
  beforeCommand?: Progress;
}

const NEW_TURN: Turn = { additions: [], steps: [], stepsOmitted: 0, edited: [] };
export const NO_PROGRESS: Progress = {
  turn: NEW_TURN,
  earlier: [],
  earlierOmitted: 0,
  refused: [],
};

const MAX_STEPS = 100;
const MAX_LISTED = 60;
const MAX_TEXT_LENGTH = 20_000;
const MAX_ANNOUNCEMENT_LENGTH = 600;
const ANNOUNCES =
  /(?:^|[.!:]\s+|\n)(?:now|next|let me(?! know)|let's|i['’]ll|i will|i['’]m (?:going|now|\w+ing)|i need to)\b[^\n?]{0,200}$|[:…]$/i;

export function advanceProgress(before: Progress, step: Step): Progress {
  const after = apply(before, step);
  if (after === before || step.kind === "local-command") return after;
  const beforeCommand =
    step.kind === "command" ? { ...before, beforeCommand: undefined } : undefined;
  return { ...after, at: step.time ?? after.at, beforeCommand };
}

function apply(progress: Progress, step: Step): Progress {
  const { turn } = progress;
  switch (step.kind) {
    case "request":
    case "command":
      return withRequest(progress, step.text, step.time);
    case "local-command":
      return progress.beforeCommand ?? progress;
    case "addition": {
      const { answers } = step;
      const asked = ({ kind, id, text }: TakenStep): boolean =>
        kind === "tool" && id === answers?.id && text.split(":", 1)[0] === answers?.tool;
      return !answers || turn.steps.some(asked)
        ? withAddition(progress, step.addition, step.time)
        : progress;
    }
    case "reply":
      return withRemark(progress, step);
    case "call":
      return withStep(progress, { ...step.action, id: step.id, outcome: step.outcome });
    case "wait": {
      const steps = turn.steps.map((each) =>
        each.id === step.on ? { ...each, id: step.id } : each,
      );
      return withTurn(progress, { steps });
    }
    case "result":
      return withResult(progress, step);
    case "end":
      // A hook's record of the stop follows a failure too, and must not turn it into an answer.
      if (turn.ending && step.ending === "finished") return progress;
      // Nothing was cut off if the answer had already been given.
      if (turn.ending === "finished") return progress;
      return withTurn(progress, { ending: step.ending, error: step.error });
    default:
      return progress;
  }
}

/** Where the transcript does not say, a last reply that announces nothing is taken for the answer. */
export function endingOf({ ending, steps }: Turn): Ending {
  const last = steps.at(-1);
  if (ending || last?.kind !== "said" || last.aside) return ending ?? "open";
  const text = last.text.trim();
  const announces =
    text.length <= MAX_ANNOUNCEMENT_LENGTH ? ANNOUNCES.test(text) : text.endsWith(":");
  return announces ? "open" : "finished";
}

function withTurn(progress: Progress, changes: Partial<Turn>): Progress {
  return { ...progress, turn: { ...progress.turn, ...changes } };
}

function withRequest(progress: Progress, typed: string, askedAt: number | undefined): Progress {
  const { turn } = progress;
  const request = endsOf(typed.trim(), MAX_TEXT_LENGTH);
  const ending = endingOf(turn);
  if (turn.request !== undefined && ending !== "finished" && saysCarryOn(request)) {
    const additions = latest([...turn.additions, { kind: "message" as const, text: request }]);
    return withTurn(progress, { additions, ending: undefined, error: undefined });
  }
  // A request that is sent again, or that a compaction writes again, counts once.
  const added = askedIn(turn).flatMap((text) => (onlySaysCarryOn(text) ? [] : { text, ending }));
  const earlier = [...progress.earlier, ...added].filter(({ text }) => text !== request);
  let { earlierOmitted } = progress;
  for (; earlier.length > MAX_LISTED; earlierOmitted++) {
    const plain = earlier.findIndex(({ text }, at) => at > 2 && !setsRule(text));
    earlier.splice(plain < 0 || plain > MAX_LISTED - 10 ? MAX_LISTED / 2 : plain, 1);
  }
  const said = turn.steps.findLast(({ kind }) => kind === "said")?.text;
  const previousReply = said ?? (turn.steps.length === 0 ? turn.previousReply : undefined);
  const next = { ...NEW_TURN, request, askedAt, previousReply };
  const isFirst = turn.request === undefined && turn.steps.length === 0;
  const carriesOn = isFirst ? saysCarryOn(request) || undefined : progress.carriesOn;
  return { ...progress, earlier, earlierOmitted, carriesOn, turn: next };
}

function withAddition(progress: Progress, given: Addition, time: number | undefined): Progress {
  const { turn } = progress;
  const text = endsOf(given.text.trim(), MAX_TEXT_LENGTH);
  if (turn.request === text || turn.additions.some((each) => each.text === text)) return progress;
  if (given.kind === "message" && (turn.ending === "finished" || turn.request === undefined)) {
    return withRequest(progress, text, time);
  }
  return withTurn(progress, { additions: latest([...turn.additions, { ...given, text }]) });
}

function withRemark(
  progress: Progress,
  { text, message, midTurn }: Step & { kind: "reply" },
): Progress {
  const { turn } = progress;
  const last = turn.steps.at(-1);
  const continues = message !== undefined && last?.kind === "said" && last.id === message;
  const whole = continues && !text.startsWith(last.text) ? `${last.text}\n\n${text}` : text;
  const steps = continues ? turn.steps.slice(0, -1) : turn.steps;
  const remark = { kind: "said" as const, text: whole.trim(), id: message, aside: midTurn };
  return withStep(withTurn(progress, { steps }), remark);
}

function withStep(progress: Progress, given: TakenStep): Progress {
  const { turn } = progress;
  const step = { ...given, text: endsOf(given.text, MAX_TEXT_LENGTH, 0.5) };
  const steps = [...turn.steps, step];
  let { stepsOmitted } = turn;
  if (steps.length > MAX_STEPS) {
    const read = steps.findIndex(
      ({ kind, text }) => kind === "read" || (kind === "run" && onlyReads(text)),
    );
    steps.splice(read >= 0 && read < MAX_STEPS / 2 ? read : 0, 1);
    stepsOmitted++;
  }
  const next = withTurn(progress, { steps, stepsOmitted, ending: undefined, error: undefined });
  return step.outcome === "pending" ? next : withSettled(next, step, undefined);
}

function withResult(progress: Progress, result: Step & { kind: "result" }): Progress {
  const { turn } = progress;
  const waiting = turn.steps.filter(({ id, outcome }) => id === result.id && outcome === "pending");
  if (waiting.length === 0) return progress;
  // One script may run several commands, and their results come in the same order.
  const commands = waiting.filter(({ kind }) => kind === "run");
  const { parts } = result;
  const resultOf = (step: TakenStep): Result =>
    !parts || step.kind !== "run"
      ? result
      : (parts.length === commands.length && parts[commands.indexOf(step)]) || {
          output: result.output,
        };
  const settled = new Map(waiting.map((step) => [step, settle(step, resultOf(step))]));
  const steps = turn.steps.map((step) => settled.get(step) ?? step);
  return [...settled.values()].reduce<Progress>(
    (each, step) => withSettled(each, step, result.time),
    withTurn(progress, { steps }),
  );
}

function settle(step: TakenStep, { outcome, output, opening, process }: Result): TakenStep {
  if (process !== undefined) return { ...step, id: process, output };
  if (step.kind === "subagent" && outcome === "ok") return { ...step, outcome, output: opening };
  const keepsOutput = step.kind === "run" || outcome === "failed" || outcome === "refused";
  return { ...step, outcome, output: keepsOutput ? output || step.output : undefined };
}

/** What a finished call means for the whole session. */
function withSettled(progress: Progress, step: TakenStep, at: number | undefined): Progress {
  const { kind, text, outcome } = step;
  const { turn, check, refused } = progress;
  if (outcome === "pending" || kind === "said") return progress;
  if (outcome === "refused") {
    const call = kind === "edit" ? `editing ${text}` : text;
    return { ...progress, refused: latest([...refused.filter((each) => each !== call), call]) };
  }
  if (kind === "run" && isCheck(text))
    return { ...progress, check: { ...step, at, editedSince: [] } };
  if (kind !== "edit" || outcome === "failed") return progress;
  const add = (paths: readonly string[]): readonly string[] =>
    paths.includes(text) ? paths : latest([...paths, text]);
  return {
    ...progress,
    turn: { ...turn, edited: add(turn.edited) },
    check: check && { ...check, editedSince: add(check.editedSince) },
  };
}

const latest = <Item>(items: Item[]): Item[] => items.slice(-MAX_LISTED);
