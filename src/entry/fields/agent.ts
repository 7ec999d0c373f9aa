import * as v from "valibot";
import { count, field, flag, text } from "./common.js";

export const agentFields = {
  agent: field(
    v.object({ name: v.optional(text), sessionId: v.optional(text), model: v.optional(text) }),
    "The coding agent that did the work",
  ),
  tokens: field(
    v.object({
      /** Not counting what was read from or written to a cache. */
      input: v.optional(count),
      output: v.optional(count),
      cacheRead: v.optional(count),
      cacheWrite: v.optional(count),
      total: v.optional(count),
    }),
    "Tokens used by the session so far",
  ),
  responsePrivate: field(flag, "True keeps the response off remotes, whatever a push asks for"),
  coverage: field(
    v.picklist(["full-visible-context", "partial"]),
    "Whether the whole session was still visible when this was written",
  ),
};
