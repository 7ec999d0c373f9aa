import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { readManifest } from "./manifest.js";
import { BEFORE_RESTORE } from "./rescued.js";
import type { RescueStore } from "./store.js";

/** The title of a rewind's undo checkpoint, which the id that it went back to completes. */
export const BEFORE_REWINDING = "Before rewinding to ";

const MAX_LOOKED_AT = 50;

/**
 * The files whose work at a checkpoint was thrown away on purpose, by a rewind to before it. Each
 * name comes with the id of that rewind's undo checkpoint.
 */
export async function rewoundSince(store: RescueStore, entry: Entry): Promise<Map<string, string>> {
  const log = await openLog(store.repo, { pulled: false });
  const keys = [key.madeHere, key.kind("snapshot"), key.worktree(store.repo.root)];
  const later: Entry[] = [];
  for await (const each of log.entries({ keys, limit: MAX_LOOKED_AT })) {
    if (each.id === entry.id) break;
    later.push(each);
  }
  const notEarlier = new Set([entry, ...later].map(({ id }) => BEFORE_REWINDING + id));
  const rewound = new Map<string, string>();
  // The last restore or rewind to touch a file decides, so an undone rewind does not count.
  for (const undo of later.filter(({ automatic }) => automatic === BEFORE_RESTORE).reverse()) {
    const isPast = undo.title.startsWith(BEFORE_REWINDING) && !notEarlier.has(undo.title);
    for (const { name } of readManifest(store, undo) ?? []) {
      if (isPast) rewound.set(name, undo.id);
      else rewound.delete(name);
    }
  }
  return rewound;
}
