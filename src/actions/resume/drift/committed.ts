import type { Entry } from "../../../entry/schema.js";
import type { Repository } from "../../../git/repository.js";
import type { Version } from "../../../git/status.js";
import { unique } from "../../../support/lists.js";
import { pathOf } from "../../../worktree/rescue/work-tree.js";
import { CLOCK_SLACK_SECONDS, savedSecond } from "./graph.js";
import type { Present } from "../../../worktree/present.js";

/** A version of a file that some commit introduced. Null is a deletion. */
export interface CommittedVersion {
  name: string;
  version: Version | null;
}

const MAX_COMMITS = 200;
const MAX_PATHSPECS = 100;

/**
 * What was committed since a checkpoint: to some files on HEAD and its own branch, and when asked,
 * to any file on any branch.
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
  const recently = `--max-age=${savedSecond(entry) - CLOCK_SLACK_SECONDS}`;
  const range = [...tips, ...(start ? [`^${start}`] : head ? [recently] : [])];
  return Promise.all([
    tips.some((oid) => oid !== start) ? versionsCommitted(repo, range, names) : [],
    widely ? versionsCommitted(repo, ["--branches", ...range, recently]) : [],
  ]);
}

/** What the commits in a range did to files. `names`, when given, may narrow the search. */
export async function versionsCommitted(
  repo: Repository,
  range: readonly string[],
  names: readonly string[] = [],
): Promise<CommittedVersion[]> {
  const paths = names.map(pathOf);
  const narrow = paths.length <= MAX_PATHSPECS && !paths.some((path) => path.includes("\ufffd"));
  const { stdout } = await repo.tryGit(
    [
      ...["log", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--root"],
      ...["--full-history", "--diff-merges=first-parent", "--format=", `-n${MAX_COMMITS}`],
      ...range,
      "--",
      ...(narrow ? paths : []),
    ],
    { env: { GIT_LITERAL_PATHSPECS: "1" }, config: ["log.follow=false"] },
  );
  const lines = stdout.toString("latin1").matchAll(/:\d+ (\d+) \w+ (\w+) [A-Z]\0([^\0]*)\0/g);
  return Array.from(lines, ([, mode = "", oid = "", name = ""]) => ({
    name,
    version: mode === "000000" ? null : { mode, oid },
  }));
}
