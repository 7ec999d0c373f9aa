import type { Entry } from "../../entry/schema.js";
import type { Person } from "../../git/repository.js";

/** In the order of the list. The last three are left out unless they are asked for. */
export const STATES = [
  ...["lost", "interrupted", "blocked", "running", "active", "parked"],
  ...["merged", "deleted", "closed"],
] as const;

export type WorkState = (typeof STATES)[number];

export const hasEnded = (state: WorkState): boolean =>
  state === "merged" || state === "deleted" || state === "closed";

/** Where one person's work on a branch stands, or a conversation. */
export interface StatusRow {
  state: WorkState;
  /** Null on a detached HEAD, and outside a repository. */
  branch: string | null;
  conversation?: string;
  /** The folder where the user has it checked out. */
  worktree?: string;
  /** True when that worktree's folder was deleted, and git still lists it. */
  worktreeGone?: boolean;
  /** True for what is checked out here. */
  current?: true;
  /** True when this clone lacks the branch: it was not pushed or fetched, or is gone. */
  notFetched?: true;
  author: Person;
  /** True for the user's work, from any of their machines. */
  own: boolean;
  agent?: string;
  /** The last sign of work: a checkpoint, a commit's entry or an agent's step. */
  updatedAt: string;
  /** The checkpoint that gave the title. Absent where only an agent's transcript shows the work. */
  checkpoint?: string;
  private?: true;
  title: string;
  status?: string;
  next: string[];
  nextInferred?: true;
  /** The newest of its open questions. */
  questions: string[];
  /** True when it may have more than those. */
  moreQuestions?: true;
  waitingFor?: string;
  /** What an agent was asked and has not finished. */
  request?: string;
  /** Uncommitted files that are gone, and the checkpoint that saw them. */
  lost?: { checkpoint: string; paths: string[]; restorable: boolean };
}

/** A row, with the entries that it was made from. */
export interface Found {
  row: StatusRow;
  latest: Entry;
  /** The latest in which someone said where the work stands. */
  said?: Entry;
}
