import { shortHash } from "../../entry/describe.js";
import type { Entry } from "../../entry/schema.js";
import { readCommit } from "../../git/commits.js";
import { changedPaths } from "../../git/diffs.js";
import type { Repository } from "../../git/repository.js";
import { memoised } from "../../support/memoised.js";
import { plural } from "../../support/text.js";
import type { Range } from "../../threads/range.js";
import { versionInMark } from "../../worktree/rescue/marks.js";

/** Says whether what a checkpoint found was found of the code that the branch has now. */
export function freshnessIn(repo: Repository, range: Range): (entry: Entry) => Promise<string> {
  const { tip } = range.ends.to;
  const top = memoised(async () => (tip ? readCommit(repo, tip) : null));
  const lastChanged = memoised((parent: string) => changedPaths(repo, parent, tip ?? ""));

  /** Whether the last commit is exactly the work that was on disk. Only its author's clone knows. */
  const wasCommittedAsIs = async ({ git, rescue }: Entry, parent: string): Promise<boolean> => {
    if (!git || !rescue?.marks) return false;
    const files = git.changes.map(async ({ path, status }, at) => {
      const [saved, now] = [versionInMark(rescue.marks?.[at]), await resolveAtTip(path)];
      const wasLeftUntracked = status === "??" && now === null;
      return wasLeftUntracked || (saved === null ? !now : !!saved && !!now?.startsWith(saved.oid));
    });
    const [changed, ...same] = await Promise.all([lastChanged(parent), ...files]);
    const dirty = new Set(git.changes.flatMap(({ path, from }) => [path, from]));
    return same.every(Boolean) && changed.every((path) => dirty.has(path));
  };
  const resolveAtTip = (path: string): Promise<string | null> =>
    repo.objects.resolve(`${tip}:${path}`);

  return memoised(async (entry: Entry): Promise<string> => {
    const { head, changes = [] } = entry.git ?? {};
    if (!head) return "possibly stale: no commit was recorded";
    const [then, now] = await Promise.all([readCommit(repo, head), top()]);
    const isDirty = entry.kind !== "commit" && changes.some(({ status }) => status !== "??");
    const at = shortHash(head);
    if (now && then?.tree === now.tree) {
      return isDirty ? `on uncommitted changes after ${at}` : "current";
    }
    if (now?.parents.join() === head && (await wasCommittedAsIs(entry, head))) return "current";
    const later = commitsAfter(range, head);
    if (later === 0) return `possibly stale: recorded at ${at}, which this branch does not have`;
    const place = isDirty ? `on uncommitted changes after ${at}` : `at ${at}`;
    return `possibly stale: recorded ${place}, ${plural(later, "commit")} ago`;
  });
}

/** How many of a range's commits descend from a commit. */
function commitsAfter({ commits }: Range, oid: string): number {
  const later = new Set([oid]);
  // Commits of the same second may be listed in any order.
  for (let size = 0; size < later.size;) {
    size = later.size;
    for (const commit of commits.toReversed()) {
      if (commit.parents.some((parent) => later.has(parent))) later.add(commit.oid);
    }
  }
  return later.size - 1;
}
