import * as v from "valibot";
import { id, objectId } from "./common.js";

/** A record that ties checkpoints to a commit. */
export const linkFields = {
  commit: objectId,
  entries: v.array(id),
  /** Patch ids that find the same change again once the commit is gone. */
  patchIds: v.optional(v.array(objectId)),
};
