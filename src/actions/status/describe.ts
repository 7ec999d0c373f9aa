import { statesNext } from "../../entry/describe.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import { matches } from "../../log/log.js";
import { uniqueBy } from "../../support/lists.js";
import { localTimestamp } from "../../support/time.js";
import type { Conversation } from "../../threads/conversations/state.js";
import { identityOf, itemsOf, type InForce, type Item } from "../../threads/in-force.js";
import { latestWith, within, type Group } from "./groups.js";
import type { StatusRow, WorkState } from "./row.js";

const MAX_QUESTIONS = 5;
/** How many checkpoints with questions are read, first, and at most when theirs were resolved. */
const QUESTIONS_READ = [MAX_QUESTIONS + 1, 100];
const SAID = [key.explicit, key.meaningful, key.kind("snapshot")];

/** The latest entry in which someone said where the work stands. */
export function lastSaid(
  { log, clock }: InForce,
  group: Group,
  latest: Entry,
): Promise<Entry | undefined> | Entry {
  return matches(latest, { keys: SAID }) ? latest : latestWith(log, clock, group, SAID);
}

/** One person's work on one branch. */
export async function describeWork(
  inForce: InForce,
  group: Group,
  latest: Entry,
  said: Entry | undefined,
): Promise<StatusRow> {
  const { log, clock } = inForce;
  const [stated, questions] = await Promise.all([
    statesNext(latest) ? latest : latestWith(log, clock, group, [key.hasNext]),
    openQuestions(inForce, group),
  ]);
  const described = said ?? latest;
  // As in a brief, steps last for their session, and a conversation keeps its own.
  const isCurrent =
    stated &&
    !stated.conversations?.length &&
    (stated.sessionId === described.sessionId || !(await clock.follows(described, stated)));
  const next = isCurrent ? stated.next : [];
  const waitingFor = awaitedIn(described, next[0]);
  return {
    ...whoAndWhen(inForce, latest, described),
    state: waitingFor === undefined ? "active" : "blocked",
    title: described.title,
    status: described.status,
    next,
    nextInferred: (isCurrent && stated.nextInferred) || undefined,
    ...questions,
    waitingFor: waitingFor || undefined,
  };
}

const CONVERSATION_STATES: Record<Conversation["status"], WorkState> = {
  "waiting-user": "blocked",
  "waiting-external": "blocked",
  ready: "active",
  parked: "parked",
  closed: "closed",
};

export async function describeConversation(
  inForce: InForce,
  conversation: Conversation,
): Promise<StatusRow> {
  const { id, title, status, leadText, items, latest } = conversation;
  const asked = conversation.questions.map((note): Item => ({ kind: "question", ...note }));
  const party = items[0]?.waitingFor;
  const awaited: Partial<Record<Conversation["status"], string>> = {
    "waiting-user": `an answer: ${leadText}`,
    "waiting-external": party && !leadText.includes(party) ? `${party}: ${leadText}` : leadText,
    parked: leadText,
  };
  const others = asked.reverse().filter(({ text }) => text !== leadText);
  return {
    ...whoAndWhen(inForce, latest, latest),
    state: CONVERSATION_STATES[status],
    conversation: id,
    title: latest.titleInferred ? title : latest.title,
    status: latest.status,
    next: items.flatMap((item) => (item.state === "ready" && !item.inferred ? item.subject : [])),
    ...firstFew(await stillOpen(inForce, others), false),
    waitingFor: awaited[status],
  };
}

function whoAndWhen(
  { log, clock, place }: InForce,
  latest: Entry,
  described: Entry,
): Pick<StatusRow, "branch" | "author" | "own" | "agent" | "updatedAt" | "checkpoint" | "private"> {
  const { author, imported } = latest;
  const isByAnother =
    imported && author.email.toLowerCase() !== log.repo.author().email.toLowerCase();
  return {
    branch: place.branch,
    author,
    own: log.isOwn(latest) && !isByAnother,
    agent: (latest.kind === "commit" ? described : latest).agent?.name,
    updatedAt: localTimestamp(new Date(clock.timeOf(latest))),
    checkpoint: described.id,
    private: described.private || undefined,
  };
}

type Questions = Pick<StatusRow, "questions" | "moreQuestions">;

async function openQuestions(inForce: InForce, group: Group): Promise<Questions> {
  const { log } = inForce;
  let found: Questions = { questions: [] };
  for (const limit of QUESTIONS_READ) {
    const entries = await log.list({ ...within(log, group, [key.has("question")]), limit });
    // A conversation's questions are in its own row.
    const items = entries.flatMap((entry) => (entry.conversations?.length ? [] : itemsOf(entry)));
    const asked = items.filter(({ kind }) => kind === "question");
    found = firstFew(await stillOpen(inForce, asked), entries.length === limit);
    if (entries.length < limit || found.questions.length === MAX_QUESTIONS) break;
  }
  return found;
}

async function stillOpen(inForce: InForce, questions: Item[]): Promise<string[]> {
  const open = (await inForce.judge(questions)).filter(({ retiredBy }) => !retiredBy);
  return uniqueBy(open, identityOf).map(({ text }) => text);
}

function firstFew(open: string[], isCut: boolean): Questions {
  const hasMore = open.length > MAX_QUESTIONS || (isCut && open.length === MAX_QUESTIONS);
  return { questions: open.slice(0, MAX_QUESTIONS), moreQuestions: hasMore || undefined };
}

const STARTS_BLOCKED =
  /^\W*(?:still )?(?:(?:blocked|stuck|on hold|waiting)(?: (?:on|by|for|until)\b|\s*[:,;.(—–-]|$)|awaiting\b)\s*(.*)/is;
const SAYS_BLOCKED =
  /(?<!\b(?:not|no longer|was|were) )\b(?:blocked (?:on|by)|waiting (?:on|for))\s+(.*)/is;
const STEP_WAITS = /^\W*wait(?:ing)? (?:for|on|until)\s+(.*)/is;

/** What a checkpoint's own words say that it waits for. Empty when it is blocked but names nothing. */
function awaitedIn(
  { status = "", title, titleInferred, kind }: Entry,
  step = "",
): string | undefined {
  const isTitled = !titleInferred && kind === "snapshot" && status === "";
  const found =
    STARTS_BLOCKED.exec(status) ??
    SAYS_BLOCKED.exec(status) ??
    (isTitled ? STARTS_BLOCKED.exec(title) : null) ??
    STEP_WAITS.exec(step);
  return found?.[1];
}
