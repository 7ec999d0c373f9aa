import { statSync } from "node:fs";
import { join } from "node:path";
import { readIfExists } from "../support/files.js";
import type { Repository } from "./repository.js";

/** Null when HEAD is detached, and outside a repository. */
export async function currentBranch(repo: Repository): Promise<string | null> {
  if (repo.layout.standalone) return null;
  const ref = plainHead(repo) ?? (await repo.tryGit(["symbolic-ref", "--quiet", "HEAD"])).stdout;
  return /^refs\/heads\/(.+)/.exec(ref.toString())?.[1] ?? null;
}

/** Each part is null when there is none, or git cannot say. */
export type Position = Record<"branch" | "head" | "upstream", string | null>;

/** The branch, its commit and its upstream's name, for where `git status` cannot run. */
export async function readPosition(repo: Repository): Promise<Position> {
  const parse = async (...args: string[]): Promise<string | null> =>
    (await repo.git(["rev-parse", ...args]).catch(() => "")) || null;
  const [branch, head, upstream] = await Promise.all([
    currentBranch(repo).catch(() => null),
    parse("--quiet", "--verify", "HEAD"),
    parse("--abbrev-ref", "@{upstream}"),
  ]);
  return { branch, head, upstream };
}

/** Whether this worktree has stayed on its branch since a time. False when that cannot be told. */
export function sameBranchSince({ layout }: Repository, time: number): boolean {
  // Reftable keeps HEAD elsewhere, in a file that every move of a ref rewrites.
  const times = ["HEAD", "reftable/tables.list"].map(
    (name) => statSync(join(layout.gitDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
  );
  return Math.max(...times) <= time;
}

/** The branch that a remote's HEAD names. It runs no git, so under reftable it is undefined. */
export function remoteHeadBranch({ layout }: Repository, remote: string): string | undefined {
  const folder = `refs/remotes/${remote}/`;
  try {
    const ref = targetOf(join(layout.commonDir, folder, "HEAD"));
    return ref?.startsWith(folder) ? ref.slice(folder.length) : undefined;
  } catch {
    return undefined;
  }
}

const targetOf = (path: string): string | undefined =>
  /^ref: (.+)/.exec(readIfExists(path)?.toString() ?? "")?.[1];

/** Spares every turn a git process. Reftable, and a branch that is an alias, are left to git. */
function plainHead({ layout }: Repository): string | undefined {
  try {
    const ref = targetOf(join(layout.gitDir, "HEAD"));
    const isPlain = ref && ref !== "refs/heads/.invalid" && !targetOf(join(layout.commonDir, ref));
    return isPlain ? ref : undefined;
  } catch {
    return undefined;
  }
}
