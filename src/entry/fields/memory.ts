import { field, text, texts } from "./common.js";

export const memoryFields = {
  patterns: field(texts, "Workflow patterns used, counted in SESSION_MEMORY.md"),
  cost: field(text, "What the session cost, in your own words"),
};
