import type { Change } from "../entry/fields/git.js";
import type { Entry } from "../entry/schema.js";
import type { RenderedFiles } from "./rendered.js";

const MAX_LISTED_SINGLY = 20;

type Work = Pick<Entry, "git" | "rescue">;

/**
 * Lists many untracked files of checkpoints as their folder, or each entry would be longer than the
 * last. A file that has a mark was typed in, and keeps its own line.
 */
export function withCheckpointFilesFolded<Saved extends Work>(
  saved: Saved,
  { checkpointFolder }: RenderedFiles,
): Saved {
  const { git, rescue } = saved;
  if (!git || git.changes.length <= MAX_LISTED_SINGLY) return saved;
  const lines = git.changes
    .map((change, at) => ({ change, mark: rescue?.marks?.[at] ?? "" }))
    .filter(
      ({ change: { status, path }, mark }) =>
        mark !== "" || status !== "??" || !path.startsWith(checkpointFolder),
    );
  const files = git.changes.length - lines.length;
  if (files <= MAX_LISTED_SINGLY) return saved;
  const folder: Change = { status: "??", path: checkpointFolder, files };
  const marks = lines.map(({ mark }) => mark);
  while (marks.at(-1) === "") marks.pop();
  return {
    ...saved,
    git: { ...git, changes: [...lines.map(({ change }) => change), folder] },
    ...(rescue?.marks && { rescue: { ...rescue, marks } }),
  };
}
