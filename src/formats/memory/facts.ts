import { shortHash } from "../../entry/describe.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { branchesByRecency } from "../../git/branches.js";
import { commitsUpToHead, isOwnCommit, type CommitWithFiles } from "../../git/log.js";
import type { Repository } from "../../git/repository.js";
import type { PathTest } from "../format.js";
import { describeUncommitted, statusOfWork } from "../work-state.js";

/** What git says for a block. */
export interface GitFacts {
  head: string | undefined;
  /** The user's commits since the last block, newest first. */
  commits: { hash: string; subject: string }[];
  /** `4 modified, 1 untracked`. Absent when the tree is clean or cannot be read. */
  uncommitted: string | undefined;
  branches: { name: string; hash: string; status: string }[];
  branchesOmitted: number;
  /** Issues and pull requests that the commits mention, each with the newest such subject. */
  mentions: { ref: string; subject: string }[];
}

/** What is known of the block before. */
export interface Previous {
  head?: string;
  day?: string;
}

const MAX_COMMITS = 200;
const MAX_BRANCHES = 20;
// With no earlier block to start from, work is taken to begin this long before its first save.
const LEAD_TIME_MS = 12 * 3_600_000;

export async function gatherFacts(
  repo: Repository,
  isWork: PathTest,
  saves: readonly Entry[],
  previous: Previous,
): Promise<GitFacts> {
  const otherwise = previous.day ? { since: `${previous.day} 00:00` } : { unmerged: 20 };
  const [commits, status, branches] = await Promise.all([
    commitsUpToHead(repo, { after: previous.head, otherwise, max: MAX_COMMITS }),
    statusOfWork(repo, isWork),
    listBranches(repo, saves),
  ]);
  const began =
    previous.head || previous.day ? 0 : createdTime(saves.at(-1) as Entry) - LEAD_TIME_MS;
  const own = commits.filter(
    (commit) => commit.committed * 1000 >= began && isOwnCommit(repo, commit),
  );
  const detached = status?.head && !status.branch ? status.head : undefined;
  if (detached) branches.unshift({ name: "HEAD", hash: shortHash(detached), status: "detached" });
  return {
    head: status?.head ?? undefined,
    commits: own.map(({ oid, subject }) => ({ hash: shortHash(oid), subject })),
    uncommitted: status && describeUncommitted(status),
    branches: branches.slice(0, MAX_BRANCHES),
    branchesOmitted: Math.max(0, branches.length - MAX_BRANCHES),
    mentions: mentionsIn(commits),
  };
}

/** The current branch, then those that were saved on, then the most recently committed to. */
async function listBranches(
  repo: Repository,
  saves: readonly Entry[],
): Promise<GitFacts["branches"]> {
  const savedOn = new Set(saves.map(({ git }) => git?.branch));
  const listed = await branchesByRecency(repo);
  const branches = listed.map(({ name, oid, isCurrent, upstream, distance }) => {
    const standing = upstream ? `${distance || "in sync"} (${upstream})` : "no upstream";
    const status = isCurrent ? `current; ${standing}` : standing;
    return { name, hash: shortHash(oid), status, rank: isCurrent ? 0 : savedOn.has(name) ? 1 : 2 };
  });
  return branches.sort((a, b) => a.rank - b.rank);
}

const REFERENCE =
  /(?<![\w&/#.-])(?:[\w.-]{1,100}\/[\w.-]{1,100})?#[1-9]\d{0,6}\b|\bGH-\d{1,7}\b|\bhttps:\/\/[\w./-]{1,200}\/(?:issues|pull|merge_requests)\/\d+/g;

/** `#12`, `owner/name#12`, `GH-12`, and the addresses of issues and pull requests. */
export function referencesIn(text: string): string[] {
  return text.match(REFERENCE) ?? [];
}

function mentionsIn(commits: readonly CommitWithFiles[]): GitFacts["mentions"] {
  const subjects = new Map<string, string>();
  for (const { subject, body } of commits) {
    for (const ref of referencesIn(`${subject}\n${body}`)) {
      if (!subjects.has(ref)) subjects.set(ref, subject);
    }
  }
  return [...subjects].map(([ref, subject]) => ({ ref, subject }));
}
