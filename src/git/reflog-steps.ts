import { currentBranch } from "./head.js";
import type { Repository } from "./repository.js";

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

/** The current branch and its latest `max` moves, from one git process. */
export async function readBranchSteps(repo: Repository, max: number): Promise<Branch> {
  const { stdout } = await repo.tryGit([
    ...["log", "--walk-reflogs", `--max-count=${max}`, "--date=unix"],
    ...["--format=%H %gD %gs", LATEST_MOVE, "--"],
  ]);
  const lines = stdout.toString().split("\n");
  const moves = lines.map((line) => /^(\w+) ([^ ]+)@\{(\d+)\} (.*)/.exec(line) ?? []);
  const steps = moves.flatMap(([, oid, , time, action = ""]) =>
    oid ? { oid, time: Number(time), action } : [],
  );
  // The reflog names its branch, and asking again would cost a reftable another process.
  const ref = moves[0]?.[2];
  if (ref === undefined) return { name: await currentBranch(repo), steps };
  return { name: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null, steps };
}

/** A position of HEAD, from its reflog. */
export interface HeadStep {
  oid: string;
  tree: string;
  /** Their hashes, with spaces between. */
  parents: string;
  action: string;
}

/** HEAD's latest `max` positions, newest first. */
export async function readHeadSteps(repo: Repository, max: number): Promise<HeadStep[]> {
  const { stdout } = await repo.tryGit([
    ...["log", "--walk-reflogs", `--max-count=${max}`],
    ...["--format=%H,%T,%P,%gs", "HEAD", "--"],
  ]);
  return Array.from(
    stdout.toString().matchAll(/^(\w+),(\w+),([\w ]*),(.*)/gm),
    ([, oid = "", tree = "", parents = "", action = ""]) => ({ oid, tree, parents, action }),
  );
}
