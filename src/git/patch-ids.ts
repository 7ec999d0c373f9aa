import { sha256 } from "../support/hash.js";
import type { Commit } from "./commits.js";
import type { Diff } from "./diffs.js";

// Link records keep these for good, so a change to how they are made orphans the old ones.

/** A shorter change, such as one `return;`, could be made in two places for two reasons. */
const DISTINCTIVE_LENGTH = 80;
const MAX_HASHED_FILES = 1000;

const hash = (...parts: (string | number)[]): string => sha256(parts.join("\0")).slice(0, 32);

/**
 * Hashes that a copy of a change shares with it. The first covers the changed lines with their
 * context, as `git patch-id` does. The second leaves the context out, so that it survives edits
 * nearby; a small change gets it only together with its commit's author date and subject.
 */
export function patchIds(diff: Diff, commit?: Pick<Commit, "authored" | "subject">): string[] {
  const { files, patch } = diff;
  if (files.length === 0) return [];
  if (patch === null) {
    const first = files.slice(0, MAX_HASHED_FILES);
    return [hash("files", ...first.flatMap(({ path, before, after }) => [path, before, after]))];
  }
  const withContext: string[] = [];
  const changed: string[] = [];
  let length = 0;
  let objectIds = "";
  let inHunk = false;
  for (const line of patch.split("\n")) {
    if (line.startsWith("diff --git ")) inHunk = false;
    if (line.startsWith("@@")) inHunk = true;
    else if (line.startsWith("index ")) objectIds = line;
    else {
      const kept = line.startsWith("Binary files ") ? objectIds : line;
      withContext.push(kept);
      if (line.startsWith(" ")) continue;
      changed.push(kept);
      if (inHunk && length < DISTINCTIVE_LENGTH) length += line.slice(1).trim().length;
    }
  }
  const ids = [hash("context", withContext.join("\n"))];
  if (length >= DISTINCTIVE_LENGTH) ids.push(hash("lines", changed.join("\n")));
  else if (commit) ids.push(hash("commit", commit.authored, commit.subject, changed.join("\n")));
  return ids;
}
