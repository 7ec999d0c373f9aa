import { shortHash } from "../../entry/describe.js";
import type { Entry } from "../../entry/schema.js";
import { remoteNames } from "../../git/branches.js";
import { currentBranch } from "../../git/head.js";
import type { Repository } from "../../git/repository.js";
import { isAncestor } from "../../git/revisions.js";

/** The commit that another clone's files build on, when HEAD does not have it. */
export interface MissingBase {
  /** Shortened. */
  commit: string;
  /** False when it has yet to be fetched. */
  isInClone: boolean;
  /** What brings HEAD to it. Empty when nothing plain does, as after a rebase. */
  commands: string[];
}

// A teammate chose the branch's name, and it is about to be pasted into a shell.
const isPlain = (name: string | null | undefined): name is string =>
  /^\w[\w./+@-]{0,200}$/.test(name ?? "");

export async function missingBase(
  repo: Repository,
  { git }: Entry,
): Promise<MissingBase | undefined> {
  if (!git?.head) return undefined;
  const [base, head, here] = await Promise.all([
    repo.objects.resolve(`${git.head}^{commit}`),
    repo.objects.resolve("HEAD"),
    currentBranch(repo),
  ]);
  if (base && head && (await isAncestor(repo, base, head))) return undefined;
  const commit = shortHash(git.head);
  const branch = isPlain(git.branch) ? git.branch : undefined;
  const commands = base ? [] : [fetchCommand(repo, branch)];
  const isElsewhere = branch !== undefined && branch !== here;
  const tip = isElsewhere ? await repo.objects.resolve(`refs/heads/${branch}`) : head;
  // A branch with no commits of its own is rarely pushed, so `git switch` would not find it.
  const isNew = !tip && git.ownHead === false;
  if (isElsewhere)
    commands.push(isNew ? `git switch -c ${branch} ${commit}` : `git switch ${branch}`);
  const isBehind = tip && (!base || (tip !== base && (await isAncestor(repo, tip, base))));
  if (isBehind) commands.push(`git merge --ff-only ${commit}`);
  return { commit, isInClone: !!base, commands };
}

/** Checkpoints may go through a remote of their own, so this looks for the code's. */
function fetchCommand(repo: Repository, branch: string | undefined): string {
  const names = remoteNames(repo).filter(isPlain);
  const remote = names.includes("origin") ? "origin" : (names[0] ?? "<remote>");
  const fetchesAll = repo.config.all(`remote.${remote}.fetch`).some((spec) => spec.includes("*"));
  if (fetchesAll || branch === undefined) return `git fetch ${remote}`;
  // A clone of one branch fetches no other, and `git switch` does not know of it, until it is added.
  return `git remote set-branches --add ${remote} ${branch} && git fetch ${remote}`;
}
