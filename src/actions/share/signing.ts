import type { Repository } from "../../git/repository.js";
import { gitComplaint } from "../../git/run.js";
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
  const signer = repo.author();
  let parent = base;
  for (const [at, commit] of commits.entries()) {
    const text = String((await repo.objects.read(commit))?.content);
    const [, name, email, date, message] =
      /^author (.*?) <(.*?)> (.*)$[^]*?\n\n([^]*)/m.exec(text) ?? [];
    const parents = parent ? ["-p", parent] : [];
    const result = await repo.tryGit(["commit-tree", "-S", ...parents, `${commit}^{tree}`], {
      input: message,
      env: {
        ...{
          GIT_AUTHOR_NAME: name || signer.name,
          GIT_AUTHOR_EMAIL: email,
          GIT_AUTHOR_DATE: `@${date}`,
        },
        // Left to itself, git may make up an address from the machine's name.
        ...{ GIT_COMMITTER_NAME: signer.name, GIT_COMMITTER_EMAIL: signer.email },
      },
      config: ["i18n.commitEncoding=UTF-8"],
      stallMs: inHook ? 5000 : undefined,
    });
    if (result.status !== 0) {
      throw new UserError(`cannot sign the checkpoints: ${gitComplaint(result)}`, {
        hint: "check user.signingKey and gpg.format, or unset checkpoint.sign",
      });
    }
    parent = result.stdout.toString().trim();
    repo.reporter.progress("Signing checkpoints", at + 1, commits.length);
  }
  return parent ?? tip;
}
