import * as v from "valibot";
import { field, text } from "./common.js";

/** What a save says about earlier items. */
export const retirementFields = {
  retires: field(v.array(v.object({ handle: text })), "Earlier items that no longer hold"),
};

/** What the tool records about the rescued files. It cannot be amended. */
export const rescueFields = {
  rescue: v.optional(v.object({})),
};
