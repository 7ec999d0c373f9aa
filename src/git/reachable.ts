import { chunksOf, unique } from "../support/lists.js";
import type { Repository } from "./repository.js";

/** The refs that lead to any of some commits. */
export async function refsContaining(
  repo: Repository,
  commits: readonly string[],
): Promise<string[]> {
  const refs: string[] = [];
  for (const batch of chunksOf(commits, 100)) {
    const contains = batch.map((commit) => `--contains=${commit}`);
    const listing = await repo.git(["for-each-ref", "--format=%(refname)", ...contains]);
    refs.push(...listing.split("\n").filter(Boolean));
  }
  return unique(refs);
}

/** Whether the repository has every object of a commit and of its history. */
export async function hasAllObjects(repo: Repository, commit: string): Promise<boolean> {
  return (await repo.tryGit(["rev-list", "--objects", "--quiet", commit, "--"])).status === 0;
}

/** Every file in a commit's tree, at any depth. Null when one of its trees is missing. */
export async function listBlobs(
  repo: Repository,
  commit: string,
): Promise<{ path: string; oid: string }[] | null> {
  const { status, stdout } = await repo.tryGit(["ls-tree", "-r", "--full-tree", commit]);
  if (status !== 0) return null;
  const lines = stdout.toString().matchAll(/^\d+ blob (\w+)\t(.+)$/gm);
  return Array.from(lines, ([, oid = "", path = ""]) => ({ path, oid }));
}
