import type { Repository } from "../../git/repository.js";
import { unique } from "../../support/lists.js";
import { MAX_SQUASHED_COMMITS } from "../why/squashed.js";

export interface BranchStep {
  oid: string;
  /** In seconds. */
  time: number;
  /** Such as `commit (amend): Fix it`. */
  action: string;
}

export interface Branch {
  /** Null when HEAD is detached. */
  name: string | null;
  /** Its reflog, newest first. Empty when git keeps none. */
  steps: BranchStep[];
}

// `@{0}` names it too, but makes git print positions in place of times.
const LATEST_MOVE = "@{2099-12-31}";

/** The current branch and its latest moves, from one git process. */
export async function readBranch(repo: Repository): Promise<Branch> {
  const { stdout } = await repo.tryGit([
    ...["log", "--walk-reflogs", `--max-count=${MAX_SQUASHED_COMMITS}`, "--date=unix"],
    ...["--format=%H %gD %gs", LATEST_MOVE, "--"],
  ]);
  const lines = stdout.toString().split("\n");
  const moves = lines.map((line) => /^(\w+) ([^ ]+)@\{(\d+)\} (.*)/.exec(line) ?? []);
  const steps = moves.flatMap(([, oid, , time, action = ""]) =>
    oid ? { oid, time: Number(time), action } : [],
  );
  const ref = moves[0]?.[2] ?? (await repo.git(["symbolic-ref", "-q", "HEAD"]).catch(() => ""));
  return { name: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null, steps };
}

export function creationOf({ steps }: Branch): BranchStep | undefined {
  return steps.find(({ action }) => /^branch: (Created from|Reset to) /.test(action));
}

/** The commits that a squash of the branch would hold. */
export interface Range {
  base: string;
  /** Newest first. */
  commits: string[];
}

/** Where the branch may be squashed from: where it left the main line, and where it was created. */
export async function squashRanges(
  repo: Repository,
  branch: Branch,
  tip: string,
): Promise<Range[]> {
  const names = unique([
    ...["main", "master", "trunk", "develop"],
    ...repo.config.all("init.defaultBranch"),
  ]);
  const refs = [
    ...names.flatMap((name) => (name === branch.name ? [] : `refs/heads/${name}`)),
    ...["origin", "upstream"]
      .filter((remote) => repo.config.text(`remote.${remote}.url`))
      .flatMap((remote) => ["HEAD", ...names].map((name) => `refs/remotes/${remote}/${name}`)),
  ];
  const resolved = await Promise.all(refs.map((ref) => repo.objects.resolve(ref)));
  const trunks = unique(resolved.filter((oid) => oid !== null));
  const creation = creationOf(branch);
  const since = creation ? branch.steps.slice(0, branch.steps.indexOf(creation)) : [];
  const onlyCommits = since[0]?.oid === tip && since.every(({ action }) => /^commit:/.test(action));
  // The usual case needs no walk, since the reflog lists the commits.
  const own = creation &&
    onlyCommits && { base: creation.oid, commits: since.map(({ oid }) => oid) };
  if (own && trunks.includes(own.base)) return [own];
  const stacked = creation && !names.includes(branch.name ?? "") && !trunks.includes(creation.oid);
  const ranges = await Promise.all([
    trunks.length > 0 && rangeAfter(repo, tip, trunks),
    stacked && (own || rangeAfter(repo, tip, [creation.oid])),
  ]);
  const found = ranges.filter((range) => !!range);
  return found.filter(({ base }, at) => at === 0 || base !== found[0]?.base);
}

async function rangeAfter(repo: Repository, tip: string, stops: string[]): Promise<Range | null> {
  const listing = await repo.git([
    ...["rev-list", "--parents", `--max-count=${MAX_SQUASHED_COMMITS + 1}`, tip],
    ...["--not", ...stops, "--"],
  ]);
  const lines = listing.split("\n").flatMap((line) => (line ? [line.split(" ")] : []));
  const commits = lines.map(([oid = ""]) => oid);
  const edges = unique(lines.flat()).filter((oid) => !commits.includes(oid));
  if (edges[0] === undefined || commits.length > MAX_SQUASHED_COMMITS) return null;
  // The main line was merged in, and a forge diffs from the latest such merge.
  const base = edges.length > 1 ? await repo.git(["merge-base", tip, ...stops]) : edges[0];
  return { base, commits };
}
