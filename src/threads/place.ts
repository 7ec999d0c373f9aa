import type { Entry } from "../entry/schema.js";
import { branchRefs } from "../git/branches.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { NegativeAnswer } from "../support/errors.js";
import { oneLine, truncate } from "../support/text.js";
import { branchNamed } from "../worktree/branch-moves.js";

/** A branch, or a detached HEAD, and its commit. */
export interface Place {
  branch: string | null;
  /** Null before the first commit, and for a branch that this clone lacks. */
  tip: string | null;
  /** The conversation being resumed, whose checkpoints reach wherever they were saved. */
  conversation?: string;
}

/** Where an entry was saved. */
export async function placeOfEntry({ repo }: Log, { git }: Entry): Promise<Place> {
  return {
    branch: git?.branch ?? null,
    tip: git?.head ? await repo.objects.resolve(git.head) : null,
  };
}

/** A branch that a user named: this clone's, a remote's, or one that only checkpoints remember. */
export async function placeNamed(log: Log, name: string): Promise<Place> {
  const { repo } = log;
  const [exact] = await branchRefs(repo, name);
  if (exact) return { branch: name, tip: exact.oid };
  const branch = branchNamed(repo, name);
  const [[ref], latest] = await Promise.all([
    branchRefs(repo, branch),
    log.first({ keys: [key.branch(branch)] }),
  ]);
  if (branch !== "" && ref)
    return { branch, tip: (await repo.objects.resolve(`${name}^{commit}`)) ?? ref.oid };
  if (branch !== "" && latest) return { ...(await placeOfEntry(log, latest)), branch };
  throw new NegativeAnswer(
    `there is no branch '${truncate(oneLine(name), 100)}', and no checkpoint names it`,
    { hint: "'git branch --all' lists them" },
  );
}
