import type { Entry } from "../../../entry/schema.js";
import type { Version } from "../../../git/status.js";
import { CommitFiles } from "../../../worktree/rescue/commit-files.js";
import { ask, savedSecond } from "./graph.js";
import type { Present } from "../../../worktree/present.js";

const MAX_STASHES = 20;

/** One entry of the stash. */
export interface Stash {
  /** As in `stash@{0}`. */
  name: string;
  /** Whether it was made after the checkpoint, on the commit of then or of now. */
  follows: boolean;
  /** What it changed a file to, in the work tree or the index. Undefined when it did not. */
  changeTo(file: string, staged: boolean): Promise<Version | null | undefined>;
}

/** The latest stashes, newest first. */
export async function readStashes({ repo, status }: Present, entry: Entry): Promise<Stash[]> {
  if (!(await repo.objects.resolve("refs/stash"))) return [];
  const log = await ask(repo, "log", "-g", `-n${MAX_STASHES}`, "--format=%ct %H %P", "refs/stash");
  return log.split("\n").map((line, at) => {
    const [seconds, ...commits] = line.split(" ");
    const filesOf = (nth: number): CommitFiles => new CommitFiles(repo, commits[nth] ?? null);
    const [work, base, index, untracked] = [filesOf(0), filesOf(1), filesOf(2), filesOf(3)];
    const isOnItsCommit = commits[1] === entry.git?.head || commits[1] === status.head;
    return {
      name: `stash@{${at}}`,
      follows: isOnItsCommit && Number(seconds) > savedSecond(entry),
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
