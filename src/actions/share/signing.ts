import type { Repository } from "../../git/repository.js";
import { signCommit } from "../../git/signatures.js";
import { walkChain } from "../../log/chain.js";
import { SHARED_REFS } from "../../log/refs.js";
import { UserError } from "../../support/errors.js";

/** Writes the commits after `base` again, signed with the user's key, and returns the last. */
export async function signChain(
  repo: Repository,
  base: string | null,
  tip: string,
  inHook: boolean,
): Promise<string> {
  const { commits } = await walkChain(repo, { ref: SHARED_REFS, tip }, base);
  let parent = base;
  for (const [at, commit] of commits.entries()) {
    const result = await signCommit(repo, commit, parent, inHook ? 5000 : undefined);
    if ("complaint" in result) {
      throw new UserError(`cannot sign the checkpoints: ${result.complaint}`, {
        hint: "check user.signingKey and gpg.format, or unset checkpoint.sign",
      });
    }
    parent = result.signed;
    repo.reporter.progress("Signing checkpoints", at + 1, commits.length);
  }
  return parent ?? tip;
}
