import type { ConversationUpdate } from "../../entry/fields/conversation.js";
import { MIN_PREFIX_LENGTH } from "../../entry/limits.js";
import type { Entry } from "../../entry/schema.js";
import type { Log } from "../../log/log.js";
import { NegativeAnswer, UserError } from "../../support/errors.js";
import { fold, oneLine, truncate } from "../../support/text.js";
import { subjectKey } from "./grammar.js";
import { entriesOf } from "./read.js";
import { expandUpdate, isOpen, replay, type Item } from "./replay.js";
import { baseOf, placeAfter, toGraph, type StepGraph } from "./steps.js";

/** A save named a base, and the conversation has moved since. */
export class ConversationConflict extends NegativeAnswer {
  readonly status = "conflict";

  constructor(
    readonly conversation: string,
    /** The conversation's base now. */
    readonly base: string,
  ) {
    super(`conflict: the conversation '${conversation}' is no longer at the base that you gave`, {
      hint: `nothing was saved; read it again, and save with the base ${base}`,
    });
  }
}

/** Places each update after its conversation's latest step, and finds the items that it ends. */
export async function advance(log: Log, entry: Entry): Promise<Entry> {
  const updates = entry.conversations ?? [];
  const ids = updates.map(({ id }) => id);
  const twice = ids.find((id, at) => ids.indexOf(id) < at);
  if (twice) {
    throw new UserError(`the conversation '${twice}' is given twice`, { hint: "merge the two" });
  }
  const known = await entriesOf(log, ids);
  const amended = known.find(({ id }) => id === entry.id);
  if (amended?.checkpointFile) {
    throw new UserError(`checkpoint ${entry.id} was published, so its conversations are fixed`, {
      hint: "save another checkpoint instead",
    });
  }
  const others = known.filter((each) => each !== amended);
  const unmatched = new Set(
    updates.flatMap(({ done = [], abandon = [] }) => [...done, ...abandon]),
  );
  const conversations = updates.map(({ base, marks, parents, depth, ...update }) => {
    if (base !== undefined) checkBase(toGraph(update.id, known), base);
    const placed = amended?.conversations?.find(({ id }) => id === update.id);
    const place = placed?.parents ? placed : placeAfter(update.id, others);
    const items = (): Item[] => {
      const { steps } = toGraph(update.id, others);
      const earlier = steps.filter((step) => step.depth < (place.depth ?? Infinity));
      return [...replay(earlier, others).items.values()];
    };
    checkUpdate(entry, update, items);
    return {
      ...update,
      ...resolveMarks(update, items, unmatched),
      parents: place.parents,
      depth: place.depth,
    };
  });
  for (const words of unmatched) {
    throw new NegativeAnswer(`no unfinished item of '${ids.join("' or '")}' matches '${words}'`, {
      hint: `run 'git checkpoint resume ${ids[0]}' to see them`,
    });
  }
  // The input may be a published entry that `show --json` printed. This one gets a file of its own.
  const { checkpointFile, ...fresh } = entry;
  return { ...fresh, conversations };
}

function checkBase(graph: StepGraph, given: string): void {
  const now = baseOf(graph);
  const names = given.split(",").map((name) => name.trim());
  const isNamed = (id: string): boolean =>
    names.some((name) => name.length >= MIN_PREFIX_LENGTH && id.startsWith(name));
  const heads = now.split(",");
  if (heads.length !== names.length || !heads.every(isNamed)) {
    throw new ConversationConflict(graph.id, now);
  }
}

/** Replay accepts any update, so this is where a writer is told of a contradiction. */
function checkUpdate(entry: Entry, update: ConversationUpdate, known: () => Item[]): void {
  const refuse = (fault: string, hint: string): never => {
    throw new UserError(`the conversation '${update.id}' ${fault}`, { hint });
  };
  if (update.document !== undefined) return;
  const { status, lead, next = [], items = [], evidence = [] } = expandUpdate({ entry, update });
  if (items.some(({ subject }) => !subject.trim()))
    refuse("has an empty item", "give it a subject");
  if (evidence.some(({ claim, source, result }) => ![claim, source, result].every(oneLine))) {
    refuse("has evidence with an empty field", "give each a claim, a source and a result");
  }
  const staysOpen = items.some(({ state }) => state && isOpen({ state }));
  if (status === "closed" && (next.length > 0 || staysOpen)) {
    refuse("cannot be closed and have a next step", "leave the step out, or park it instead");
  }
  if (!status?.startsWith("waiting") || lead?.trim()) return;
  if (![...items, ...known()].some(({ state }) => state === status)) {
    refuse(`is ${status}, but nothing says for what`, "give the question or event as 'lead'");
  }
}

/** Turns the words of `done` and `abandon` into references, and takes them out of `unmatched`. */
function resolveMarks(
  { done = [], abandon = [] }: ConversationUpdate,
  known: () => Item[],
  unmatched: Set<string>,
): Partial<ConversationUpdate> {
  if (done.length + abandon.length === 0) return {};
  const unfinished = known().filter((item) => isOpen(item) || item.state === "deferred");
  const marks: NonNullable<ConversationUpdate["marks"]> = [];
  const mark = (state: "done" | "abandoned", words: string): boolean => {
    const item = findItem(unfinished, words);
    if (!item) return false;
    marks.push({ state, refs: item.refs });
    unmatched.delete(words);
    return true;
  };
  return {
    done: done.filter((words) => mark("done", words)),
    abandon: abandon.filter((words) => mark("abandoned", words)),
    marks,
  };
}

/** Tries the exact subject, then whole words of a subject, then any part of a subject or detail. */
function findItem(items: Item[], typed: string): Item | undefined {
  const exact = items.find(({ subject }) => subjectKey(subject) === subjectKey(typed));
  const words = fold(typed).match(/[\p{L}\p{N}]+/gu);
  if (exact || !words) return exact;
  const matching = (textOf: (item: Item) => string, wholeWords: boolean): Item[] =>
    items.filter((item) => {
      const text = fold(textOf(item));
      const pool = wholeWords ? text.split(/[^\p{L}\p{N}]+/u) : text;
      return words.every((word) => pool.includes(word));
    });
  const found = [
    matching(({ subject }) => subject, true),
    matching(({ subject, detail = "" }) => `${subject} ${detail}`, false),
  ].find((matches) => matches.length > 0);
  if (!found || found.length === 1) return found?.[0];
  const some = found.slice(0, 3).map(({ subject }) => `'${truncate(oneLine(subject), 60)}'`);
  throw new UserError(`'${typed}' matches ${found.length} items, such as ${some.join(", ")}`, {
    hint: "give more words",
  });
}
