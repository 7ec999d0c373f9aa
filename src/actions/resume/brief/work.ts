import { labelFrom } from "../../../agents/dialogue/label.js";
import { excerptOfRequest, refersBack, setsRule } from "../../../agents/dialogue/requests.js";
import { isSubstantive } from "../../../agents/dialogue/substance.js";
import { shortHash } from "../../../entry/describe.js";
import type { Activity, Addition } from "../../../entry/fields/activity.js";
import { createdTime } from "../../../entry/record.js";
import { endOf, endsOf, startOf } from "../../../support/excerpt.js";
import { oneLine, plural } from "../../../support/text.js";
import type { AgentWork } from "../agent-work.js";
import type { Facts, BaseFacts } from "./facts.js";
import type { Part, Rank } from "./layout.js";
import { checkParts, stepParts } from "./steps.js";
import { agentTitle, command, label, part, quote, shellWord, since, top } from "./words.js";

/** The share of the budget that each text may take. */
const SHARES = {
  request: 0.42,
  context: 0.3,
  addition: 0.08,
  plan: 0.16,
  answer: 0.25,
  earlier: 0.14,
  aside: 0.035,
};

const MIN_REQUEST_LENGTH = 200;

const MAX_PLEASANTRY_LENGTH = 120;

const ADDITIONS: Record<Addition["kind"], string> = {
  message: "Then the user added:",
  answer: "The user answered its questions:",
  plan: "The user approved this plan:",
};

const UNANSWERED = {
  finished: "",
  interrupted: "(interrupted) ",
  failed: "(cut off) ",
  open: "(cut off) ",
};

export const isUnderWay = (work: AgentWork | undefined): boolean =>
  !!work && work.activity.ending !== "finished";

/** Whether the brief opens with the agent's request. A later explicit save replaces a finished one. */
export function opensWithWork({ work, described }: Facts): boolean {
  if (!work) return false;
  const { askedAt, at } = work.activity;
  const isExplicit = !described.automatic && !described.titleInferred;
  return (
    isUnderWay(work) || !isExplicit || createdTime(described) < Date.parse(askedAt ?? at) - 1000
  );
}

/** A request such as "yes" names no task, so the one before it is named too. */
function titleOf({ request = "", previousReply, earlier }: Activity): string {
  const own = labelFrom(request) ?? "an agent's request";
  const before = earlier.findLast(({ text }) => text.length > 20)?.text;
  const isBare = own.length < 16 && previousReply !== undefined && before;
  return label(isBare ? `${own} (after: ${labelFrom(before)})` : own, 200);
}

export function workTitle({ activity }: AgentWork): Part {
  const state = activity.ending === "finished" ? "Answered" : "Under way";
  return top("title", "the title", `# ${state}: ${titleOf(activity)}`);
}

/** Who stopped, when, where and why. */
export function workSource({ work, agentSessionId, headAtWork }: BaseFacts): Part[] {
  if (!work) return [];
  const { activity, branch, folder, mayBeRunning, sessionId } = work;
  const who = agentTitle(work.agent);
  const position = branch && `${label(branch)}${headAtWork ? ` @ ${shortHash(headAtWork)}` : ""}`;
  const place = [position && `on ${position}`, folder && `in ${label(folder, 200)}`]
    .filter(Boolean)
    .join(" ");
  const when = `${since(activity.at)}${place && `, ${place}`}`;
  const isOwn = sessionId !== undefined && sessionId === agentSessionId;
  const error = activity.error
    ? ` Its last message was an error: ${label(activity.error, 200)}`
    : "";
  const sentences = {
    finished: `${who} finished its last request ${when}.`,
    interrupted: `The user interrupted ${who} in the middle of this request ${when}.`,
    failed: `${who} stopped in the middle of this request ${when}.${error}`,
    open: isOwn
      ? `This session was in the middle of this request ${when}.`
      : mayBeRunning
        ? `${who} was in the middle of this request ${when}, and may still be running.`
        : `${who} stopped in the middle of this request ${when}.`,
  };
  return [top("source", "the source", sentences[activity.ending])];
}

/** The request, what was done for it, and the earlier requests that still apply. */
export function workParts(facts: BaseFacts): Part[] {
  const { work, budget } = facts;
  if (!work) return [];
  const { activity } = work;
  const { request, previousReply = "", answer } = activity;
  const wasCutOff = ["open", "failed"].includes(activity.earlier.at(-1)?.ending ?? "");
  const needsReply =
    request !== undefined &&
    !wasCutOff &&
    refersBack(request, previousReply) &&
    (previousReply.length > MAX_PLEASANTRY_LENGTH || isSubstantive(previousReply));
  const answered = answer && quote(endsOf(answer, budget * SHARES.answer, 0.5));
  return [
    ...askedParts(activity, needsReply, budget),
    ...stepParts(activity, budget),
    ...(answered ? [part("Answer", "latestStep", "the answer", answered)] : []),
    ...checkParts(facts),
    ...activity.refused.map((call) =>
      part("Refused", "binding", "refusal", `- ${label(call, 200)}`),
    ),
    ...earlierParts(activity, needsReply, budget),
  ];
}

function askedParts(activity: Activity, needsReply: boolean, budget: number): Part[] {
  const { request, previousReply = "", additions, earlier, ending, partial } = activity;
  const asked = (rank: Rank, noun: string, intro: string, text: string): Part =>
    part("Asked", rank, noun, `${intro && `${intro}\n`}${quote(text)}`);
  const before = earlier.at(-1);
  const caveat = partial
    ? "The transcript is too long to read whole, and a later request may have been missed."
    : "";
  const rank = ending === "finished" ? "request" : "next";
  const parts: Part[] = [];
  if (request === undefined) {
    const text = "The request is not in the part of the transcript that was read.";
    parts.push(part("Asked", rank, "the request", text));
  } else {
    const room = Math.max(MIN_REQUEST_LENGTH, budget * SHARES.request);
    parts.push(asked(rank, "the request", caveat, excerptOfRequest(request, room)));
  }
  if (needsReply) {
    const intro = "It follows this reply from the agent:";
    const reply = endsOf(previousReply, budget * SHARES.context, 0.6);
    parts.push(asked("request", "the reply before it", intro, reply));
  }
  if (before && before.ending !== "finished") {
    const intro = "It came while this request was unfinished:";
    parts.push(asked("request", "the unfinished request", intro, before.text));
  }
  for (const [at, { kind, text }] of additions.entries()) {
    const excerpt = endsOf(text, budget * SHARES[kind === "plan" ? "plan" : "addition"], 0.8);
    const order = additions.length - at;
    parts.push({ ...asked("request", "later message", ADDITIONS[kind], excerpt), order });
  }
  return parts;
}

function earlierParts(activity: Activity, replyIsShown: boolean, budget: number): Part[] {
  const { previousReply, earlierOmitted = 0 } = activity;
  const isLastShown = activity.earlier.at(-1)?.ending !== "finished";
  const earlier = activity.earlier.slice(0, isLastShown ? -1 : undefined);
  const binding = earlier.filter(({ text }, at) => at === 0 || setsRule(text));
  const chosen = new Set<(typeof earlier)[number]>();
  let room = budget * SHARES.earlier;
  for (const each of [
    ...binding.slice(0, 1),
    ...earlier.slice(-1),
    ...binding,
    ...earlier.toReversed(),
  ]) {
    // A rule is worth more than its share, and the budget as a whole still bounds it.
    const limit = binding.includes(each) ? room + budget * SHARES.earlier : room;
    if (chosen.has(each) || each.text.length > limit) continue;
    chosen.add(each);
    room -= each.text.length;
  }
  const heading = "Asked earlier";
  const lines = earlier.flatMap((each) => {
    const rank = binding.includes(each) ? "binding" : "step";
    const text = `- ${UNANSWERED[each.ending]}${oneLine(each.text)}`;
    return chosen.has(each) ? part(heading, rank, "earlier request", text) : [];
  });
  if (lines.length === 0) return [];
  const omitted = earlierOmitted + earlier.length - chosen.size;
  const intro = `Oldest first, shortened, and answered unless marked.${omitted ? ` ${plural(omitted, "other")} left out.` : ""}`;
  const ending =
    previousReply &&
    !replyIsShown &&
    !isLastShown &&
    endOf(oneLine(previousReply), budget * SHARES.aside);
  return [
    part(heading, "binding", "the note on earlier requests", intro),
    ...lines,
    ...(ending
      ? [part(heading, "step", "the earlier answer", `  The answer to that ended: ${ending}`)]
      : []),
  ];
}

/** Requests that other sessions left unfinished. */
export function otherWorkParts({ otherWork }: BaseFacts): Part[] {
  return otherWork.map(({ agent, activity, branch, transcript, mayBeRunning }) => {
    const word = transcript && shellWord(transcript);
    const facts = [
      agentTitle(agent),
      since(activity.at),
      branch && `on ${label(branch)}`,
      mayBeRunning && "may still be running",
    ];
    const how = word ? ` — ${command(`resume --transcript ${word}`)}` : "";
    const text = `- ${startOf(titleOf(activity), 120)} (${facts.filter(Boolean).join(", ")})${how}`;
    return part("Unfinished in another session", "choices", "unfinished request", text);
  });
}
