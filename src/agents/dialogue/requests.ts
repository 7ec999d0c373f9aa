import type { Addition } from "../../entry/fields/activity.js";
import { endOf, startOf } from "../../support/excerpt.js";
import { oneLine } from "../../support/text.js";

// What a request is like, judged by English words. A wrong guess changes only how much is shown.

const CARRY_ON =
  /^(?:(?:ok|okay|please|now|just|let's|can you|could you)[, ]+)*(?:continue|carry on|go (?:on|ahead)|keep going|proceed|where were we|pick (?:it |this )?up(?= where| from|\W*$)|(?:resume|retry|try again|finish)(?: (?:it|this|that|up|work|please|the (?:work|task|job)))*(?= where| from|\W*$))\b/i;

const REFERS_BACK =
  /^(?:yes|yeah|yep|y|no|nope|sure|agreed|go|\d)\b|^ok(?:ay)?\b.{0,40}$|\b(?:it|them|that|those|these|this|both|either|all|option|above|instead|same|first|second|third|last|latter|former|rest|others?|your|you (?:said|suggested|proposed|found|mentioned))\b|#\d/i;

const SETS_RULE =
  /\b(?:don['’]?t|do not|never|must|mustn['’]t|shouldn['’]t|always|only|leave|without|avoid|keep|stick|make sure|careful|stop|instead|no (?:new|more|changes?)|not (?:to|allowed)|off[- ]limits)\b/i;

/** How each kind of addition opens once it is listed among the earlier requests. */
const EARLIER_AS = { message: "", answer: "Answered: ", plan: "Approved the plan: " };

const SENTENCE_END = /(?<=[.!?])\s+|\n/;

const MAX_SHORT_LENGTH = 20;
const MAX_REFERRING_LENGTH = 400;

/** All that the user said in a turn, as it is listed among the earlier requests. */
export function askedIn(turn: { request?: string; additions: readonly Addition[] }): string[] {
  const added = turn.additions.map(({ kind, text }) => EARLIER_AS[kind] + text);
  return turn.request === undefined ? added : [turn.request, ...added];
}

/** Whether it tells the agent to go on with what it was doing. */
export const saysCarryOn = (request: string): boolean =>
  request.length < 120 && CARRY_ON.test(request.trim());

export const onlySaysCarryOn = (request: string): boolean =>
  request.length <= MAX_SHORT_LENGTH && saysCarryOn(request);

/** Whether it cannot be understood without the reply before it. */
export function refersBack(request: string, reply: string): boolean {
  if (request.length > MAX_REFERRING_LENGTH) return false;
  const wasAsked = /[?？]/.test(reply.slice(-200));
  return wasAsked || request.length <= MAX_SHORT_LENGTH || REFERS_BACK.test(request.trim());
}

/** Whether it may set a rule that outlasts its turn. */
export const setsRule = (request: string): boolean => isAnswer(request) || SETS_RULE.test(request);

const isAnswer = (request: string): boolean => request.startsWith(EARLIER_AS.answer);

/** Its opening on one line, and then whichever later sentences may set a rule. */
export function shortenRequest(request: string, opening: number, limit: number): string {
  const whole = oneLine(request);
  if (whole.length <= opening * 1.5 || (isAnswer(request) && whole.length <= limit)) return whole;
  if (request.startsWith(EARLIER_AS.plan)) return startOf(whole, opening);
  let text = "";
  let hasSkipped = false;
  for (const sentence of request.split(SENTENCE_END).map(oneLine).filter(Boolean)) {
    const room = (setsRule(sentence) ? limit : opening) - text.length;
    const isWanted: boolean =
      text === "" || (sentence.length <= room && (!hasSkipped || setsRule(sentence)));
    if (isWanted) text += `${text && (hasSkipped ? " … " : " ")}${startOf(sentence, room)}`;
    hasSkipped = !isWanted;
  }
  return hasSkipped && !text.endsWith("…") ? `${text} …` : text;
}

/** The start and the end of a long request, and between them the sentences that may set a rule. */
export function excerptOfRequest(request: string, limit: number): string {
  if (request.length <= limit) return request;
  const [start, end] = [startOf(request, limit * 0.65), endOf(request, limit * 0.15)];
  let room = limit * 0.2;
  const rules = request
    .slice(start.length, -end.length)
    .split(SENTENCE_END)
    .filter(
      (sentence) =>
        sentence.length < limit * 0.1 && setsRule(sentence) && (room -= sentence.length + 5) > 0,
    );
  return [start.slice(0, -1), ...rules, end.slice(1).trimStart()].join("\n[…]\n");
}
