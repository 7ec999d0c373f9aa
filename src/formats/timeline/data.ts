// What the page is given. Both sides import this, so it imports nothing. Times are in seconds, and
// an `author` or a `lane` is an index into the timeline's list of them.

export interface Timeline {
  project: string;
  /** The branch on which the items were judged. */
  here: string;
  withPrivate: boolean;
  /** What was left out, in sentences. */
  notices: string[];
  authors: string[];
  lanes: Lane[];
  /** Oldest first. */
  checkpoints: Checkpoint[];
  merges: Merge[];
  /** Newest first. */
  items: Item[];
}

export interface Lane {
  name: string;
  isTrunk?: true;
  /** The lane that it was cut from, and when. */
  cut?: { lane: number; time: number };
}

/** Who saved a checkpoint, where and when. The time is 0 when its date cannot be believed. */
export interface Origin {
  id: string;
  time: number;
  lane: number;
  author: number;
}

export interface Checkpoint extends Origin {
  title: string;
  /** Absent for an ordinary save. */
  kind?: "savepoint" | "commit";
  private?: true;
  /** True when some of what it says did not fit. */
  isCut?: true;
  facts?: [label: string, value: string][];
  lists?: [heading: string, texts: string[]][];
}

export interface Merge {
  /** A short hash. */
  commit: string;
  subject: string;
  time: number;
  from: number;
  into: number;
  /** True for a squash, a rebase or a fast-forward, which leave no merge commit. */
  isLinear?: true;
}

/** A decision, question, lesson or piece of context. Its checkpoint may be too old to be shown. */
export interface Item extends Origin {
  kind: "decision" | "question" | "lesson" | "context";
  text: string;
  /** `elsewhere` is for one that is not retired, and does not reach the branch. */
  standing: "in force" | "elsewhere" | "retired";
  pinned?: true;
  /** Absent when that checkpoint is private. It may be set on an item that is in force here. */
  retiredBy?: Origin;
}
