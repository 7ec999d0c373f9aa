import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import { pathOf } from "../rescue/work-tree.js";

/** A version of a file that some commit introduced. Null is a deletion. */
export interface CommittedVersion {
  name: string;
  version: Version | null;
}

const MOST_COMMITS = 200;
const MOST_PATHSPECS = 100;

/** What the commits in a range did to files. `names`, when given, may narrow the search. */
export async function versionsCommitted(
  repo: Repository,
  range: readonly string[],
  names: readonly string[] = [],
): Promise<CommittedVersion[]> {
  const paths = names.map(pathOf);
  const narrow = paths.length <= MOST_PATHSPECS && !paths.some((path) => path.includes("\ufffd"));
  const { stdout } = await repo.tryGit(
    [
      ...["log", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--root"],
      ...["--full-history", "--diff-merges=first-parent", "--format=", `-n${MOST_COMMITS}`],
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
