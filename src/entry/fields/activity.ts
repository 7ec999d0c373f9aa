import * as v from "valibot";
import { count, flag, text, texts, timestamp } from "./common.js";

/** `open` is a turn with no sign of an end: it was killed, or it is still running. */
const ending = v.picklist(["finished", "interrupted", "failed", "open"]);

/** `pending` is a call that never returned. A call with no outcome ended in some unrecorded way. */
const outcome = v.picklist(["ok", "failed", "refused", "pending"]);

const step = v.object({
  kind: v.picklist(["said", "edit", "run", "read", "subagent", "tool"]),
  text,
  outcome: v.optional(outcome),
  /** The end of a command's output, or the start of a subagent's conclusion. */
  output: v.optional(text),
});

/** What the user added while the agent worked. */
const addition = v.object({ kind: v.picklist(["message", "answer", "plan"]), text });

const activity = v.object({
  /** When the agent last did anything. */
  at: timestamp,
  askedAt: v.optional(timestamp),
  ending,
  /** The agent's own words for why the turn failed. */
  error: v.optional(text),
  /** Absent when the part of the transcript that was read holds none. */
  request: v.optional(text),
  /** The reply that the request follows. */
  previousReply: v.optional(text),
  additions: v.array(addition),
  steps: v.array(step),
  stepsOmitted: v.optional(count),
  /** Every file that the turn edited, those of omitted steps too. */
  edited: texts,
  answer: v.optional(text),
  /** Oldest first, and shortened. */
  earlier: v.array(v.object({ text, ending })),
  earlierOmitted: v.optional(count),
  /** The calls that the user refused, over the whole session. */
  refused: texts,
  /** The session's last test or build, with the files that the agent edited after it. */
  check: v.optional(v.object({ ...step.entries, at: v.optional(timestamp), editedSince: texts })),
  /** True when a request could be in a part of the transcript that was not read. */
  partial: v.optional(flag),
  /** True when more steps than those counted are in such a part. */
  lacksSteps: v.optional(flag),
  /** True when the session began with "carry on", so that its task is the previous session's. */
  carriesOn: v.optional(flag),
});

/** What an agent was asked and had done, quoted from its transcript. It never leaves the machine. */
export const activityFields = { activity: v.optional(activity) };

export type Activity = v.InferOutput<typeof activity>;
export type ActivityStep = v.InferOutput<typeof step>;
export type Addition = v.InferOutput<typeof addition>;
export type Ending = v.InferOutput<typeof ending>;
export type Outcome = v.InferOutput<typeof outcome>;
