import { ITEM_KINDS, LIST_OF, type ItemKind } from "../../entry/items.js";
import { digestOf, retirementsOf, wordsRetired } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { groupBy } from "../../support/lists.js";
import { subjectKey } from "./grammar.js";
import type { Note, ReplayState } from "./replay.js";

/** Removes the items that were retired after they were stated. `history` is newest first. */
export function dropRetired(state: ReplayState, history: readonly Entry[]): void {
  const { notes, items } = state;
  const byId = groupBy(history, ({ id }) => id);
  const place = new Map(history.map((entry, at) => [entry, at]));
  // By kind and digest: the position of the newest retirement, and every entry that one names.
  const retired = new Map<string, { at: number; targets: Set<string> }>();
  for (const [at, by] of history.entries()) {
    for (const retirement of retirementsOf(by)) {
      const [target] = byId.get(retirement.entry) ?? [];
      const words = target && wordsRetired(retirement, by, target);
      for (const digest of [retirement.digest, words && digestOf(words)]) {
        const name = `${retirement.kind} ${digest}`;
        if (digest && !retired.has(name)) retired.set(name, { at, targets: new Set() });
        retired.get(name)?.targets.add(retirement.entry);
      }
    }
  }
  const drop = (kind: ItemKind, list: Map<string, unknown>, { text, entry }: Note): void => {
    const found = retired.get(`${kind} ${digestOf(text)}`);
    const isRetired = found && (found.targets.has(entry.id) || found.at < (place.get(entry) ?? -1));
    if (isRetired) state.droppedRetired = list.delete(subjectKey(text));
  };
  for (const kind of ITEM_KINDS) {
    const list = notes[LIST_OF[kind]];
    for (const note of list.values()) drop(kind, list, note);
  }
  for (const { state: standing, subject, entry } of items.values()) {
    if (standing === "waiting-user") drop("question", items, { text: subject, entry });
  }
}
