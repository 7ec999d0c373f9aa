import type { ConversationUpdate } from "../../entry/fields/conversation.js";
import { listedTime } from "../../entry/record.js";
import { retirementsOf } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { unique } from "../../support/lists.js";

/** What one entry says to one conversation, linked to the steps that it follows. */
export interface Step {
  entry: Entry;
  update: ConversationUpdate;
  depth: number;
  parents: Step[];
  /** Whether its writer had seen every earlier step. */
  sawAll: boolean;
}

/** The steps of one conversation. They fork when two writers do not see each other. */
export interface StepGraph {
  id: string;
  /** Oldest first, each after its parents. */
  steps: Step[];
  /** The steps that no other follows. A fork has more than one. */
  heads: Step[];
  /** The entries of the steps, and any others that retire an item, newest first. */
  history: readonly Entry[];
}

/** Links the entries that update a conversation. Pass them newest first, as the log lists them. */
export function toGraph(id: string, entries: readonly Entry[]): StepGraph {
  const steps = inOrder(id, entries);
  const earlier = new Map<string, Step>();
  const heads = new Set<Step>();
  for (const step of steps) {
    const named = step.update.parents;
    step.parents = unique(named ?? []).flatMap((parent) => earlier.get(parent) ?? []);
    // When the parents were forgotten or never shared, the step follows what came before them.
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
    // A checkpoint that was imported without its CONVERSATION.md changes no state.
    const isHistoryOnly = entry.checkpointFile && update?.document === undefined;
    if (!update || entry.automatic || isHistoryOnly) return [];
    // A hand-written entry has no depth, so its place in the list gives it one.
    const depth = update.depth ?? deepest + 1;
    deepest = Math.max(deepest, depth);
    return { step: { entry, update, depth, parents: [], sawAll: true }, time: listedTime(entry) };
  });
  // The id settles ties, so that every clone replays a fork in the same order.
  const byId = (a: Step, b: Step): number => (a.entry.id < b.entry.id ? -1 : 1);
  timed.sort((a, b) => a.step.depth - b.step.depth || a.time - b.time || byId(a.step, b.step));
  return timed.map(({ step }) => step);
}

export function conversationIdsOf({ conversations = [] }: Entry): string[] {
  return unique(conversations.map(({ id }) => id));
}

export function isUpdateOf({ conversations = [] }: Entry, id: string): boolean {
  return conversations.some((update) => update.id === id);
}

export function withAncestors(step: Step): Set<Step> {
  const found = new Set([step]);
  for (const each of found) for (const parent of each.parents) found.add(parent);
  return found;
}

/** The parents and depth of a new update, given the entries that its writer has seen. */
export function placeAfter(
  id: string,
  seen: readonly Entry[],
): Required<Pick<ConversationUpdate, "parents" | "depth">> {
  const { heads, steps } = toGraph(id, seen);
  // Teammates never get the private entries, so the parents include ones that they can find.
  const notPrivate = seen.filter((entry) => !entry.private);
  const shareable = toGraph(id, notPrivate);
  return {
    parents: unique([...heads, ...shareable.heads].map(({ entry }) => entry.id)),
    depth: (steps.at(-1)?.depth ?? 0) + 1,
  };
}

/** A graph for each conversation that some entries update. A retirement may concern any of them. */
export function graphsIn(entries: readonly Entry[]): StepGraph[] {
  const byId = new Map(entries.flatMap(conversationIdsOf).map((id) => [id, [] as Entry[]]));
  for (const entry of entries) {
    const concerned = retirementsOf(entry).length > 0 ? byId.keys() : conversationIdsOf(entry);
    for (const id of concerned) byId.get(id)?.push(entry);
  }
  return Array.from(byId, ([id, own]) => toGraph(id, own)).filter(({ steps }) => steps.length > 0);
}

/** What a save gives as its `base`, to be refused if the conversation has moved since. */
export function baseOf({ heads }: StepGraph): string {
  return heads.map(({ entry }) => entry.id).join(",") || "absent";
}
