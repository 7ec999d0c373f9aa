import * as v from "valibot";
import { kindsRetiredIn } from "../items.js";
import { count, field, flag, id, text, texts } from "./common.js";

const hash = v.pipe(text, v.regex(/^[0-9a-f]{12,64}$/, "must be a hash"));

/** It points at an item and never quotes it, since the item may be private. */
const pointer = {
  /** A checkpoint that stated the item, and the item's place among those of its kind there. */
  entry: id,
  index: count,
  /** A hash of the item's words. It stays on this machine. */
  digest: v.optional(hash),
  /** True when its author retired it from a branch that it did not reach. Older records do not say. */
  everywhere: v.optional(flag),
};

const retirement = v.object({ kind: v.picklist(kindsRetiredIn("retires")), ...pointer });
const noteRetirement = v.object({ kind: v.picklist(kindsRetiredIn("retiresNotes")), ...pointer });

/** What a save says about its own items and about earlier ones. */
export const retirementFields = {
  pinned: field(
    flag,
    "True makes its decisions, lessons, context and questions hold on every branch",
  ),
  retires: field(v.array(retirement), "Earlier questions and decisions that no longer hold"),
  // A list of its own, since the first release skips a record whose `retires` has another kind.
  retiresNotes: field(v.array(noteRetirement), "Earlier lessons and context that no longer hold"),
};

const skipped = v.object({
  path: text,
  reason: text,
  /** How many files, when this stands for more than one. */
  files: v.optional(count),
});

const rescue = v.object({
  /** Names the list of kept files in the rescue store. Absent when nothing was kept. */
  manifest: v.optional(hash),
  files: v.optional(count),
  /** The first few of what was not kept. */
  skipped: v.optional(v.array(skipped)),
  /** How many files were not kept, in all. */
  skippedFiles: v.optional(count),
  /** Why nothing was kept. */
  unavailable: v.optional(text),
  /** A short mark of each of the first changed files, to judge them by without the store. */
  marks: v.optional(texts),
});

/** What the tool records about the rescued files. It cannot be amended. */
export const rescueFields = { rescue: v.optional(rescue) };

export type Retirement = v.InferOutput<typeof retirement | typeof noteRetirement>;
export type Rescue = v.InferOutput<typeof rescue>;
export type Skipped = v.InferOutput<typeof skipped>;
