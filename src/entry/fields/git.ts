import * as v from "valibot";
import { count, flag, objectId, text, timestamp } from "./common.js";

const change = v.object({
  /** The two letters of `git status --short`. */
  status: text,
  path: text,
  /** Where a renamed or copied file came from. */
  from: v.optional(text),
  /** How many untracked files a folder stands for. A folder without it is another repository. */
  files: v.optional(count),
});

const comparison = v.object({
  ref: text,
  oid: v.optional(objectId),
  ahead: v.optional(count),
  behind: v.optional(count),
  error: v.optional(text),
});

const counts = v.object({ modified: count, staged: count, untracked: count, conflicted: count });

export const gitSchema = v.object({
  branch: v.optional(v.nullable(text)),
  head: v.optional(v.nullable(objectId)),
  subject: v.optional(v.nullable(text)),
  upstream: v.optional(v.nullable(comparison)),
  changes: v.optional(v.array(change)),
  /** How many changes were past the limit of the list. */
  changesOmitted: v.optional(count),
  counts: v.optional(counts),
  comparisons: v.optional(v.array(comparison)),
  /** When the branch was cut, at which commit and from which branch, if this clone's reflog says. */
  cut: v.optional(v.object({ at: timestamp, commit: objectId, from: v.optional(text) })),
  /** Whether HEAD is work of the branch's own, as against the commit that it stands on. */
  ownHead: v.optional(flag),
  /** An absolute path. */
  worktree: v.optional(text),
  operation: v.optional(text),
  /** The parts that could not be read, each with the reason. */
  unavailable: v.optional(v.record(text, text)),
});

export type Change = v.InferOutput<typeof change>;
export type ChangeCounts = v.InferOutput<typeof counts>;
export type Comparison = v.InferOutput<typeof comparison>;
export type GitInput = v.InferOutput<typeof gitSchema>;
export type GitState = GitInput &
  Required<Pick<GitInput, "branch" | "head" | "subject" | "upstream" | "changes">>;
