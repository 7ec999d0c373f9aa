import type { Version } from "../../git/status.js";
import type { DiskFile } from "../../worktree/rescue/work-tree.js";
import type { CurrentFile } from "./current.js";

/** What a restore or a rewind does about one path. */
export interface Step {
  name: string;
  action: "write" | "delete" | "unchanged" | "skip";
  /** What is there now. */
  current: CurrentFile | null;
  /** What is to be written. */
  target?: DiskFile;
  /** The file at HEAD. */
  head: Version | null;
  note?: string;
}

export type Outcome = Pick<Step, "action" | "target" | "note">;

export const skip = (note: string): Outcome => ({ action: "skip", note });

export const isWriting = ({ action }: Step): boolean => action === "write" || action === "delete";

export const GONE = "its content has expired, was purged or is damaged";
export const UNSAFE = "it is not a path inside the work tree";
