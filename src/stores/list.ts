import { QUEUE_FOLDER } from "../git/refs.js";
import { INDEX_FOLDER, LAST_TIP, LOST_TIP } from "../log/side-files.js";
import type { Deletion, Store } from "./store.js";

const DELETE_FILES: Deletion = { deletes: "files", holding: "phrases" };
const REBUILT = "It is rebuilt.";
const REPLACED = "Until it is replaced";

/** Everything that we keep under the git directory. `storePath` in paths.ts says where one is. */
export const STORES = {
  rescue: {
    path: "checkpoint/rescue/",
    kind: "data",
    holds: "[Copies of uncommitted files](rescue.md), including an unignored `.env`",
    kept: "30 days and 1 GiB by default",
    ifDeleted: "They cannot be restored.",
    purge: "supplied",
  },
  rescueOfUser: {
    path: "checkpoint/rescue-*/",
    kind: "data",
    holds: "The same for each further user of a shared repository, by user id",
    kept: "30 days by default",
    ifDeleted: "They cannot be restored.",
    purge: "supplied",
  },
  spool: {
    path: "checkpoint/spool/",
    kind: "data",
    holds: "[An agent's latest response](agent-reference.md#hooks)",
    kept: "Until a checkpoint takes it, or 30 days",
    ifDeleted: "It is lost, unless a save took it.",
    purge: { deletes: "files", holding: "responses" },
  },
  drafts: {
    path: "checkpoint/drafts/",
    kind: "data",
    holds: "Text written with `save -e` that could not be saved",
    kept: "Until `save -F` saves it, or you delete it",
    ifDeleted: "It is lost.",
    purge: DELETE_FILES,
  },
  damaged: {
    path: "checkpoint/damaged/",
    kind: "data",
    holds: "Records that [`doctor --fix`](storage.md#repairs) took out of the log",
    kept: "Until you delete them",
    ifDeleted: "They are lost.",
    purge: { deletes: "folders", holding: "ids" },
  },
  hookFailures: {
    path: "checkpoint/hook-failures/",
    kind: "data",
    holds: "Each hook's last output and last failure",
    kept: "Until it is replaced, or `doctor --fix`",
    ifDeleted: "`doctor` cannot report those failures.",
    purge: DELETE_FILES,
  },
  lastTip: {
    path: `checkpoint/${LAST_TIP}`,
    kind: "data",
    holds: "The hash of the log's newest commit, since `fetch --prune` in a mirror deletes the ref",
    kept: REPLACED,
    ifDeleted: "A vanished log goes unnoticed.",
    purge: "none",
  },
  lostTips: {
    path: `checkpoint/${LOST_TIP}*`,
    kind: "data",
    holds: "The hash of the newest commit of a log that vanished",
    kept: "Until `doctor --fix`",
    ifDeleted: "`doctor --fix` cannot bring that log back.",
    purge: "none",
  },
  mergedBy: {
    path: "checkpoint/merged-by",
    kind: "data",
    holds: "The hash of [the commit that merged each checkpoint](edge-cases.md#merges)",
    kept: "The latest 50,000",
    ifDeleted: "It is rebuilt, except for old squashes whose commits git has pruned.",
    purge: "none",
  },
  arrivals: {
    path: "checkpoint/arrivals.json",
    kind: "data",
    holds: "When a pull brought each checkpoint that retires an item or is dated in the future",
    kept: "The latest 2,000",
    ifDeleted:
      "Those checkpoints are ordered by the dates that they claim, once those have passed.",
    purge: "none",
  },
  lastPull: {
    path: "checkpoint/last-pull",
    kind: "data",
    holds: "The time of the last `pull`",
    kept: REPLACED,
    ifDeleted: "`status` gives the time of the last pull that brought something.",
    purge: "none",
  },
  sharing: {
    path: "checkpoint/sharing/",
    kind: "data",
    holds: "How far each push got, a lock, and a mark while a purge is unfinished",
    kept: REPLACED,
    ifDeleted: "The next push is slower. An interrupted purge may leave its text in the reflogs.",
    purge: "none",
  },
  carried: {
    path: "checkpoint/carried/",
    kind: "data",
    holds: "The ids of checkpoints whose files were sent or received, or that came in a bundle",
    kept: "Until the files are replaced, withdrawn or expired",
    ifDeleted:
      "`pull` or `import` takes the files again. A purge by text cannot withdraw those sent.",
    purge: "supplied",
  },
  rendered: {
    path: "info/checkpoint-rendered/",
    kind: "data",
    holds: "The path of each rendered file, and how far it was rendered",
    kept: REPLACED,
    ifDeleted: "Entries trimmed by hand may come back, and a purge may not name the file.",
    purge: "none",
  },
  hookScripts: {
    path: "checkpoint-hooks/",
    kind: "data",
    holds: "The scripts that [the git hooks](setup.md) run, and what `init` changed",
    kept: "Until `uninstall`",
    ifDeleted: "The hooks do nothing until `init`, and `uninstall` cannot put everything back.",
    purge: "none",
  },
  agentSetup: {
    path: "checkpoint/agent-setup.json",
    perWorktree: true,
    kind: "data",
    holds:
      "The outline of each settings file that `init --agent` found, without its values, and what it added",
    kept: "Until `uninstall`",
    ifDeleted: "`uninstall` may leave an emptied file.",
    purge: "supplied",
  },
  index: {
    path: `checkpoint/${INDEX_FOLDER}/`,
    kind: "cache",
    holds: "The index for queries and search, with the text of every entry",
    kept: "As long as the entries",
    ifDeleted: REBUILT,
    purge: "supplied",
  },
  history: {
    path: "checkpoint/history",
    kind: "cache",
    holds: "The subjects and authors of a long branch's commits, and the lists in their messages",
    kept: REPLACED,
    ifDeleted: REBUILT,
    // It cuts messages short, so a search would miss the part of a text that it holds.
    purge: "whole",
  },
  patchIds: {
    path: "checkpoint/patch-ids",
    kind: "cache",
    holds: "The patch ids of commits, for finding squashes and rebases",
    kept: REPLACED,
    ifDeleted: REBUILT,
    purge: "none",
  },
  mergedBranches: {
    path: "checkpoint/merged-branches",
    kind: "cache",
    holds: "Which branches [`status`](team.md) found merged, by checkpoint id and commit",
    kept: "The latest 5,000",
    ifDeleted: REBUILT,
    purge: "none",
  },
  transcriptFolders: {
    path: "checkpoint/transcript-folders/",
    kind: "cache",
    holds: "The paths of the agents' transcripts that concern each worktree",
    kept: REPLACED,
    ifDeleted: REBUILT,
    purge: DELETE_FILES,
  },
  agentSessions: {
    path: "checkpoint/agent-sessions/",
    kind: "cache",
    holds: "Each agent session's id, branch, times and transcript path",
    kept: "30 days",
    ifDeleted: "A running agent session is unknown until its next hook.",
    purge: DELETE_FILES,
  },
  agentPrompts: {
    path: "checkpoint/agent-prompts/",
    kind: "cache",
    holds: "Each agent session's id, and its turns since it was last asked to save",
    kept: "30 days",
    ifDeleted: "The count starts again.",
    purge: DELETE_FILES,
  },
  agentBriefs: {
    path: "checkpoint/agent-briefs/",
    kind: "cache",
    holds: "Each agent session's id, and whether its model has lost the brief",
    kept: "30 days",
    ifDeleted: "A running session may get one brief too few, or too many.",
    purge: DELETE_FILES,
  },
  hooksReview: {
    path: "checkpoint/hooks-review.json",
    perWorktree: true,
    kind: "cache",
    holds: "The hooks' paths and settings when they were last checked, and the warnings given",
    kept: REPLACED,
    ifDeleted: "A warning is given again.",
    purge: DELETE_FILES,
  },
  lastRequest: {
    path: "checkpoint/last-request.json",
    perWorktree: true,
    kind: "cache",
    holds:
      "The id of the checkpoint from before an agent's latest request, and a hash of the files",
    kept: REPLACED,
    ifDeleted: "[`rewind`](rescue.md) needs an id until the next request.",
    purge: { deletes: "files", holding: "ids" },
  },
  watchedRefs: {
    path: "checkpoint/watched-refs",
    perWorktree: true,
    kind: "cache",
    holds: "A hash of the branches and tags that [`watch`](saving.md#save-on-a-timer) last saw",
    kept: REPLACED,
    ifDeleted: "`watch` may overlook one change of a branch or tag.",
    purge: "none",
  },
  writers: lock(`checkpoint/${QUEUE_FOLDER}/`, "a save is written, and the queue for it"),
  agentBriefsLock: lock("checkpoint/agent-briefs.lock/", "a hook claims a brief"),
  agentPromptsLock: lock("checkpoint/agent-prompts.lock/", "the agents' turns are counted"),
  renderLocks: lock("checkpoint/render-*.lock/", "a file is rendered"),
} satisfies Record<string, Store>;

export type StoreName = keyof typeof STORES;

function lock(path: string, during: string): Store & { purge: "none" } {
  return {
    path,
    kind: "cache",
    holds: `A lock, held while ${during}`,
    kept: "While a command runs",
    ifDeleted: "Nothing is lost.",
    purge: "none",
  };
}
