import { sha256 } from "../support/hash.js";
import { currentBranch } from "./head.js";
import type { Repository } from "./repository.js";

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

/** A hash that changes when any branch, tag or remote-tracking branch does. */
export async function hashOfRefs(repo: Repository): Promise<string> {
  return sha256(await repo.git(["for-each-ref", "refs/heads", "refs/tags", "refs/remotes"]));
}
