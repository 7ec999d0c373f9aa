import { createdSecond } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { listStashes } from "../../../git/reflog.js";
import type { Version } from "../../../git/status.js";
import type { Present } from "../../../worktree/present.js";
import { CommitFiles } from "../../../worktree/rescue/commit-files.js";

const MAX_STASHES = 20;

/** One entry of the stash. */
export interface Stash {
  /** As in `stash@{0}`. */
  name: string;
  /** Whether it was made after the checkpoint, on the checkpoint's commit or on HEAD. */
  follows: boolean;
  /** What it changed a file to, in the work tree or the index. Undefined when it did not. */
  changeTo(file: string, staged: boolean): Promise<Version | null | undefined>;
}

/** The latest stashes, newest first. */
export async function readStashes({ repo, status }: Present, entry: Entry): Promise<Stash[]> {
  const filesOf = (commit: string | null): CommitFiles => new CommitFiles(repo, commit);
  return (await listStashes(repo, MAX_STASHES)).map((stash, at) => {
    const [work, base] = [filesOf(stash.work), filesOf(stash.base)];
    const [index, untracked] = [filesOf(stash.index), filesOf(stash.untracked)];
    const isOnItsCommit = stash.base === entry.git?.head || stash.base === status.head;
    return {
      name: `stash@{${at}}`,
      follows: isOnItsCommit && stash.time > createdSecond(entry),
      async changeTo(file, staged) {
        const before = await base.get(file);
        const after = await (staged
          ? index.get(file)
          : ((await untracked.get(file)) ?? work.get(file)));
        return after?.oid === before?.oid && after?.mode === before?.mode ? undefined : after;
      },
    };
  });
}
