import { createdSecond } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { listStashes } from "../../../git/reflog.js";
import type { Version } from "../../../git/status.js";
import type { Present } from "../../../worktree/present.js";
import { CommitFiles } from "../../../worktree/rescue/commit-files.js";
import { rewoundSince } from "../../../worktree/rescue/rewound.js";
import type { RescueStore } from "../../../worktree/rescue/store.js";
import type { WorkTree } from "../../../worktree/rescue/work-tree.js";
import type { JudgedFile } from "./verdict.js";

// Work that seems lost may have been put aside on purpose, by a rewind or in a stash.

const MAX_STASHES = 20;

/** One entry of the stash. */
interface Stash {
  /** As in `stash@{0}`. */
  name: string;
  /** Whether it was made after the checkpoint, on the checkpoint's commit or on HEAD. */
  follows: boolean;
  /** What it changed a file to, in the work tree or the index. Undefined when it did not. */
  changeTo(file: string, staged: boolean): Promise<Version | null | undefined>;
}

/** Nobody should be told to bring back what the user chose to throw away. */
export async function lookForRewinds(
  store: RescueStore,
  entry: Entry,
  judged: JudgedFile[],
): Promise<void> {
  const lost = judged.filter(({ state }) => state === "lost");
  if (lost.length === 0 || entry.sharedBy) return;
  const rewound = await rewoundSince(store, entry);
  for (const each of lost) {
    each.rewound = rewound.get(each.file.name);
    if (each.rewound) each.state = "changed";
  }
}

/** A stash that has the saved content is preferred to one that only came after it. */
export async function lookInStashes(
  present: Present,
  entry: Entry,
  judged: JudgedFile[],
  tree: WorkTree,
): Promise<void> {
  const lost = judged.filter(({ state }) => state === "lost");
  const stashes = lost.length > 0 ? await readStashes(present, entry) : [];
  for (const each of lost) {
    for (const stash of stashes) {
      const version = await stash.changeTo(each.file.name, !!each.staged);
      if (version === undefined) continue;
      const isSaved = each.forms.some((form) => tree.same(form, version));
      // Of those that came after it, the oldest is the one that took it.
      if (isSaved || stash.follows) each.stash = stash.name;
      if (!isSaved) continue;
      each.stashed = true;
      break;
    }
  }
}

/** The latest stashes, newest first. */
async function readStashes({ repo, status }: Present, entry: Entry): Promise<Stash[]> {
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
