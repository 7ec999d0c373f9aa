import { basename } from "node:path";
import { inferNextStep } from "../../../entry/describe.js";
import { isImportedNote } from "../../../entry/fields/imported.js";
import type { Entry } from "../../../entry/schema.js";
import { oneLine } from "../../../support/text.js";
import type {
  Conversation,
  ConversationItem,
  Standing,
} from "../../../threads/conversations/state.js";
import { isFromElsewhere } from "../../../worktree/rescue/carried.js";
import { openStepsIn } from "../open-steps.js";
import type { Facts } from "./facts.js";
import type { Part, Rank } from "./layout.js";
import { ageOf, command, label, markOf, attributed } from "./words.js";
import { isUnderWay, opensWithWork } from "./work.js";

const MAX_URGENT_STEPS = 6;

/** The next steps, or the exact question that awaits an answer. */
export function nextParts(facts: Facts): Part[] {
  const { log, checkpoint, conversation, described, stated, inferred, work } = facts;
  const open = openStepsIn(facts);
  const fromConversation = conversation ? conversationSteps(facts, conversation, open.tracked) : [];
  const isEarlier =
    stated && (opensWithWork(facts) || (stated.id !== described.id && stated.id !== checkpoint.id));
  const file = stated && isImportedNote(stated) && stated.imported?.source;
  const origin = file ? label(basename(file)) : "an earlier checkpoint";
  const provenance = isEarlier ? ` (from ${origin}, ${ageOf(stated)})` : "";
  const guessed = work
    ? work.todos.map((text) => label(text, 300))
    : (inferred?.next ?? []).map((text) => attributed(log, inferred as Entry, text));
  const toDos = guessed.filter((text) => !stated?.next.includes(text)).map(asToDo);
  const mark = stated && markOf(log, stated);
  const planned = [
    ...fromConversation,
    ...open.stated.map((text) => ({ text: oneLine(text) + provenance, mark })),
    ...backlogSteps(facts, open.backlog),
  ];
  // An unfinished request is what is next, so its to-dos come before an older plan.
  if (isUnderWay(work)) return nextSteps([...toDos, ...planned], "moreNext");
  const steps = [...planned, ...toDos];
  const none = stated?.finished ? "All the stated steps are finished." : "None was stated.";
  if (steps.length === 0) steps.push(`${none} Inferred: ${inferredStep(facts)}`);
  return nextSteps(steps, "next");
}

function backlogSteps({ log, backlog }: Facts, open: string[]): Pick<Part, "text" | "mark">[] {
  if (!backlog) return [];
  const [file, mark] = [label(basename(backlog.imported?.source ?? "")), markOf(log, backlog)];
  return open.map((text) => ({ text: `${oneLine(text)} (from ${file})`, mark }));
}

export const asToDo = (text: string): string => `${text} (inferred from open to-dos)`;

export function nextSteps(steps: (string | Pick<Part, "text" | "mark">)[], first: Rank): Part[] {
  return steps
    .map((step) => (typeof step === "string" ? { text: step } : step))
    .map(({ text, mark }: Pick<Part, "text" | "mark">, at) => ({
      mark,
      heading: "Next",
      text: `- ${text}`,
      rank: at === 0 ? first : at < MAX_URGENT_STEPS ? "moreNext" : "older",
      noun: "next step",
    }));
}

/** From the repository as it is now, since the checkpoint's own git state may be long past. */
function inferredStep({ log, checkpoint, drift, otherLoss, items }: Facts): string {
  const files = [...drift.files, ...(otherLoss?.files ?? [])];
  const isRestorable = files.some(
    ({ state, restorable, stash }) => state === "lost" && restorable && !stash,
  );
  if (otherLoss?.offers?.length || (isRestorable && isFromElsewhere(log.repo, checkpoint)))
    return "apply the files that came from the other clone (below), if they are wanted";
  if (isRestorable) return "restore the lost work below, if it is still wanted";
  if (files.some(({ stash }) => stash)) return "pop the stashed work below, if it is still wanted";
  const question = items.find(({ kind }) => kind === "question");
  const git = drift.unavailable === undefined ? (drift.now ?? null) : null;
  const questions = question ? [attributed(log, question.entry, question.text)] : [];
  return oneLine(inferNextStep({ ...checkpoint, git, questions }));
}

function conversationSteps(
  facts: Facts,
  conversation: Conversation,
  open: ConversationItem[],
): string[] {
  const { status, sides } = conversation;
  // Until a save reconciles a fork, neither side's lead is the conversation's.
  if (sides.length > 0)
    return sides.map((side, at) => `Side ${at + 1}: ${describeSide(facts, side)}`);
  if (status === "parked" || status === "closed") return [leadOf(facts, conversation)];
  return open.map((item) => describeItem(facts, item));
}

function describeItem({ log }: Facts, item: ConversationItem): string {
  const { state, subject, detail, waitingFor, entry } = item;
  const waiting = `Waiting for ${waitingFor ? label(waitingFor) : "an event"}: `;
  const opening =
    state === "waiting-user" ? "Awaiting your answer: " : state === "ready" ? "" : waiting;
  const text = `${opening}${subject}${detail ? ` (${detail})` : ""}`;
  return attributed(log, entry, text);
}

function leadOf(facts: Facts, { status, leadText, items: [first], latest }: Standing): string {
  if (status === "parked") return attributed(facts.log, latest, `Parked until: ${leadText}`);
  if (status === "closed") return attributed(facts.log, latest, `Closed: ${leadText}`);
  return first ? describeItem(facts, first) : attributed(facts.log, latest, leadText);
}

function describeSide(facts: Facts, side: Standing): string {
  const { latest } = side;
  const who = latest.sharedBy ? label(latest.author.name, 40) || "a teammate" : "you";
  return `${leadOf(facts, side)} (last saved by ${who}, ${ageOf(latest)}, in ${latest.id})`;
}

/** Conversations that could be meant as well. */
export function conversationParts(facts: Facts): Part[] {
  const { conversation, otherConversations } = facts;
  const heading = conversation ? "Other open conversations" : "Open conversations";
  return otherConversations.map((other) => ({
    heading,
    text: `- ${other.id} (${other.status}, ${ageOf(other.latest)}): ${label(leadOf(facts, other), 200)} — ${command(`resume ${other.id}`)}`,
    rank: "choices",
    noun: "open conversation",
  }));
}

export function forkParts({ conversation }: Facts): Part[] {
  if (!conversation?.sides.length) return [];
  const save = command(`--conversation ${conversation.id}`);
  const text = `This conversation has ${conversation.sides.length} unreconciled sides. A save with ${save} reconciles them.`;
  return [{ heading: "", text, rank: "choices", noun: "the notice of a fork" }];
}
