import { RetiredItems } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import { groupBy } from "../support/lists.js";
import type { Note, Replayed } from "./replay.js";
import { subjectKey } from "./sections.js";

/** Takes out what `--resolve` and `--supersede` retired. `history` is newest first. */
export function dropRetired(state: Replayed, history: readonly Entry[]): void {
  const { notes, items } = state;
  const awaited = [...items.values()].flatMap((item) =>
    item.state === "waiting-user" ? { text: item.subject, entry: item.entry } : [],
  );
  const lists = [
    ["decision", notes.decisions, notes.decisions.values()],
    ["question", notes.questions, notes.questions.values()],
    ["question", items, awaited],
  ] as const;
  for (const [kind, list, candidates] of lists) {
    const statedBy = groupBy<Note, Entry>(candidates, ({ entry }) => entry);
    const retired = new RetiredItems();
    for (const entry of history) {
      // Asking even of nothing teaches it the words that pulled retirements only point at.
      retired.has(kind, "", entry);
      for (const { text } of statedBy.get(entry) ?? []) {
        if (retired.has(kind, text, entry)) state.pruned = list.delete(subjectKey(text));
      }
      retired.add(entry);
    }
  }
}
