import { fromRoot, isInWorkTree, LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";

/** The author date of a file's last commit. Undefined if it has none, or has changed since. */
export async function committedAt(repo: Repository, path: string): Promise<string | undefined> {
  if (!isInWorkTree(repo, path)) return undefined;
  const ask = async (...args: string[]): Promise<string> => {
    const result = await repo.tryGit([...args, "--", fromRoot(repo, path)], LITERAL_PATHS);
    return result.status === 0 ? result.stdout.toString().trim() : "";
  };
  const [changed, date] = await Promise.all([
    ask("status", "--porcelain", "--ignored"),
    ask("log", "-1", "--no-follow", "--format=%aI"),
  ]);
  return changed === "" && date !== "" ? date : undefined;
}
