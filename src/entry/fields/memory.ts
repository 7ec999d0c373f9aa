import * as v from "valibot";
import { field, text, texts } from "./common.js";

export const memoryFields = {
  changed: field(
    v.array(v.object({ layer: text, state: v.optional(text) })),
    "What changed: a part of the project or a file, and its state now",
  ),
  issues: field(texts, "Issues and pull requests touched, such as '#42 merged'"),
  routing: field(texts, "Where things live now"),
  patterns: field(texts, "Workflow patterns used, counted in SESSION_MEMORY.md"),
  cost: field(text, "What the session cost, in your own words"),
};
