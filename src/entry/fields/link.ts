import * as v from "valibot";
import { count, id, objectId } from "./common.js";

/** What a squash of the branch, from `base` up to the link's commit, would hold. */
const combined = v.object({
  base: objectId,
  patchIds: v.array(objectId),
  entries: v.array(id),
  /** Its commits that were made elsewhere, also by their former hashes. Their own links name more. */
  commits: v.optional(v.array(objectId)),
});

/** A record that ties checkpoints to a commit. It goes to teammates, so it holds no text. */
export const linkFields = {
  commit: objectId,
  entries: v.array(id),
  /** Patch ids that find the same change again once the commit is gone. */
  patchIds: v.optional(v.array(objectId)),
  /** The commit's author date in seconds. No commit made before it can be a copy. */
  authored: v.optional(count),
  /** The commits made elsewhere that this one is a rewrite of. */
  replaces: v.optional(v.array(objectId)),
  combined: v.optional(v.array(combined)),
};

export type Combined = v.InferOutput<typeof combined>;

/** Every patch id that a link can be found by. */
export function allPatchIds(link: { patchIds?: string[]; combined?: Combined[] }): string[] {
  return [link, ...(link.combined ?? [])].flatMap(({ patchIds }) => patchIds ?? []);
}
