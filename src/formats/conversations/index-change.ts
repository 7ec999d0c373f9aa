import { parseTimestamp } from "../../support/time.js";
import { emptyIndex, updateIndex, type IndexUpdate } from "./index-file.js";
import { Refusal } from "./refusal.js";
import { requireManaged, statOf } from "./root.js";
import { INDEX_FILE, type Tree } from "./tree.js";

/** The text of the index after an update. */
export function indexAfter(tree: Tree, update: IndexUpdate): string {
  requireManaged(tree, INDEX_FILE);
  const index = tree.document(INDEX_FILE) ?? emptyIndex(hasLegacyFile(tree, "HANDOFFS.md"));
  const result = updateIndex(index, update);
  if ("text" in result) return result.text;
  throw new Refusal("conflict", `'${tree.label(INDEX_FILE)}' is damaged: ${result.damage}`, {
    hint: "correct it, or delete it and run 'git checkpoint render conversations'",
  });
}

export function hasLegacyFile(tree: Tree, path: string): boolean {
  return statOf(tree.absolute(path))?.isFile() ?? false;
}

export function newestOf(times: readonly string[]): string {
  const instant = (time: string): number => parseTimestamp(time)?.getTime() ?? -Infinity;
  return times.reduce((newest, time) => (instant(time) > instant(newest) ? time : newest), "");
}
