import type { AgentName } from "../../agents/list.js";

export type CheckName =
  "versions" | "locks" | "log" | "caches" | "notes" | "rescue" | "hooks" | AgentName;

export interface Finding {
  check: CheckName;
  /** A note does not make `doctor` fail. */
  level: "problem" | "note" | "fixed";
  message: string;
  /** What to do, or once it is fixed what was done. */
  remedy: string;
}

/** What one check saw. Findings that share a `fix` are mended by one call of it. */
export interface Observed {
  message: string;
  remedy: string;
  harmless?: boolean;
  fix?: () => unknown;
}

export interface Checked {
  /** What to say when nothing is wrong. */
  summary: string;
  found: Observed[];
}

const RUN_FIX = "run 'git checkpoint doctor --fix' to ";

export const byFix = (what: string): string => RUN_FIX + what;

/** A remedy once `--fix` has carried it out. */
export const asDone = (remedy: string): string => `done: ${remedy.split(RUN_FIX).at(-1)}`;
