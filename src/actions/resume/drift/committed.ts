import { createdSecond } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { versionsCommitted, type CommittedVersion } from "../../../git/file-history.js";
import { unique } from "../../../support/lists.js";
import type { Present } from "../../../worktree/present.js";
import { pathOf } from "../../../worktree/rescue/work-tree.js";
import { CLOCK_SLACK_SECONDS } from "./graph.js";

const MAX_PATHSPECS = 100;

/**
 * Lists what was committed since a checkpoint to some files, on HEAD and the checkpoint's branch.
 * With `widely`, it also lists what was committed to any file on any branch.
 */
export async function committedSince(
  { repo, status }: Present,
  entry: Entry,
  names: readonly string[],
  widely: boolean,
): Promise<[onItsLine: CommittedVersion[], anywhere: CommittedVersion[]]> {
  const { head, branch } = entry.git ?? {};
  const [start, tip] = await Promise.all([
    head ? repo.objects.resolve(`${head}^{commit}`) : null,
    branch ? repo.objects.resolve(`refs/heads/${branch}`) : null,
  ]);
  const tips = unique([status.head, tip].flatMap((oid) => oid ?? []));
  const since = createdSecond(entry) - CLOCK_SLACK_SECONDS;
  const range = {
    from: tips,
    not: start ? [start] : [],
    since: head && !start ? since : undefined,
  };
  const paths = names.map(pathOf);
  const canNarrow = paths.length <= MAX_PATHSPECS && !paths.some((path) => path.includes("\ufffd"));
  const hasMoved = tips.some((oid) => oid !== start);
  return Promise.all([
    hasMoved ? versionsCommitted(repo, { ...range, paths: canNarrow ? paths : [] }) : [],
    widely ? versionsCommitted(repo, { ...range, since, allBranches: true }) : [],
  ]);
}
