import type { ConversationUpdate } from "../../entry/fields/conversation.js";
import { plainWords } from "../../entry/retired.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import type { Log } from "../../log/log.js";
import { NegativeAnswer, UsageError, UserError } from "../../support/errors.js";
import { defined } from "../../support/json.js";
import { uniqueBy } from "../../support/lists.js";
import { oneLine, truncate } from "../../support/text.js";
import { Clock } from "../../threads/clock.js";
import { readRecent } from "../../threads/conversations/read.js";
import { namingRules } from "../../threads/named.js";
import { chooseCheckpoint } from "../resume/choose.js";
import { readNotes, type Notes } from "../resume/notes.js";
import { openStepsIn } from "../resume/open-steps.js";

/** A next step that someone stated and nobody has finished. */
export interface OpenStep {
  text: string;
  /** The checkpoint that stated it. */
  entry: Entry;
  /** The conversation that keeps track of it, if one does. */
  conversation?: string;
}

export interface StepScope {
  branch: string | null;
  agentSessionId?: string;
  conversation?: string;
}

/** The stated next steps that `resume` would show. */
export async function openSteps(log: Log, scope: StepScope): Promise<OpenStep[]> {
  const notes = await notesOn(log, scope);
  const { tracked, ...open } = openStepsIn(notes);
  const stepsOf = (entry: Entry | undefined, texts: string[]): OpenStep[] =>
    entry ? texts.map((text) => ({ text, entry })) : [];
  const conversation = notes.conversation?.id;
  const steps = [
    ...tracked.map(({ subject, entry }) => ({ text: subject, entry, conversation })),
    ...stepsOf(notes.stated, open.stated),
    ...stepsOf(notes.backlog, open.backlog),
  ];
  return uniqueBy(steps, ({ text }) => plainWords(text));
}

async function notesOn(log: Log, scope: StepScope): Promise<Partial<Notes>> {
  if (scope.conversation !== undefined)
    return { conversation: await readRecent(log, scope.conversation) };
  const clock = new Clock(log);
  const choice = await chooseCheckpoint(log, clock, scope);
  return choice ? readNotes(log, clock, choice) : {};
}

export const ownSteps = (entry: Entry): OpenStep[] => entry.next.map((text) => ({ text, entry }));

/** The one step that some words name. */
export function findStep(steps: readonly OpenStep[], name: string): OpenStep {
  if (name.trim() === "") {
    throw new UsageError("an empty text names no next step", { hint: "give some of its words" });
  }
  const quote = (text: string): string => `'${truncate(oneLine(text), 60)}'`;
  const listed = (some: readonly OpenStep[]): string =>
    [...some.slice(0, 5).map(({ text }) => quote(text)), ...(some[5] ? ["…"] : [])].join(", ");
  for (const rule of namingRules(name)) {
    const [found, ...others] = steps.filter(({ text }) => rule(text));
    if (!found) continue;
    if (others.length === 0) return found;
    throw new UserError(
      `${quote(name)} is ambiguous, so nothing was saved: it fits ${listed([found, ...others])}`,
      { hint: "give more words" },
    );
  }
  throw new NegativeAnswer(`no open next step matches ${quote(name)}, so nothing was saved`, {
    hint: steps[0] ? `the open steps are ${listed(steps)}` : "none is stated on this branch",
  });
}

/** What becomes of the open steps in a save. */
export interface StepChanges {
  /** The steps that remain, in order, new ones included. */
  next: string[];
  finished: string[];
  /** The open steps that were neither kept nor finished. */
  dropped: OpenStep[];
}

/** Finishes the steps that some words name. New steps lead, as they do in a conversation. */
export function finishing(
  open: readonly OpenStep[],
  names: readonly string[],
  added: readonly string[],
): StepChanges {
  const done = new Set(names.map((name) => findStep(open, name)));
  const kept = open.filter((step) => !done.has(step)).map(({ text }) => text);
  return {
    next: uniqueBy([...added, ...kept], plainWords),
    finished: Array.from(done, ({ text }) => text),
    dropped: [],
  };
}

/** A new entry in which some steps are finished, and the others stay open. */
export async function withStepsDone(
  log: Log,
  entry: Entry,
  names: readonly string[],
): Promise<Entry> {
  const open = await openSteps(log, {
    branch: entry.git?.branch ?? null,
    agentSessionId: entry.agent?.sessionId,
    conversation: entry.conversations?.[0]?.id,
  });
  return withSteps(entry, open, finishing(open, names, entry.nextInferred ? [] : entry.next));
}

/** The steps in a message. `next` is undefined when it has no such section. */
type ListedSteps = Pick<EntryInput, "next" | "finished">;

const listsSteps = ({ next, finished }: ListedSteps): boolean => !!next || !!finished?.length;

/** Content with the steps of a message that was filled in with the open ones. */
export function withEditedSteps(
  content: EntryInput,
  open: readonly OpenStep[],
  listed: ListedSteps,
): EntryInput {
  return listsSteps(listed) ? withSteps(content, open, changesIn(open, listed), true) : content;
}

/** Content with the steps of a message whose writer was not shown the open ones, and so drops none. */
export function withWrittenSteps(
  content: EntryInput,
  open: readonly OpenStep[],
  listed: ListedSteps,
): EntryInput {
  if (!listsSteps(listed)) return content;
  const { next, finished, dropped } = changesIn(open, listed);
  // A message that names none of the open steps is no part of their conversation.
  return withSteps(content, dropped.length < open.length ? open : [], {
    next,
    finished,
    dropped: [],
  });
}

function changesIn(open: readonly OpenStep[], { next, finished = [] }: ListedSteps): StepChanges {
  // A message that only lists what is done leaves the other steps open.
  const listed = next ?? open.map(({ text }) => text);
  const done = new Set(finished.map(plainWords));
  const named = new Set([...done, ...listed.map(plainWords)]);
  return {
    next: listed.filter((text) => !done.has(plainWords(text))),
    finished: uniqueBy(finished, plainWords),
    dropped: open.filter(({ text }) => !named.has(plainWords(text))),
  };
}

/**
 * Records some changes in an entry, or in the conversation that keeps track of the steps. Nothing
 * carries forward from a private entry into a shareable one, so repeating its words, or having been
 * `shown` them to edit, makes this one private too.
 */
function withSteps<Content extends EntryInput>(
  content: Content,
  open: readonly OpenStep[],
  { next: remaining, finished, dropped }: StepChanges,
  shown = false,
): Content {
  const byWords = new Map(open.map((step) => [plainWords(step.text), step]));
  const stepOf = (text: string): OpenStep | undefined => byWords.get(plainWords(text));
  const isTracked = (text: string): boolean => stepOf(text)?.conversation !== undefined;
  const next = remaining.filter((text) => !isTracked(text));
  const abandon = dropped.map(({ text }) => text).filter(isTracked);
  const written = [...next, ...finished, ...abandon];
  const sources =
    shown && written.length > 0 ? open : written.flatMap((text) => stepOf(text) ?? []);
  const privateSource = sources.find(({ entry }) => entry.private)?.entry;
  if (privateSource && content.private === false) {
    throw new UserError(`the next steps come from the private checkpoint ${privateSource.id}`, {
      hint: `leave out --no-private, or first run 'git checkpoint amend ${privateSource.id} --no-private'`,
    });
  }
  const isWhole = finished.length > 0 || (next.length === 0 && dropped.length > 0);
  const changed = defined({
    ...content,
    ...{ next, nextInferred: undefined },
    ...(isWhole && { finished }),
    ...(privateSource && { private: true }),
  });
  const id = open.find(({ conversation }) => conversation !== undefined)?.conversation;
  if (id === undefined) return changed;
  const { conversations = [] } = content;
  const given: ConversationUpdate = conversations.find((each) => each.id === id) ?? { id };
  const update = {
    ...given,
    done: [...(given.done ?? []), ...finished.filter(isTracked)],
    abandon: [...(given.abandon ?? []), ...abandon],
  };
  return { ...changed, conversations: [update, ...conversations.filter((each) => each !== given)] };
}
