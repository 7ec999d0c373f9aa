import type { Change } from "../../entry/fields/git.js";
import type { Entry } from "../../entry/schema.js";
import type { CommitWithFiles } from "../../git/log.js";

export interface TouchedFile {
  path: string;
  created: boolean;
  /** False while it has changes that no commit holds. */
  committed: boolean;
  /** The user's words for the change, else its commit's. */
  note: string | undefined;
}

/** The files that a session's commits and the work tree have changed. The lists are newest first. */
export function filesTouched(
  commits: readonly CommitWithFiles[],
  changes: readonly Change[],
  entries: readonly Entry[],
): TouchedFile[] {
  const files = new Map<string, TouchedFile>();
  const touch = ({ path, status }: Change, committed: boolean, note?: string): void => {
    const created = files.get(path)?.created ?? /[A?]/.test(status);
    files.set(path, { path, created, committed, note: status.includes("D") ? "deleted" : note });
  };
  for (const { files: inCommit, subject } of commits.toReversed()) {
    for (const change of inCommit) touch(change, true, subject);
  }
  for (const change of changes) touch(change, false, change.from && `renamed from ${change.from}`);
  for (const { layer, state } of entries.toReversed().flatMap((entry) => entry.changed ?? [])) {
    const file = files.get(layer);
    if (file && state) file.note = state;
  }
  return [...files.values()].sort((a, b) => Number(a.committed) - Number(b.committed));
}
