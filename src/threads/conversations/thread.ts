import type { ConversationUpdate } from "../../entry/fields/conversation.js";
import { listedTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { unique } from "../../support/lists.js";

/** One entry's part in one thread. */
export interface Step {
  entry: Entry;
  update: ConversationUpdate;
  depth: number;
  parents: Step[];
  /** Whether its writer had seen every earlier step. */
  sawAll: boolean;
}

export interface Thread {
  id: string;
  /** Oldest first, each after its parents. */
  steps: Step[];
  /** The steps that nothing follows. More than one means that the thread has forked. */
  heads: Step[];
  /** The entries that it was made from, newest first, with others that retire something. */
  history: readonly Entry[];
}

/** Orders the entries that update a thread. They come newest first, as the log lists them. */
export function toThread(id: string, entries: readonly Entry[]): Thread {
  const steps = inOrder(id, entries);
  const earlier = new Map<string, Step>();
  const heads = new Set<Step>();
  for (const step of steps) {
    const named = step.update.parents;
    step.parents = unique(named ?? []).flatMap((parent) => earlier.get(parent) ?? []);
    // Its parents are forgotten or were never shared, so it follows whatever came before them.
    if (step.parents.length === 0 && named?.length !== 0) {
      step.parents = [...heads].flatMap((head) => (head.depth < step.depth ? head : head.parents));
    }
    for (const parent of step.parents) heads.delete(parent);
    step.sawAll = heads.size === 0;
    heads.add(step);
    if (!earlier.has(step.entry.id)) earlier.set(step.entry.id, step);
  }
  return { id, steps, heads: [...heads], history: entries };
}

function inOrder(id: string, entries: readonly Entry[]): Step[] {
  let deepest = 0;
  const timed = entries.toReversed().flatMap((entry) => {
    const update = entry.conversations?.find((each) => each.id === id);
    // An imported checkpoint that came without the thread's document is only part of its history.
    const isHistory = entry.checkpointFile && update?.document === undefined;
    if (!update || entry.automatic || isHistory) return [];
    // An entry that was written by hand and imported has only its date to go by.
    const depth = update.depth ?? deepest + 1;
    deepest = Math.max(deepest, depth);
    return { step: { entry, update, depth, parents: [], sawAll: true }, time: listedTime(entry) };
  });
  // The id settles ties, so that every clone replays a fork in the same order.
  const byId = (a: Step, b: Step): number => (a.entry.id < b.entry.id ? -1 : 1);
  timed.sort((a, b) => a.step.depth - b.step.depth || a.time - b.time || byId(a.step, b.step));
  return timed.map(({ step }) => step);
}

export function updates({ conversations = [] }: Entry, id: string): boolean {
  return conversations.some((update) => update.id === id);
}

/** A step and everything that it follows. */
export function lineage(step: Step): Set<Step> {
  const found = new Set([step]);
  for (const each of found) for (const parent of each.parents) found.add(parent);
  return found;
}

/** Where a new update goes, given the entries that its writer has seen. */
export function placeAfter(
  id: string,
  seen: readonly Entry[],
): Required<Pick<ConversationUpdate, "parents" | "depth">> {
  const { heads, steps } = toThread(id, seen);
  // Teammates never get the private entries, and need parents that they can find.
  const shareable = toThread(
    id,
    seen.filter((entry) => !entry.private),
  );
  return {
    parents: unique([...heads, ...shareable.heads].map(({ entry }) => entry.id)),
    depth: (steps.at(-1)?.depth ?? 0) + 1,
  };
}
