import { firstParent } from "../git/object-format.js";
import { reflogReaches } from "../git/reflog.js";
import type { Repository } from "../git/repository.js";
import { listCommits } from "../git/revisions.js";

export interface Chain {
  /** Oldest first. */
  commits: string[];
  /** False when the walk ended without meeting the commit that it was to stop at. */
  connected: boolean;
  /** Commits that the chain needs and the repository lacks. */
  gaps: string[];
}

// Up to here, asking the running object reader beats starting `git rev-list`.
const SHORT_WALK = 24;

/** The commits of a log after `since` (null for all of them), at most the newest `max`. */
export async function walkChain(
  repo: Repository,
  { ref, tip }: { ref: string; tip: string },
  since: string | null,
  max = Infinity,
): Promise<Chain> {
  const commits: string[] = [];
  const gaps: string[] = [];
  let listed = false;
  let at: string | null = tip;
  while (at !== null && at !== since && commits.length < max) {
    if (commits.length === SHORT_WALK && !listed) {
      listed = true;
      const rest = await listRest(repo, at, since, max - commits.length);
      for (const commit of rest?.commits ?? []) commits.push(commit);
      if (rest) at = rest.parent;
      continue;
    }
    const commit = await repo.objects.read(at, 2 ** 20);
    if (commit?.type === "commit") {
      commits.push(at);
      at = firstParent(commit.content);
    } else {
      gaps.push(at);
      at = await tipBefore(repo, ref, new Set([...commits, ...gaps]));
    }
  }
  return { commits: commits.reverse(), connected: at === since, gaps };
}

/** Null when git trips over a missing commit, which the slow walk then steps across. */
async function listRest(
  repo: Repository,
  tip: string,
  since: string | null,
  max: number,
): Promise<{ commits: string[]; parent: string | null } | null> {
  const range = { from: tip, not: since ? [since] : [], max, firstParent: true };
  const commits = await listCommits(repo, range).catch((): string[] => []);
  const oldest = commits.length > 0 && (await repo.objects.read(commits.at(-1) ?? ""));
  return oldest ? { commits, parent: firstParent(oldest.content) } : null;
}

/** The reflog bridges a gap: the newest earlier tip that is still there. */
async function tipBefore(repo: Repository, ref: string, seen: Set<string>): Promise<string | null> {
  // Git cannot walk the reflog of a ref whose own commit is missing, but it can name each step.
  for (let step = 1; step < seen.size + 1000; step++) {
    const quick = await repo.objects.resolve(`${ref}@{${step}}`);
    if (quick && !seen.has(quick)) return quick;
    if (!quick && !(await reflogReaches(repo, ref, step))) break;
  }
  return null;
}
