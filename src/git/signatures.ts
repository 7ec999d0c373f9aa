import { chunksOf } from "../support/lists.js";
import type { Repository } from "./repository.js";
import { gitComplaint } from "./run.js";

export interface Signature {
  /** A letter of git's `%G?`. */
  status: string;
  signer: string;
}

/** Writes a commit again on `parent`, signed with the user's key. No ref moves. */
export async function signCommit(
  repo: Repository,
  commit: string,
  parent: string | null,
  stallMs?: number,
): Promise<{ signed: string } | { complaint: string }> {
  const signer = repo.author();
  const text = String((await repo.objects.read(commit))?.content);
  const [, name, email, date, message] =
    /^author (.*?) <(.*?)> (.*)$[^]*?\n\n([^]*)/m.exec(text) ?? [];
  const parents = parent ? ["-p", parent] : [];
  const result = await repo.tryGit(["commit-tree", "-S", ...parents, `${commit}^{tree}`], {
    input: message,
    env: {
      GIT_AUTHOR_NAME: name || signer.name,
      GIT_AUTHOR_EMAIL: email,
      GIT_AUTHOR_DATE: `@${date}`,
      // Left to itself, git may make up an address from the machine's name.
      GIT_COMMITTER_NAME: signer.name,
      GIT_COMMITTER_EMAIL: signer.email,
    },
    config: ["i18n.commitEncoding=UTF-8"],
    stallMs,
  });
  if (result.status !== 0) return { complaint: gitComplaint(result) };
  return { signed: result.stdout.toString().trim() };
}

/** The signatures of some commits. A commit whose signature git cannot parse is left out. */
export async function readSignatures(
  repo: Repository,
  commits: readonly string[],
): Promise<Map<string, Signature>> {
  const options = ["--no-walk", "--no-show-signature", "--encoding=UTF-8", "-z", "--stdin"];
  const { status, stdout } = await repo.tryGit(["log", ...options, "--format=%H %G? %GS"], {
    input: commits.map((commit) => `${commit}\n`).join(""),
  });
  const signatures = new Map<string, Signature>();
  if (status === 0) {
    for (const line of stdout.toString().split("\0")) {
      const [commit = "", letter = "", ...signer] = line.split(" ");
      signatures.set(commit, { status: letter, signer: signer.join(" ") });
    }
  } else if (commits.length > 1) {
    // One such signature stops git, so each half is tried alone to read the commits beside it.
    for (const half of chunksOf(commits, Math.ceil(commits.length / 2))) {
      for (const [commit, found] of await readSignatures(repo, half)) signatures.set(commit, found);
    }
  }
  return signatures;
}

/** Whether a commit's key meets `gpg.minTrustLevel`, which only `verify-commit` applies. */
export async function meetsTrustLevel(repo: Repository, commit: string): Promise<boolean> {
  if (repo.config.text("gpg.minTrustLevel") === undefined) return true;
  return (await repo.tryGit(["verify-commit", commit])).status === 0;
}
