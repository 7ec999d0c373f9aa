import {
  digestOf,
  LIST_OF,
  ITEM_KINDS,
  retirementsOf,
  wordsRetired,
  type ItemKind,
} from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { groupBy } from "../../support/lists.js";
import type { Note, Replayed } from "./replay.js";
import { subjectKey } from "./sections.js";

/** Takes out what a later entry of `history`, which is newest first, retired. */
export function dropRetired(state: Replayed, history: readonly Entry[]): void {
  const { notes, items } = state;
  const byId = groupBy(history, ({ id }) => id);
  const place = new Map(history.map((entry, at) => [entry, at]));
  const latest = new Map<string, { at: number; targets: Set<string> }>();
  for (const [at, by] of history.entries()) {
    for (const retirement of retirementsOf(by)) {
      const [target] = byId.get(retirement.entry) ?? [];
      const words = target && wordsRetired(retirement, by, target);
      for (const digest of [retirement.digest, words && digestOf(words)]) {
        const name = `${retirement.kind} ${digest}`;
        if (digest && !latest.has(name)) latest.set(name, { at, targets: new Set() });
        latest.get(name)?.targets.add(retirement.entry);
      }
    }
  }
  const drop = (kind: ItemKind, list: Map<string, unknown>, { text, entry }: Note): void => {
    const found = latest.get(`${kind} ${digestOf(text)}`);
    const isRetired = found && (found.targets.has(entry.id) || found.at < (place.get(entry) ?? -1));
    if (isRetired) state.pruned = list.delete(subjectKey(text));
  };
  for (const kind of ITEM_KINDS) {
    const list = notes[LIST_OF[kind]];
    for (const note of list.values()) drop(kind, list, note);
  }
  for (const { state: standing, subject, entry } of items.values()) {
    if (standing === "waiting-user") drop("question", items, { text: subject, entry });
  }
}
