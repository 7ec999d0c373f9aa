import { MAX_LISTED_CHANGES } from "../../entry/limits.js";
import type { EntryInput } from "../../entry/schema.js";
import { readCommit } from "../../git/commits.js";
import type { Diff } from "../../git/diffs.js";
import type { Repository } from "../../git/repository.js";
import { listCommits } from "../../git/revisions.js";
import { key } from "../../log/keys.js";
import { recordEntry } from "../../record/record.js";
import { defined } from "../../support/json.js";
import { MAX_PER_COMMIT } from "../why/relations.js";
import { isReplaying, readBranch } from "./branch.js";
import { inheritance, combine, newLink, readChanges } from "./links.js";
import { checkpointsFor, type NewCommit } from "./pending.js";

/** Appends the entry for the commit at HEAD, and its link, together. */
export async function afterCommit(repo: Repository): Promise<void> {
  const [commit, branch] = await Promise.all([readCommit(repo, "HEAD"), readBranch(repo)]);
  if (!commit || isReplaying(repo, branch)) return;
  const { diffs, squashes } = await readChanges(repo, branch, commit.oid, [commit]);
  const made = { commit, branch, diff: diffs[0] as Diff };
  const own = [key.local, key.kind("commit"), key.commit(commit.oid)];
  await recordEntry(repo, commitContent(repo, made), {
    // Two hook managers may both call us.
    condition: async (_, log) => !(await log.first({ keys: own })),
    together: async (log) => {
      const [folded, pending] = await Promise.all([
        squashedByReset(repo, made).then((originals) => inheritance(log, originals)),
        checkpointsFor(log, made),
      ]);
      const ties = { ...folded, entries: [...folded.entries, ...pending] };
      const added = new Map([[commit.oid, ties]]);
      const combined = await Promise.all(squashes.map((squash) => combine(log, squash, added)));
      // Even a link to nothing is needed: a checkpoint saved after the commit is found through it.
      return [newLink(repo, made, ties, combined)];
    },
  });
}

/** `git reset --soft` and a commit squash without post-rewrite. They leave the same tree. */
async function squashedByReset(repo: Repository, { commit, branch }: NewCommit): Promise<string[]> {
  const [, reset, before] = branch.steps;
  if (!before || !reset?.action.startsWith("reset:") || reset.oid !== commit.parents[0]) return [];
  if ((await readCommit(repo, before.oid))?.tree !== commit.tree) return [];
  const range = { from: before.oid, not: [reset.oid], max: MAX_PER_COMMIT };
  return (await listCommits(repo, range)).reverse();
}

function commitContent(repo: Repository, { commit, branch, diff }: NewCommit): EntryInput {
  const { files, filesCut } = diff;
  const omitted = files.length - MAX_LISTED_CHANGES;
  return {
    kind: "commit",
    title: commit.subject || "(no subject)",
    automatic: "post-commit",
    git: defined({
      branch: branch.name,
      head: commit.oid,
      subject: commit.subject,
      changes: files
        .slice(0, MAX_LISTED_CHANGES)
        .map(({ status, path }) => ({ status: `${status} `, path })),
      changesOmitted: omitted > 0 && !filesCut ? omitted : undefined,
      worktree: repo.layout.workTree ?? undefined,
      unavailable: filesCut ? { files: "only the first are listed" } : undefined,
    }),
  };
}
