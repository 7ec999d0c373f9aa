import type { Repository } from "./repository.js";

/** The files under a work tree's root that match a pathspec: tracked, untracked or ignored. */
export async function listWorktreeFiles(
  repo: Repository,
  root: string,
  pathspec: string,
): Promise<string[]> {
  // With no exclude option, this lists ignored files too.
  const { stdout } = await repo.tryGit(
    ["-C", root, "ls-files", "-z", "--cached", "--others", "--", pathspec],
    { env: { GIT_DIR: repo.layout.gitDir, GIT_WORK_TREE: root } },
  );
  return stdout.toString().split("\0").filter(Boolean);
}
