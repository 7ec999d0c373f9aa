import { firstParent } from "../git/object-format.js";
import { reflogReaches } from "../git/reflog.js";
import type { Repository } from "../git/repository.js";
import { listCommits } from "../git/revisions.js";
import { ByteList } from "../support/byte-list.js";
import type { Counted } from "../support/lists.js";

export interface PackedChain {
  /** Oldest first. */
  commits: Counted<string>;
  /** False when the walk ended without meeting the commit that it was to stop at. */
  connected: boolean;
  /** Commits that the chain needs and the repository lacks. */
  gaps: string[];
}

export interface Chain extends PackedChain {
  commits: string[];
}

interface Start {
  ref: string;
  tip: string;
}

// Up to here, asking the running object reader beats starting `git rev-list`.
const SHORT_WALK = 24;
// Git holds every commit that it lists, so a long log is listed in stretches.
const MAX_STRETCH = 50_000;

/** The commits of a log after `since` (null for all of them), at most the newest `max`. */
export async function walkChain(
  repo: Repository,
  start: Start,
  since: string | null,
  max = Infinity,
): Promise<Chain> {
  const chain = await walkPacked(repo, start, since, max);
  return { ...chain, commits: [...chain.commits] };
}

/** The same in a quarter of the memory, for a caller that takes the commits in turn. */
export async function walkPacked(
  repo: Repository,
  { ref, tip }: Start,
  since: string | null,
  max = Infinity,
): Promise<PackedChain> {
  const commits = new Commits(tip.length / 2);
  const gaps: string[] = [];
  let canList = true;
  let at: string | null = tip;
  while (at !== null && at !== since && commits.length < max) {
    if (canList && commits.length >= SHORT_WALK) {
      const wanted = Math.min(commits.length * 16, MAX_STRETCH, max - commits.length);
      const stretch = await listStretch(repo, at, since, wanted);
      for (const commit of stretch?.commits ?? []) commits.addOlder(commit);
      if (stretch) at = stretch.parent;
      else canList = false;
      continue;
    }
    const commit = await repo.objects.read(at, 2 ** 20);
    if (commit?.type === "commit") {
      commits.addOlder(at);
      at = firstParent(commit.content);
    } else {
      gaps.push(at);
      at = await tipBefore(repo, ref, new Set([...commits, ...gaps]));
    }
  }
  return { commits, connected: at === since, gaps };
}

/** Hashes as bytes. */
class Commits {
  length = 0;
  private readonly list = new ByteList();

  constructor(private readonly width: number) {}

  addOlder(commit: string): void {
    this.list.grow(this.width).write(commit, "hex");
    this.length++;
  }

  *[Symbol.iterator](): Generator<string> {
    const { bytes } = this.list;
    for (let end = bytes.length; end > 0; end -= this.width)
      yield bytes.toString("hex", end - this.width, end);
  }
}

/** Null when git trips over a missing commit, which the slow walk then steps across. */
async function listStretch(
  repo: Repository,
  tip: string,
  since: string | null,
  max: number,
): Promise<{ commits: string[]; parent: string | null } | null> {
  // Told to leave out `since`, git would walk all the way there before it counted any.
  const range = { from: tip, max, firstParent: true };
  const commits = await listCommits(repo, range).catch((): string[] => []);
  if (since && commits.includes(since))
    return { commits: commits.slice(0, commits.indexOf(since)), parent: since };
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
