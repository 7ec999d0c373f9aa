import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { NegativeAnswer } from "../support/errors.js";
import { oneLine, truncate } from "../support/text.js";
import { branchNamed } from "../worktree/branch-moves.js";
import { Branches } from "./branches.js";
import type { Place } from "./reach.js";

/** A branch that a user named: this clone's, a remote's, or one that only checkpoints remember. */
export async function placeNamed(log: Log, name: string): Promise<Place> {
  const { repo } = log;
  const branches = new Branches(log);
  const [exact] = await branches.refsOf(name);
  if (exact) return { branch: name, tip: exact.oid };
  const branch = branchNamed(repo, name);
  const [[ref], latest] = await Promise.all([
    branches.refsOf(branch),
    log.first({ keys: [key.branch(branch)] }),
  ]);
  if (branch !== "" && ref)
    return { branch, tip: (await repo.objects.resolve(`${name}^{commit}`)) ?? ref.oid };
  if (branch !== "" && latest)
    return { branch, tip: latest.git?.head ? await repo.objects.resolve(latest.git.head) : null };
  throw new NegativeAnswer(
    `there is no branch '${truncate(oneLine(name), 100)}', and no checkpoint names it`,
    {
      hint: "'git branch --all' lists them",
    },
  );
}
