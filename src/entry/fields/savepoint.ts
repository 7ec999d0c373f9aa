import * as v from "valibot";
import { text } from "./common.js";

export const savepointFields = {
  savepoint: v.optional(v.object({ category: v.optional(text) })),
};
